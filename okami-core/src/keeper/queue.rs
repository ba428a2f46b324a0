//! The way from a keeper's loop to its worker, which holds a bounded amount.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use crate::os::poll::Waker;
use crate::session::Effect;
use crate::transcript::LiveText;

/// For the person's echo, it holds this many times as much.
const FOR_PERSON: usize = 4;
/// This much is urgent, whatever it is.
const MOST_IDLE: usize = 64 << 10;

pub(super) enum Work {
    Effects(Vec<Effect>),
    /// The live lines, to be matched against the watches and perhaps saved.
    Live {
        text: LiveText,
        is_quiet: bool,
        save: bool,
    },
    /// The record or the workspace may have been deleted.
    CheckDeletion,
    /// For the keeper's own log.
    Log(String),
}

impl Work {
    /// About how much text it holds.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Work::Effects(effects) => effects.iter().map(Effect::bytes).sum(),
            Work::Live { text, .. } => text.bytes(),
            Work::Log(line) => line.len(),
            Work::CheckDeletion => 0,
        }
    }

    fn memory(&self) -> usize {
        self.bytes() + 1024
    }
}

pub(super) struct Queue {
    state: Mutex<State>,
    has_work: Condvar,
    is_empty: Condvar,
    most_bytes: usize,
    /// The loop's.
    waker: Arc<Waker>,
}

#[derive(Default)]
struct State {
    work: Vec<Work>,
    /// That of all work which is not done yet.
    memory: usize,
    /// There has been output since the last batch.
    has_output: bool,
    is_due: bool,
}

impl Queue {
    pub(super) fn new(most_bytes: usize, waker: Arc<Waker>) -> Queue {
        let (state, has_work, is_empty) = Default::default();
        Queue { state, has_work, is_empty, most_bytes, waker }
    }

    pub(super) fn push(&self, work: Work) {
        self.add(Some(work), false, true);
    }

    /// Unless they are `urgent`, they wait for whatever wakes the worker next.
    pub(super) fn push_effects(&self, effects: Vec<Effect>, has_output: bool, urgent: bool) {
        if has_output || !effects.is_empty() {
            self.add((!effects.is_empty()).then_some(Work::Effects(effects)), has_output, urgent);
        }
    }

    fn add(&self, work: Option<Work>, has_output: bool, urgent: bool) {
        let mut state = self.state.lock();
        state.memory += work.as_ref().map_or(0, Work::memory);
        state.work.extend(work);
        state.has_output |= has_output;
        if urgent || state.memory >= MOST_IDLE {
            state.is_due = true;
            drop(state);
            self.has_work.notify_one();
        }
    }

    /// Whether the loop may take more output. It is woken when that changes.
    pub(super) fn has_room(&self, person_waits: bool) -> bool {
        self.state.lock().memory < self.most_bytes * if person_waits { FOR_PERSON } else { 1 }
    }

    /// Blocks until all that has been pushed is done.
    pub(super) fn flush(&self) {
        self.add(None, false, true);
        self.is_empty.wait_while(&mut self.state.lock(), |state| state.memory > 0);
    }

    /// Blocks until work is due, or `until`. With the work comes whether there has been output.
    pub(super) fn take_batch(&self, until: Option<Instant>) -> (Vec<Work>, bool) {
        let (mut state, is_idle) = (self.state.lock(), |state: &mut State| !state.is_due);
        match until {
            Some(until) => _ = self.has_work.wait_while_until(&mut state, is_idle, until),
            None => self.has_work.wait_while(&mut state, is_idle),
        }
        state.is_due = false;
        (std::mem::take(&mut state.work), std::mem::take(&mut state.has_output))
    }

    /// Has `take` do some work of a batch, and then frees its room.
    pub(super) fn settle(&self, work: Work, take: impl FnOnce(Work)) {
        let memory = work.memory();
        take(work);
        let mut state = self.state.lock();
        let was_full = state.memory >= self.most_bytes;
        state.memory -= memory;
        if was_full && state.memory < self.most_bytes {
            self.waker.wake();
        }
        if state.memory == 0 {
            self.is_empty.notify_all();
        }
    }
}
