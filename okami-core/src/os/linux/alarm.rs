//! An alarm on the wall clock. Unlike a timeout, it counts the time that the machine sleeps.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nix::sys::timerfd::{ClockId, Expiration, TimerFd, TimerFlags, TimerSetTimeFlags};

/// Readable from its time until it is set again.
#[derive(Debug)]
pub(crate) struct Alarm(TimerFd);

impl Alarm {
    pub(crate) fn new() -> io::Result<Alarm> {
        Ok(Alarm(TimerFd::new(ClockId::CLOCK_REALTIME, TimerFlags::TFD_CLOEXEC)?))
    }

    /// `None` for never.
    pub(crate) fn set(&self, time: Option<SystemTime>) -> io::Result<()> {
        let since_epoch = time.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let at = Expiration::OneShot(since_epoch.unwrap_or(Duration::ZERO).into());
        Ok(self.0.set(at, TimerSetTimeFlags::TFD_TIMER_ABSTIME)?)
    }
}

impl AsFd for Alarm {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
