//! Checking what C passes in.

use std::ffi::{CStr, c_char, c_void};
use std::time::Duration;

use okami_core::Wait;
use serde::Deserialize;
use serde::de::DeserializeOwned;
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

    pub(crate) fn parse<T: DeserializeOwned>(&self, name: &str) -> Fallible<T> {
        serde_json::from_value(self.object(name)?.into()).map_err(|error| {
            let cause = error.to_string();
            // Such a message quotes the value, which may be a secret.
            Error::invalid(
                match cause.rsplit_once(", expected ").filter(|_| cause.starts_with("invalid ")) {
                    Some((_, wanted)) => {
                        format!("{name}: a value has the wrong type or size; expected {wanted}")
                    }
                    None => format!("{name}: {cause}"),
                },
            )
        })
    }

    /// As the arguments of a tool, together with those that the function has as parameters.
    pub(crate) fn arguments(&self, parameters: &[(&str, Value)]) -> Fallible<Value> {
        let mut arguments = self.object("options")?;
        for (name, value) in parameters {
            if arguments.insert((*name).to_owned(), value.clone()).is_some() {
                return Err(Error::invalid(format!(
                    "{name} is a parameter; take it out of options"
                )));
            }
        }
        Ok(arguments.into())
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

pub(crate) fn need<T>(argument: Option<T>, name: &str) -> Fallible<T> {
    argument.ok_or_else(|| Error::invalid(format!("{name} is required, and is NULL")))
}

pub(crate) fn seconds(value: f64, name: &str) -> Fallible<Duration> {
    if value.is_nan() || value < 0.0 {
        return Err(Error::invalid(format!("{name} is {value}; give 0 or more seconds")));
    }
    Ok(Duration::try_from_secs_f64(value).unwrap_or(Duration::MAX))
}

/// A count of columns or rows. One that does not fit stays too large, for the core to refuse.
pub(crate) fn cells(count: u32) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

/// Applies a builder's method, if there is a value for it.
pub(crate) fn with<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WaitOptions {
    since: Option<u64>,
    ends_on_input: Option<bool>,
    max_chars: Option<usize>,
}

pub(crate) fn wait(timeout: f64, pattern: &Text, options: &Text) -> Fallible<Wait> {
    let options: WaitOptions = options.parse("options")?;
    let wait = Wait::new().timeout(seconds(timeout, "timeout")?);
    let wait = with(wait, pattern.optional("pattern")?, Wait::pattern);
    let wait = with(wait, options.since, Wait::since);
    let wait = with(wait, options.ends_on_input, Wait::ends_on_input);
    Ok(with(wait, options.max_chars, Wait::max_chars))
}
