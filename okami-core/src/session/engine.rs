//! One running child: its state, and who hears of each change.

use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use super::contained::Contained;
use super::inner::{Inner, Sink};
use super::spawn::{Channel, Child};
use super::terminal::Desk;
use super::typed_line::TypedLine;
use super::typist::Typist;
use crate::model::{Command, CommandId, Exit, KilledBy, Signal, State, Status};
use crate::os::tree::{KILL_TIMEOUT, Tree};
use crate::os::{self, poll};
use crate::transcript::{Tail, Transcript};
use crate::{Error, ErrorCode, Result};

/// A session at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// Grows with every change.
    pub version: u64,
    pub status: Status,
    pub tail: Tail,
    /// How long there has been no output.
    pub quiet_for: Duration,
    pub waiting_for_input: Option<bool>,
    /// The columns and rows of its terminal.
    pub size: Option<(u16, u16)>,
    pub attached: usize,
    /// The command that was asked about, if the session remembers it.
    pub command: Option<Command>,
    /// Only in answer to a request to inspect a terminal.
    pub desk: Option<Desk>,
}

impl Snapshot {
    /// The version of one that no keeper gave.
    pub(crate) const FROM_DISK: u64 = u64::MAX;

    pub(crate) fn is_from_disk(&self) -> bool {
        self.version == Snapshot::FROM_DISK
    }
}

#[derive(Debug)]
pub(crate) struct Engine<S> {
    pub(super) channel: Channel,
    pub(super) tree: Tree,
    pub(super) typist: Mutex<(Typist, TypedLine)>,
    pub(super) contained: Option<Contained>,
    inner: Mutex<Inner<S>>,
    changed: Condvar,
    /// For those whom plain output need not wake; see [`Inner::passed_milestone`].
    milestone: Condvar,
    /// For the thread that does a terminal's chores.
    chore: Condvar,
    /// Becomes readable once the job is over.
    pub(super) over: PipeReader,
}

impl<S: Sink> Engine<S> {
    /// Follows `child` from now on. If that fails, the child is killed.
    pub(crate) fn run(
        child: Child,
        tree: Tree,
        transcript: Transcript,
        sink: S,
    ) -> Result<Arc<Engine<S>>> {
        let (pid, doomed) = (child.leader.pid, tree.clone());
        let container = child.contained.as_ref().map(|contained| contained.container.clone());
        Engine::try_run(child, tree, transcript, sink).map_err(|error| {
            let _ = doomed.end(Duration::ZERO);
            os::child::reap(pid);
            let _ = container.map(|container| container.end(Duration::ZERO));
            Error::io("supervise the process", error)
        })
    }

    fn try_run(
        child: Child,
        tree: Tree,
        transcript: Transcript,
        sink: S,
    ) -> io::Result<Arc<Engine<S>>> {
        let (over, not_over) = child.over;
        let inner = Inner::new(child.leader, child.shell, transcript, sink, not_over);
        let (channel, typist, changed) = (child.channel, Mutex::default(), Condvar::new());
        let (contained, inner, milestone) = (child.contained, Mutex::new(inner), Condvar::new());
        let (chore, is_terminal) = (Condvar::new(), inner.lock().shell.is_some());
        let engine = Arc::new(Engine {
            channel,
            tree,
            typist,
            contained,
            inner,
            changed,
            milestone,
            chore,
            over,
        });
        if is_terminal {
            engine.spawn_thread("okami-shell", Engine::do_chores)?;
        }
        engine.spawn_thread("okami-output", Engine::read_output)?;
        engine.spawn_thread("okami-reaper", Engine::follow_child).inspect_err(|_| {
            engine.update(|status| status.state = State::Lost);
        })?;
        Ok(engine)
    }

    /// Runs `work` on a thread of its own.
    pub(crate) fn spawn_thread(
        self: &Arc<Self>,
        name: &str,
        work: impl FnOnce(&Self) + Send + 'static,
    ) -> io::Result<()> {
        let engine = Arc::clone(self);
        os::signal::spawn_deaf(name, move || work(&engine))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Inner<S>> {
        self.inner.lock()
    }

    /// Unlocks until the next change or the deadline.
    pub(super) fn wait_on(&self, inner: &mut MutexGuard<'_, Inner<S>>, until: Instant) {
        self.changed.wait_until(inner, until);
    }

    /// Unlocks until the next milestone or the deadline. Returns whether that has come.
    pub(super) fn await_milestone(
        &self,
        inner: &mut MutexGuard<'_, Inner<S>>,
        until: Instant,
    ) -> bool {
        self.milestone.wait_until(inner, until).timed_out()
    }

    /// Unlocks until a terminal has a new chore, it has ended, or the deadline.
    pub(super) fn await_chore(&self, inner: &mut MutexGuard<'_, Inner<S>>, until: Instant) {
        self.chore.wait_until(inner, until);
    }

    pub(super) fn announce(&self, inner: &mut Inner<S>) {
        if inner.shell.as_mut().is_some_and(|shell| shell.has_new_chore())
            || inner.status.state.has_ended()
        {
            self.chore.notify_all();
        }
        inner.version += 1;
        self.changed.notify_all();
        if inner.passed_milestone() {
            self.milestone.notify_all();
        }
    }

    /// Changes the status, after taking in the output that came before.
    pub(super) fn update(&self, change: impl FnOnce(&mut Status)) {
        let inner = &mut *self.drained();
        change(&mut inner.status);
        if let Some(pty) = self.channel.pty().filter(|_| inner.status.state.has_ended()) {
            inner.with_shell(|shell, inner| shell.ended(inner, pty));
        }
        if inner.status.is_over() {
            let by_itself = matches!(inner.status.state, State::Exited(Exit { signal: None, .. }));
            let cut_short = !by_itself || inner.status.killed_by.is_some();
            inner
                .transcript
                .finish(cut_short, &mut |first, text: &str| inner.sink.lines(first, text));
            (inner.closed, inner.not_over) = (true, None);
        }
        let tail = inner.tail();
        inner.sink.status(&inner.status, &tail);
        self.announce(inner);
    }

    /// Blocks until `done` or the deadline, and returns with the lock held.
    pub(crate) fn wait_until(
        &self,
        until: Instant,
        mut done: impl FnMut(&Inner<S>) -> bool,
    ) -> MutexGuard<'_, Inner<S>> {
        let mut inner = self.lock();
        while !done(&inner) && !self.changed.wait_until(&mut inner, until).timed_out() {}
        inner
    }

