//! Turning a panic into an error.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, ErrorCode, Result};

/// Runs `work`, and turns a panic into the error `internal`, so that none reaches another language.
///
/// # Errors
///
/// That, and those of `work`.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Error::new(ErrorCode::Internal, format!("this is a bug in Okami: {cause}")))
    })
}
