//! Ending a wait from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, Fallible};

const SLICE: Duration = Duration::from_millis(20);

/// A token that ends the waits of the calls it is passed to.
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    fn check(&self) -> Fallible<()> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Error::new(
                "interrupted",
                "the call was interrupted; what has started goes on",
            ));
        }
        Ok(())
    }
}

/// Runs `work` with its waits under the token. If that has fired already, nothing runs.
pub(crate) fn under<T>(
    cancel: Option<&Cancel>,
    work: impl FnOnce() -> okami_core::Result<T>,
) -> Fallible<T> {
    let Some(cancel) = cancel else { return Ok(work()?) };
    cancel.check()?;
    let fired = Arc::clone(&cancel.0);
    Ok(okami_core::interruptible(move || fired.load(Ordering::Relaxed), work)?)
}

/// For the waits that `interruptible` does not reach: a viewer's, and that for a session's end.
pub(crate) fn in_slices<T>(
    cancel: Option<&Cancel>,
    timeout: Duration,
    mut wait: impl FnMut(Duration) -> Fallible<T>,
    is_final: impl Fn(&T) -> bool,
) -> Fallible<T> {
    let Some(cancel) = cancel else { return wait(timeout) };
    let began = Instant::now();
    loop {
        cancel.check()?;
        let left = timeout.saturating_sub(began.elapsed());
        let outcome = wait(left.min(SLICE))?;
        if left <= SLICE || is_final(&outcome) {
            return Ok(outcome);
        }
    }
}

/// A token that has not fired. Never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_cancel_new() -> Box<Cancel> {
    Box::new(Cancel(Arc::default()))
}

/// Makes each call that waits under this token, and each later call with it, fail as
/// "interrupted". What has started goes on. It is safe in a signal handler, and takes NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_cancel_fire(cancel: Option<&Cancel>) {
    if let Some(cancel) = cancel {
        cancel.0.store(true, Ordering::Relaxed);
    }
}

/// Frees a token.
#[unsafe(no_mangle)]
pub extern "C" fn okami_cancel_free(cancel: Option<Box<Cancel>>) {
    drop(cancel);
}
