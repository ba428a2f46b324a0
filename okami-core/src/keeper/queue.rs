//! The way from a keeper's loop to its worker, which holds a bounded amount.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crossbeam_channel::{Receiver, Sender};

use crate::os::poll::Waker;
use crate::session::Effect;
use crate::transcript::LiveText;

/// For the person's echo, it holds this many times as much.
const FOR_PERSON: usize = 4;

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
    /// The sender is dropped once all that came before has been done.
    Flush(#[expect(dead_code, reason = "dropping it tells")] Sender<()>),
}

impl Work {
    /// About how much text it holds.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Work::Effects(effects) => effects.iter().map(Effect::bytes).sum(),
            Work::Live { text, .. } => text.bytes(),
            Work::CheckDeletion | Work::Flush(_) => 0,
        }
    }

    fn memory(&self) -> usize {
        self.bytes() + 1024
    }
}

pub(super) struct Queue {
    sender: Sender<Work>,
    pub receiver: Receiver<Work>,
    memory: AtomicUsize,
    most_bytes: usize,
    /// There has been output since the worker last asked.
    has_output: AtomicBool,
    /// The loop's.
    waker: Arc<Waker>,
}

impl Queue {
    pub(super) fn new(most_bytes: usize, waker: Arc<Waker>) -> Queue {
        let ((sender, receiver), (memory, has_output)) =
            (crossbeam_channel::unbounded(), Default::default());
        Queue { sender, receiver, memory, most_bytes, has_output, waker }
    }

    pub(super) fn push(&self, work: Work) {
        self.memory.fetch_add(work.memory(), Ordering::SeqCst);
        // It cannot fail, since the receiver is ours too.
        let _ = self.sender.send(work);
    }

    /// Output with no effects still wakes the worker, once.
    pub(super) fn push_effects(&self, effects: Vec<Effect>, has_output: bool) {
        let is_news = has_output && !self.has_output.swap(true, Ordering::SeqCst);
        if is_news || !effects.is_empty() {
            self.push(Work::Effects(effects));
        }
    }

    /// Whether the loop may take more output. It is woken when that changes.
    pub(super) fn has_room(&self, person_waits: bool) -> bool {
        self.memory.load(Ordering::SeqCst)
            < self.most_bytes * if person_waits { FOR_PERSON } else { 1 }
    }

    /// Blocks until all that has been pushed is done.
    pub(super) fn flush(&self) {
        let (sender, dropped) = crossbeam_channel::bounded(0);
        self.push(Work::Flush(sender));
        let _ = dropped.recv();
    }

    /// All that waits, and whether there has been output since the last batch.
    pub(super) fn take_batch(&self) -> (Vec<Work>, bool) {
        let batch = self.receiver.try_iter().take(self.receiver.len()).collect();
        (batch, self.has_output.swap(false, Ordering::SeqCst))
    }

    /// Has `take` do some work of a batch, and then frees its room.
    pub(super) fn settle(&self, work: Work, take: impl FnOnce(Work)) {
        let memory = work.memory();
        take(work);
        let before = self.memory.fetch_sub(memory, Ordering::SeqCst);
        if before >= self.most_bytes && before - memory < self.most_bytes {
            self.waker.wake();
        }
    }
}
