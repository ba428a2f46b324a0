//! Checking what C passes in.

use std::ffi::{CStr, c_char, c_void};

use serde_json::{Map, Value};

use crate::error::{Error, Fallible};

/// NULL, or a string that ends with NUL and outlives the call. Only C can make one.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub(crate) fn optional(&self, name: &str) -> Fallible<Option<&str>> {
        if self.0.is_null() {
            return Ok(None);
        }
        // SAFETY: the caller in C promises a string that ends with NUL and outlives the call.
        let text = unsafe { CStr::from_ptr(self.0) }.to_str();
        text.map(Some).map_err(|error| Error::invalid(format!("{name} is not UTF-8: {error}")))
    }

    pub(crate) fn required(&self, name: &str) -> Fallible<&str> {
        need(self.optional(name)?, name)
    }

    /// As a JSON object, less its nulls. NULL is an empty one.
    pub(crate) fn object(&self, name: &str) -> Fallible<Map<String, Value>> {
        let mut object: Map<_, _> = serde_json::from_str(self.optional(name)?.unwrap_or("{}"))
            .map_err(|error| Error::invalid(format!("{name} is not a JSON object: {error}")))?;
        object.retain(|_, value| !value.is_null());
        Ok(object)
    }
}

/// NULL, or the start of some bytes that outlive the call. Only C can make one.
#[repr(transparent)]
pub struct Data(*const c_void);

impl Data {
    /// # Safety
    ///
    /// Unless it is NULL, it has `len` bytes.
    pub(crate) unsafe fn slice(&self, len: usize) -> Fallible<&[u8]> {
        // SAFETY: the caller's promise.
        unsafe { slice(self.0.cast(), len, "data") }
    }
}

/// # Safety
///
/// Unless `start` is NULL, it has `len` items that outlive `'a`.
pub(crate) unsafe fn slice<'a, T>(start: *const T, len: usize, name: &str) -> Fallible<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    if len > isize::MAX.cast_unsigned() / size_of::<T>() {
        return Err(Error::invalid(format!(
            "{name} cannot be {len} long; was the length negative?"
        )));
    }
    need((!start.is_null()).then_some(()), name)?;
    // SAFETY: it is not NULL, and the rest is the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(start, len) })
}

/// # Safety
///
/// Unless `argv` is NULL, it has strings and then a NULL.
pub(crate) unsafe fn words(argv: *const *const c_char) -> Fallible<Vec<String>> {
    need((!argv.is_null()).then_some(()), "argv")?;
    // SAFETY: the caller's promise, and nothing is read past the NULL.
    let each =
        (0..).map(|index| Text(unsafe { *argv.add(index) })).take_while(|it| !it.0.is_null());
    each.map(|word| word.required("an argument").map(String::from)).collect()
}

pub(crate) fn need<T>(argument: Option<T>, name: &str) -> Fallible<T> {
    argument.ok_or_else(|| Error::invalid(format!("{name} is required, and is NULL")))
}
