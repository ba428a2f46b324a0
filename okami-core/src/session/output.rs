//! Reading what a child writes.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::engine::Engine;
use super::inner::{Inner, READ_BYTES, Sink};
use crate::os::{pipe, poll};

/// No pipe holds more, so whatever comes beyond it was written after a drain began.
const DRAIN_BYTES: usize = 1 << 20;
/// A read of this much has found a pipe of the usual size full.
const FLOOD_BYTES: usize = 60 << 10;
/// A flood is over after this long without such a read.
const EBB: Duration = Duration::from_millis(200);

impl<S: Sink> Engine<S> {
    /// Until the output ends or the job is over.
    pub(super) fn read_output(&self) {
        let fds = [self.over.as_fd(), self.channel.output().as_fd()];
        // During a flood a wider pipe spares the writer most of its wake-ups.
        let (mut flood_ends, mut widened) = (None, None);
        while let Ok(Some(1) | None) = poll::readable(&fds, flood_ends) {
            let mut inner = self.lock();
            if self.read_once(&mut inner) >= FLOOD_BYTES {
                widened = widened.or_else(|| pipe::widen(fds[1], READ_BYTES));
                flood_ends = Some(poll::deadline(EBB));
            } else if flood_ends.take_if(|ends| *ends <= Instant::now()).is_some() {
                widened = None;
            }
            if inner.closed {
                return;
            }
            // Under a flood this thread would take the lock again before anyone else woke.
            MutexGuard::unlock_fair(inner);
        }
    }

    /// Reading happens under the lock, so that any thread can drain and the order holds.
    fn read_once(&self, inner: &mut Inner<S>) -> usize {
        if inner.closed {
            return 0;
        }
        let count = match self.channel.output().read(&mut inner.buffer) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                return 0;
            }
            Ok(0) | Err(_) => {
                inner.closed = true;
                return 0;
            }
            Ok(count) => count,
        };
        inner.just_read = Some(count);
        let buffer = std::mem::take(&mut inner.buffer);
        match self.channel.pty() {
            Some(pty) => inner.absorb(pty, &buffer[..count]),
            None => inner.record(&buffer[..count]),
        }
        inner.buffer = buffer;
        inner.last_output = Instant::now();
        self.announce(inner);
        count
    }

    /// Locks, with all that the child has written so far taken in.
    pub(super) fn drained(&self) -> MutexGuard<'_, Inner<S>> {
        let mut inner = self.lock();
        self.drain(&mut inner);
        inner
    }

    pub(super) fn drain(&self, inner: &mut Inner<S>) {
        let mut left = DRAIN_BYTES;
        while left > 0
            && let count @ 1.. = self.read_once(inner)
        {
            left = left.saturating_sub(count);
        }
    }
}
