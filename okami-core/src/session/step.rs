//! How a request says that it cannot go on yet.

use std::time::Instant;

use crate::Error;

/// Why a step has no result.
pub(super) enum Halt {
    /// It is to be taken again after the next change, and at this time if there is none.
    Wait(Option<Instant>),
    Failed(Error),
}

/// With `?`, a request reads as if it blocked.
pub(super) type Step<T> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        Halt::Failed(error)
    }
}

pub(super) fn wait_until<T>(at: Instant) -> Step<T> {
    Err(Halt::Wait(Some(at)))
}

pub(super) fn wait<T>() -> Step<T> {
    Err(Halt::Wait(None))
}

/// `timeout` after `now`. Any duration will do: a century stands for ever.
pub(super) fn after(now: Instant, timeout: std::time::Duration) -> Instant {
    now + timeout.min(std::time::Duration::from_secs(100 * 365 * 86_400))
}
