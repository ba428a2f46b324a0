//! File locks that give up, since a holder may have been stopped.

use std::fs::{File, TryLockError};
use std::io;
use std::thread;
use std::time::{Duration, Instant};

/// Who else may hold a lock meanwhile.
#[derive(Debug, Clone, Copy)]
pub(crate) enum LockMode {
    Shared,
    Exclusive,
}

/// A held lock.
#[derive(Debug)]
pub(crate) struct LockGuard<'a>(&'a File);

/// Takes the lock on `file`. `None` if others kept it for all of `timeout`.
pub(crate) fn lock(
    file: &File,
    access: LockMode,
    timeout: Duration,
) -> io::Result<Option<LockGuard<'_>>> {
    let until = Instant::now() + timeout;
    let mut pause = Duration::from_micros(100);
    loop {
        let tried = match access {
            LockMode::Shared => file.try_lock_shared(),
            LockMode::Exclusive => file.try_lock(),
        };
        match tried {
            Ok(()) => return Ok(Some(LockGuard(file))),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() >= until => return Ok(None),
            // `flock` has no timeout, and a library may not use a signal to give it one.
            Err(TryLockError::WouldBlock) => thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(5));
    }
}

impl Drop for LockGuard<'_> {
    fn drop(&mut self) {
        // Closing the file is not enough while a child that another thread forked has a copy.
        super::system::log_failure("release a lock", self.0.unlock());
    }
}
