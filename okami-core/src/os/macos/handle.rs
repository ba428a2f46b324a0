//! A handle on one process, which checks whose pid it is before every signal.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use nix::errno::Errno;
use nix::sys::event::EventFilter::{EVFILT_PROC, EVFILT_TIMER};
use nix::sys::signal::{Signal as OsSignal, kill};
use nix::unistd::Pid;

use super::kqueue::Queue;
use super::table;

/// Becomes readable when its process ends.
#[derive(Debug)]
pub(in crate::os) struct NativeHandle {
    pid: i32,
    start: u64,
    end: Queue,
}

impl NativeHandle {
    /// On whoever has `pid` now, if anyone does. It signals only the one with this `start`.
    pub(in crate::os) fn open(pid: i32, start: u64) -> io::Result<Option<NativeHandle>> {
        // To `kill`, these are a group, every process and launchd.
        let Ok(number @ 2..) = usize::try_from(pid) else { return Ok(None) };
        let end = Queue::new()?;
        match end.add(EVFILT_PROC, number, libc::NOTE_EXIT, 0) {
            // One that has begun to exit cannot be watched. Whoever waits for the rest of that is
            // sent to look again, after a millisecond so that they do not spin.
            Err(Errno::ESRCH) => end.add(EVFILT_TIMER, 0, 0, 1)?,
            watched => watched?,
        }
        Ok(Some(NativeHandle { pid, start, end }))
    }

    /// Sends a signal. That the process has ended meanwhile is no error.
    pub(in crate::os) fn send(&self, signal: OsSignal) -> io::Result<()> {
        // Pids are handed out in turn, so for this one to be a stranger's by the next call, they
        // would have to come round to it in that instant.
        if table::entry(self.pid)?.is_none_or(|entry| entry.zombie || entry.start != self.start) {
            return Ok(());
        }
        match kill(Pid::from_raw(self.pid), signal) {
            Ok(()) | Err(Errno::ESRCH) => Ok(()),
            Err(errno) => Err(errno.into()),
        }
    }
}

impl AsFd for NativeHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.end.as_fd()
    }
}
