//! Work that blocks its thread, as a [`Pending`].

use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::blocker::Source;
use super::poller::{is_worker, shared};
use super::steps::Pending;
use crate::os::poll::{Waker, deadline};
use crate::os::signal::spawn_without_signals;
use crate::panic::catching;
use crate::{Error, Result, interrupt};

/// Wakes the poller when a thread has finished.
struct Finished(Waker);

impl AsFd for Finished {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Source for Finished {
    fn take_in(&self) {
        self.0.clear();
    }
}

/// Runs `work` at once, or [`on_thread`] if it would hold up other calls.
pub(crate) fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Pending<T> {
    if is_worker() { on_thread(work) } else { Pending::ready(work()) }
}

/// Runs `work` on a thread of its own, which is interrupted once nobody waits for its result.
pub(crate) fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Pending<T> {
    Pending::begin(|| {
        let failed = |error| Error::io("start a thread", error);
        let finished =
            shared("", |_| true, || Ok(Arc::new(Finished(Waker::new()?)))).map_err(failed)?;
        let result = Arc::new(Mutex::new(None));
        let (slot, waker, limit) =
            (Arc::downgrade(&result), Arc::clone(&finished), interrupt::time_limit());
        let run = move || {
            let wanted = Weak::clone(&slot);
            let work = || interrupt::limited(limit, || catching(work));
            let outcome = interrupt::interruptible(move || wanted.strong_count() == 0, work);
            match (slot.upgrade(), outcome) {
                (Some(slot), outcome) => *slot.lock() = Some(outcome),
                (None, Err(error)) => {
                    log::debug!("a cancelled call ended with {}", error.code().as_str())
                }
                (None, Ok(_)) => {}
            }
            waker.0.wake();
        };
        spawn_without_signals("okami-call", run).map_err(failed)?;
        let filled = Arc::clone(&result);
        let blocked = Pending::blocked(Some(finished), deadline(Duration::MAX), move || {
            filled.lock().is_some()
        });
        Ok(blocked.map(move |()| result.lock().take().unwrap_or(Err(Error::interrupted()))))
    })
}
