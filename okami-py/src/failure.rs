//! What goes wrong, on its way to an `okami.Error`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::prelude::*;
use serde_json::{Value, json};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// The `error` object of the JSON tools.
pub(crate) struct Failure(Value);

impl Failure {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Failure {
        Failure(json!({"code": code, "message": message.into()}))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Failure {
        Failure::new("invalid_argument", message)
    }

    pub(crate) fn bug(what: &str) -> Failure {
        Failure::new("internal", format!("Okami has a bug: {what}"))
    }

    pub(crate) fn into_exception(self, py: Python<'_>) -> PyErr {
        py.import("okami._errors")
            .and_then(|errors| errors.call_method1("from_json", (self.0.to_string(),)))
            .map_or_else(|error| error, PyErr::from_value)
    }
}

impl From<okami_core::Error> for Failure {
    fn from(error: okami_core::Error) -> Failure {
        Failure(json!(error))
    }
}

/// Left to pyo3, a panic would be a `BaseException`, which passes `except Exception`.
pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(Failure::bug(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")))
    })
}
