//! The library's diagnostics, for a callback of the host's.

use std::ffi::{c_char, c_void};
use std::sync::{Mutex, PoisonError};

use log::{LevelFilter, Log, Metadata, Record};

use crate::bytes::c_string;

/// Takes one diagnostic. `level` is "error", "warn", "info" or "debug". The strings last for the call.
pub type LogCallback =
    Option<extern "C" fn(level: *const c_char, message: *const c_char, context: *mut c_void)>;

/// The callback, and the address of its context.
struct Host(Mutex<(LogCallback, usize)>);

static HOST: Host = Host(Mutex::new((None, 0)));

/// Has `callback` told of each failure that no call returns, or nobody for NULL. It is called on
/// any thread, for one at a time, and must not call Okami. Once this returns, an earlier callback
/// is not called again. Okami keeps `context`, and only passes it on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_set_log(callback: LogCallback, context: *mut c_void) {
    *HOST.0.lock().unwrap_or_else(PoisonError::into_inner) =
        (callback, context.expose_provenance());
    // The facade belongs to this library, so it fails only when this has set it already.
    _ = log::set_logger(&HOST);
    log::set_max_level(if callback.is_some() { LevelFilter::Debug } else { LevelFilter::Off });
}

impl Log for Host {
    /// Other crates' records can quote a request, and so a secret.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("okami")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let level = c_string(&record.level().as_str().to_lowercase());
            let message = c_string(&record.args().to_string());
            let host = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if let (Some(callback), context) = *host {
                let context = std::ptr::with_exposed_provenance_mut(context);
                callback(level.as_ptr(), message.as_ptr(), context);
            }
        }
    }

    fn flush(&self) {}
}
