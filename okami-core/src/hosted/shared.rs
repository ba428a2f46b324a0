//! The state that a hosted session's thread shares with the host's threads.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::recent::Recent;
use crate::os::poll::deadline;
use crate::pending::{Pending, Sender, oneshot};
use crate::protocol::Message;
use crate::session::{Caller, Effect, Request, Snapshot};
use crate::supervisor::Supervisor;
use crate::transcript::{Tail, Transcript};
use crate::{Error, Result};

pub(super) struct Shared {
    pub inner: Mutex<Inner>,
    pub ended: Condvar,
}

pub(super) struct Inner {
    pub supervisor: Supervisor,
    pub transcript: Transcript,
    pub recent: Recent,
    /// The waits that the next change ends, by dropping these, and those that only the end does.
    pub until_change: Vec<Sender<()>>,
    pub until_end: Vec<Sender<()>>,
}

impl Inner {
    fn advance(&mut self) {
        for effect in self.supervisor.advance(true) {
            match effect {
                Effect::Transcribe(entry) => {
                    _ = self
                        .transcript
                        .add(entry, &mut |first, text: &str| self.recent.add(first, text))
                }
                Effect::Report(mut report) => report.deliver(&mut self.transcript),
                // The rest come only from terminals, agents' viewers, and for the store.
                _ => {}
            }
        }
    }

    pub(super) fn tail(&self) -> Tail {
        self.transcript.tail(&self.supervisor.machine.decoder().live_text(false))
    }
}

impl Shared {
    /// The session's own thread, until the job is over.
    pub(super) fn run(&self) {
        let mut inner = self.inner.lock();
        while !inner.supervisor.is_done() {
            let sleep = inner.supervisor.sleep(true);
            // Under a flood this thread would else take the lock again before anyone woke.
            let woken = MutexGuard::unlocked_fair(&mut inner, || sleep.wait(&[], None));
            inner.supervisor.wake(&woken, &|_, _, message| match message {
                Message::Request(request) => Ok(Some(request)),
                _ => Err(Error::invalid("this is a plain process, not a terminal")),
            });
            inner.advance();
            inner.until_change.clear();
            if inner.supervisor.machine.status().state.has_ended() {
                inner.until_end.clear();
                self.ended.notify_all();
            }
        }
        inner.supervisor.hang_up();
    }

    /// Changes the session from a thread of the host's, and returns with the lock held.
    fn change(&self, change: impl FnOnce(&mut Supervisor)) -> MutexGuard<'_, Inner> {
        let mut inner = self.inner.lock();
        change(&mut inner.supervisor);
        inner.advance();
        inner.supervisor.sender().waker.wake();
        inner
    }

    /// Locks, with all that the child has written so far taken in.
    pub(super) fn drained(&self) -> MutexGuard<'_, Inner> {
        self.change(Supervisor::drain)
    }

    /// It takes no file descriptor, and cannot be interrupted.
    pub(super) fn request(&self, request: Request) -> Result<Snapshot> {
        let (sender, answer) = crossbeam_channel::bounded(1);
        let caller = Caller::new(move |it| _ = sender.send(it));
        drop(self.change(|supervisor| supervisor.request(caller, request)));
        answer.recv().map_err(|error| Error::io("ask the session", error))?
    }

    /// The request goes on if the wait for it is ended.
    pub(super) fn begin(&self, request: Request) -> Pending<Snapshot> {
        Pending::begin(|| {
            let (sender, answer) = oneshot(deadline(Duration::MAX))?;
            let caller = Caller::new(move |it| sender.send(it));
            drop(self.change(|supervisor| supervisor.request(caller, request)));
            Ok(answer.map(|it| it.ok_or_else(|| Error::io("ask the session", "it has ended"))?))
        })
    }
}

/// Adds a wait to one of the lists of an [`Inner`].
pub(super) fn wait_in(waits: &mut Vec<Sender<()>>, until: Instant) -> Result<Pending<Option<()>>> {
    let (sender, woken) = oneshot(until)?;
    waits.retain(Sender::is_wanted);
    waits.push(sender);
    Ok(woken)
}