    /// The same, for a `done` that only a milestone can bring about.
    pub(crate) fn wait_for_milestone(
        &self,
        until: Instant,
        done: impl Fn(&Inner<S>) -> bool,
    ) -> MutexGuard<'_, Inner<S>> {
        let mut inner = self.lock();
        while !done(&inner) && !self.await_milestone(&mut inner, until) {}
        inner
    }

    /// Whether the job was over by the deadline. Unlike [`Engine::wait_until`], output does not wake it.
    pub(crate) fn wait_over(&self, until: Instant) -> bool {
        matches!(poll::readable(&[self.over.as_fd()], Some(until)), Ok(Some(_)))
    }

    /// With `probe`, it asks the kernel whether the job waits for input.
    pub(crate) fn snapshot(&self, probe: bool, command: Option<CommandId>) -> Snapshot {
        let (inputs, state, survivors) = {
            let inner = self.lock();
            (inner.inputs, inner.status.state.clone(), inner.status.survivors)
        };
        let typing = self.typist.is_locked();
        let waiting = match self.channel.pty() {
            Some(pty) if state == State::Running && !typing => {
                probe.then(|| pty.activity().is_waiting()).flatten()
            }
            _ => Some(false),
        };
        let left = (survivors > 0).then(|| self.tree.count().ok()).flatten();
        // Drained after the look, so that a prompt is never missing from the output of its wait.
        let inner = &mut *self.drained();
        let (mut status, tail) = (inner.status.clone(), inner.tail());
        if !status.is_over() {
            inner.sink.showing(inner.version, &tail);
        }
        if let Some(left) = left
            && !status.is_over()
        {
            // The last one's going is for the reaper to announce, with the end of the output.
            status.survivors = left.max(1);
        }
        let still = inner.inputs == inputs && status.state == state;
        Snapshot {
            version: inner.version,
            status,
            tail,
            quiet_for: inner.last_output.elapsed(),
            waiting_for_input: if still { waiting } else { Some(false) },
            size: inner.size(),
            attached: inner.viewers.count(),
            command: command.and_then(|id| inner.command(id)),
            desk: None,
        }
    }

    /// Signals the job's group, or on a terminal the foreground group.
    pub(crate) fn signal(&self, signal: Signal) -> Result<()> {
        if let Some(contained) = &self.contained {
            return self.signal_container(contained, signal);
        }
        // The leader is not reaped while the status says that it runs, so its group is still ours.
        let inner = self.lock();
        inner.check_running()?;
        let leader = inner.status.leader.pid;
        let group = self.channel.pty().and_then(|pty| pty.foreground_group()).unwrap_or(leader);
        os::signal::send_to_group(group, signal.to_os())
            .map_err(|error| Error::io("signal the process", error))?;
        drop(inner);
        // These three cannot be caught, so the caller may as well see their effect.
        let has_worked = |state: &State| match signal {
            _ if group != leader || state.has_ended() => true,
            Signal::Stop => *state == State::Stopped,
            Signal::Cont => *state == State::Running,
            other => other != Signal::Kill,
        };
        drop(self.wait_until(poll::deadline(Duration::from_secs(2)), |inner| {
            has_worked(&inner.status.state)
        }));
        Ok(())
    }

    /// Returns once the whole tree has gone and its end is recorded.
    pub(crate) fn kill(&self, grace: Duration, by: KilledBy) -> Result<()> {
        {
            let status = &mut self.lock().status;
            if status.is_over() {
                return Ok(());
            }
            if !status.state.has_ended() {
                status.killed_by.get_or_insert(by);
            }
        }
        let grace = match &self.contained {
            Some(contained) => {
                self.end_container(contained, grace);
                Duration::ZERO
            }
            None => {
                self.hang_up_shell();
                grace
            }
        };
        self.tree.end(grace).map_err(|error| Error::io("end the process", error))?;
        self.wait_over(poll::deadline(KILL_TIMEOUT));
        Ok(())
    }

    pub(crate) fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        let pty = self.terminal()?;
        let inner = &mut *self.drained();
        inner.check_running()?;
        inner
            .transcript
            .resize(cols, rows, &mut |first, text: &str| inner.sink.lines(first, text))?;
        inner.viewers.repaint_all();
        self.announce(inner);
        pty.resize(cols, rows).map_err(|error| Error::io("resize the terminal", error))
    }

    pub(super) fn terminal(&self) -> Result<&os::pty::Pty> {
        self.channel.pty().ok_or_else(not_interactive)
    }
}

/// The refusal to type at a process on pipes.
pub(crate) fn not_interactive() -> Error {
    Error::new(
        ErrorCode::NotInteractive,
        "the process has no terminal and reads no input; start it as interactive",
    )
}
