//! What happens around every call, so that nothing but a value or an error reaches C.

use std::panic;
use std::ptr;
use std::sync::Once;

use okami_core::operations::catching;
use serde_json::Value;

use crate::args::need;
use crate::error::{Error, Fallible};
use crate::result::Json;
use crate::sigpipe;

/// For work that makes no system call, and so need not pay for those of [`run`].
pub(crate) fn compute(work: impl FnOnce() -> Fallible<()>) -> Option<Box<Error>> {
    static QUIET: Once = Once::new();
    // The hook belongs to this library's copy of the standard library, not to the host.
    QUIET.call_once(|| panic::set_hook(Box::new(|_| {})));
    catching(|| Ok(work())).unwrap_or_else(|error| Err(error.into())).err().map(Box::new)
}

pub(crate) fn run(work: impl FnOnce() -> Fallible<()>) -> Option<Box<Error>> {
    let _held = sigpipe::Held::new();
    compute(work)
}

/// Hands over what `work` makes, which may be nothing. With no `out`, it does not run.
pub(crate) fn give_optional<T>(
    out: Option<&mut *mut T>,
    work: impl FnOnce() -> Fallible<Option<T>>,
) -> Option<Box<Error>> {
    run(|| {
        let out = need(out, "out")?;
        *out = ptr::null_mut();
        if let Some(made) = work()? {
            *out = Box::into_raw(Box::new(made));
        }
        Ok(())
    })
}

/// Hands over what `work` makes. With no `out`, it does not run.
pub(crate) fn give<T>(
    out: Option<&mut *mut T>,
    work: impl FnOnce() -> Fallible<T>,
) -> Option<Box<Error>> {
    give_optional(out, || work().map(Some))
}

/// Hands over the result of `work` as JSON, if it is wanted.
pub(crate) fn answer(
    out: Option<&mut *mut Json>,
    work: impl FnOnce() -> Fallible<Option<Value>>,
) -> Option<Box<Error>> {
    match out {
        Some(_) => give_optional(out, || Ok(work()?.map(Json::new))),
        None => run(|| work().map(drop)),
    }
}

/// For a handle whose drop does more than release memory.
pub(crate) fn free<T>(handle: Option<Box<T>>) {
    run(|| {
        drop(handle);
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::io::Write;

    use super::*;
    use crate::error::okami_error_json;

    #[test]
    fn panic_becomes_an_error_and_clears_out() {
        let mut out = ptr::dangling_mut::<u8>();
        let error = give(Some(&mut out), || panic!("row {}", 7));
        drop(panic::take_hook());
        assert!(out.is_null());
        // SAFETY: the string lives as long as `error`.
        let json = unsafe { CStr::from_ptr(okami_error_json(error.as_deref())) };
        assert_eq!(json, cr#"{"code":"internal","message":"this is a bug in Okami: row 7"}"#);
    }

    #[test]
    fn broken_pipe_does_not_kill_a_host_with_default_signals() {
        let (_, mut writer) = std::io::pipe().unwrap();
        // SAFETY: this sets no handler, and only undoes what Rust's `main` did.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        let _held = sigpipe::Held::new();
        assert!(writer.write(b"x").is_err());
    }
}
