//! Why a command stopped short.

use okami_core::ErrorCode;
use serde_json::{Value, json};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The `error` object of the JSON tools.
    Error(Value),
    /// Nobody reads our output any more, which is no fault.
    OutputClosed,
}

impl Failure {
    pub(crate) fn new(code: ErrorCode, message: impl std::fmt::Display) -> Failure {
        Failure::Error(json!({"code": code, "message": message.to_string()}))
    }
}

impl From<okami_core::Error> for Failure {
    fn from(error: okami_core::Error) -> Failure {
        Failure::Error(json!(error))
    }
}
