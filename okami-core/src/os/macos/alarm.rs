//! An alarm on the wall clock. Unlike a timeout, it counts the time that the machine sleeps.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{SystemTime, UNIX_EPOCH};

use nix::errno::Errno;
use nix::sys::event::EventFilter::EVFILT_TIMER;

use super::kqueue::Queue;

/// The kernel counts in nanoseconds, and refuses a time that overflows them.
const LATEST_MICROSECONDS: u128 = u64::MAX as u128 / 2000;

/// Readable from its time until it is set again. It does not follow a clock that is set meanwhile.
#[derive(Debug)]
pub(crate) struct Alarm(Queue);

impl Alarm {
    pub(crate) fn new() -> io::Result<Alarm> {
        Ok(Alarm(Queue::new()?))
    }

    /// `None` for never.
    pub(crate) fn set(&self, time: Option<SystemTime>) -> io::Result<()> {
        match self.0.remove(EVFILT_TIMER, 0) {
            Ok(()) | Err(Errno::ENOENT) => {}
            Err(errno) => return Err(errno.into()),
        }
        let Some(time) = time else { return Ok(()) };
        let at = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().div_ceil(1000);
        let notes = libc::NOTE_ABSOLUTE | libc::NOTE_USECONDS | libc::NOTE_MACH_CONTINUOUS_TIME;
        Ok(self.0.add(EVFILT_TIMER, 0, notes, at.min(LATEST_MICROSECONDS) as isize)?)
    }
}

impl AsFd for Alarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
