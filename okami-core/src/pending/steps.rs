//! A result that may be some steps away.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use super::blocker::{Blocker, Source};
use super::poller;
use crate::{Error, Result, interrupt};

/// A call that has finished, or that waits for something before its next step.
///
/// [`Pending::wait`] finishes it on this thread, and [`Calls`](crate::Calls) among many others.
/// Dropping it ends the waiting as [`interruptible`](crate::interruptible) does.
#[must_use = "nothing more happens until it is waited for"]
pub struct Pending<T>(pub(super) Step<T>);

/// It is given an error if the waiting was cut short.
pub(super) type Resume<T> = Box<dyn FnOnce(Result<()>) -> Pending<T> + Send>;

pub(super) enum Step<T> {
    Done(Result<T>),
    Blocked(Blocker, Resume<T>),
}

impl<T: Send + 'static> Pending<T> {
    /// One that has finished.
    pub fn ready(result: Result<T>) -> Pending<T> {
        Pending(Step::Done(result))
    }

    /// Takes a first step that can fail.
    pub fn begin(step: impl FnOnce() -> Result<Pending<T>>) -> Pending<T> {
        step().unwrap_or_else(|error| Pending::ready(Err(error)))
    }

    /// Goes on with `next` once it has finished, be that with an error.
    pub fn and<U: Send + 'static>(
        self,
        next: impl FnOnce(Result<T>) -> Result<Pending<U>> + Send + 'static,
    ) -> Pending<U> {
        match self.0 {
            Step::Done(result) => Pending::begin(|| next(result)),
            Step::Blocked(blocker, resume) => {
                // The next step may run on another thread.
                let limit = interrupt::time_limit();
                let resume = move |woken| interrupt::limited(limit, || resume(woken).and(next));
                Pending(Step::Blocked(blocker, Box::new(resume)))
            }
        }
    }

    /// Goes on with `next` once it has succeeded.
    pub fn then<U: Send + 'static>(
        self,
        next: impl FnOnce(T) -> Result<Pending<U>> + Send + 'static,
    ) -> Pending<U> {
        self.and(|result| next(result?))
    }

    /// Ends with `last` once it has succeeded.
    pub fn map<U: Send + 'static>(
        self,
        last: impl FnOnce(T) -> Result<U> + Send + 'static,
    ) -> Pending<U> {
        self.and(|result| Ok(Pending::ready(result.and_then(last))))
    }

    /// Changes its error, if it fails.
    pub fn map_err(self, change: impl FnOnce(Error) -> Error + Send + 'static) -> Pending<T> {
        self.and(|result| Ok(Pending::ready(result.map_err(change))))
    }

    /// Blocks this thread until it has finished.
    ///
    /// # Errors
    ///
    /// Those of the call, and `interrupted`.
    pub fn wait(mut self) -> Result<T> {
        loop {
            self = match self.0 {
                Step::Done(result) => return result,
                Step::Blocked(blocker, resume) => resume(poller::block_on(blocker)),
            };
        }
    }
}

impl Pending<()> {
    /// Finishes once `is_ready`, which is asked after `source` has taken something in, or at `until`.
    pub(crate) fn blocked(
        source: Option<Arc<dyn Source>>,
        until: Instant,
        is_ready: impl Fn() -> bool + Send + 'static,
    ) -> Pending<()> {
        let blocker = Blocker { source, until, is_ready: Box::new(is_ready) };
        Pending(Step::Blocked(blocker, Box::new(Pending::ready)))
    }
}

impl<T> fmt::Debug for Pending<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if matches!(self.0, Step::Done(_)) { "finished" } else { "waiting" })
    }
}
