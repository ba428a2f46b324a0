//! Work that blocks its thread, as a [`Pending`].

use std::sync::Arc;
use std::time::Duration;

use super::oneshot::oneshot;
use super::poller::is_worker;
use super::steps::Pending;
use crate::os::poll::deadline;
use crate::os::signal::spawn_without_signals;
use crate::panic::catching;
use crate::{Error, Result, interrupt};

/// Runs `work` at once, unless that would hold up other calls. Then it gets a thread of its own,
/// which is interrupted once nobody waits for its result.
pub(crate) fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Pending<T> {
    if !is_worker() {
        return Pending::ready(work());
    }
    Pending::begin(|| {
        let (sender, result) = oneshot(deadline(Duration::MAX))?;
        let (sender, limit) = (Arc::new(sender), interrupt::time_limit());
        let run = move || {
            let asked = Arc::clone(&sender);
            let work = || interrupt::limited(limit, || catching(work));
            match interrupt::interruptible(move || !asked.is_wanted(), work) {
                Err(error) if !sender.is_wanted() => {
                    log::debug!("a cancelled call ended with {}", error.code().as_str());
                }
                outcome => sender.send(outcome),
            }
        };
        spawn_without_signals("okami-call", run).map_err(|e| Error::io("start a thread", e))?;
        Ok(result.map(|outcome| outcome.unwrap_or(Err(Error::interrupted()))))
    })
}
