//! A handle on one process, which checks whose pid it is before every signal.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use nix::errno::Errno;
use nix::sys::event::EventFilter::{EVFILT_PROC, EVFILT_TIMER};
use nix::sys::signal::{Signal as OsSignal, kill};
use nix::unistd::Pid;

use super::kqueue::Queue;
use crate::os::Identity;

/// Becomes readable when its process ends.
#[derive(Debug)]
pub(crate) struct ProcessHandle {
    process: Identity,
    end: Queue,
}

impl ProcessHandle {
    /// `None` if the process has gone.
    pub(crate) fn open(identity: &Identity) -> io::Result<Option<ProcessHandle>> {
        // To `kill`, these are a group, every process and launchd.
        let Ok(pid @ 2..) = usize::try_from(identity.pid) else { return Ok(None) };
        let end = Queue::new()?;
        match end.add(EVFILT_PROC, pid, libc::NOTE_EXIT, 0) {
            // One that has begun to exit cannot be watched. Whoever waits for the rest of that is
            // sent to look again, after a millisecond so that they do not spin.
            Err(Errno::ESRCH) => end.add(EVFILT_TIMER, 0, 0, 1)?,
            watched => watched?,
        }
        // Checked after watching, so that the watch is known to be on the right process.
        Ok(identity.entry()?.map(|_| ProcessHandle { process: identity.clone(), end }))
    }

    /// Sends a signal. That the process has ended meanwhile is no error.
    pub(crate) fn send(&self, signal: OsSignal) -> io::Result<()> {
        // Pids are handed out in turn, so for this one to be a stranger's by the next call, they
        // would have to come round to it in that instant.
        if self.process.entry()?.is_none_or(|entry| entry.zombie) {
            return Ok(());
        }
        match kill(Pid::from_raw(self.process.pid), signal) {
            Ok(()) | Err(Errno::ESRCH) => Ok(()),
            Err(errno) => Err(errno.into()),
        }
    }
}

impl AsFd for ProcessHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.end.as_fd()
    }
}
