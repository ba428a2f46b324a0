//! The library's diagnostics, for `NODE_DEBUG=okami`.

use std::io::Write;

use log::{LevelFilter, Log, Metadata, Record};
use napi::bindgen_prelude::FunctionCallContext;

struct Stderr;

/// Writes diagnostics to stderr from now on, as Node's own modules do.
pub(crate) fn log_to_stderr(_: FunctionCallContext) -> napi::Result<()> {
    if log::set_logger(&Stderr).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
    Ok(())
}

impl Log for Stderr {
    /// Other crates' records can quote a request, and so a secret.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("okami")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let line = format!("OKAMI {}: {}\n", std::process::id(), record.args());
            _ = std::io::stderr().write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}
