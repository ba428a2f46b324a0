//! The error object.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;

use serde_json::{Value, json};

use crate::bytes::c_string;

pub(crate) type Fallible<T> = Result<T, Error>;

/// Why a call was refused or failed.
pub struct Error {
    code: CString,
    message: CString,
    rule: Option<CString>,
    approval: Option<CString>,
    errno: c_int,
    json: CString,
}

impl Error {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Error {
        Error::described(&json!({"code": code, "message": message.into()}))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Error {
        Error::new("invalid_argument", message)
    }

    fn described(error: &Value) -> Error {
        let field = |name: &str| error[name].as_str().map(c_string);
        Error {
            code: field("code").unwrap_or_default(),
            message: field("message").unwrap_or_default(),
            rule: field("rule"),
            approval: field("approval"),
            errno: error["errno"].as_i64().and_then(|it| it.try_into().ok()).unwrap_or(0),
            json: c_string(&error.to_string()),
        }
    }
}

impl From<okami_core::Error> for Error {
    fn from(error: okami_core::Error) -> Error {
        Error::described(&json!(error))
    }
}

/// Its code, such as "not_found", or "" for NULL. Besides those of the tools there are
/// "interrupted", and "internal" for a bug in Okami.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_code(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.code).as_ptr()
}

/// The cause and the way out, or "" for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_message(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.message).as_ptr()
}

/// For "policy_denied", the rule that refused. Else NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_rule(error: Option<&Error>) -> *const c_char {
    error.and_then(|error| error.rule.as_deref()).map_or(ptr::null(), CStr::as_ptr)
}

/// For "approval_required", the id by which the person decides. Else NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_approval(error: Option<&Error>) -> *const c_char {
    error.and_then(|error| error.approval.as_deref()).map_or(ptr::null(), CStr::as_ptr)
}

/// For a file or a `cwd` that the system has refused, its number for the cause. Else 0.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_errno(error: Option<&Error>) -> c_int {
    error.map_or(0, |error| error.errno)
}

/// All of it as a JSON object: `code`, `message`, and any `rule`, `path`, `approval`, `errno` or
/// `written`. "" for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_json(error: Option<&Error>) -> *const c_char {
    error.map_or(c"", |error| &error.json).as_ptr()
}

/// Frees an error.
#[unsafe(no_mangle)]
pub extern "C" fn okami_error_free(error: Option<Box<Error>>) {
    drop(error);
}
