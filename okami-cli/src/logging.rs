//! The library's diagnostics on stderr, when `OKAMI_LOG` asks for them.

use log::{LevelFilter, Log, Metadata, Record};

use crate::output;

struct Stderr;

/// The variable is a level, such as `warn`. Any other value, such as `1`, is `debug`.
pub(crate) fn init() {
    let value = std::env::var("OKAMI_LOG").unwrap_or_default();
    if !matches!(value.trim(), "" | "0") && log::set_logger(&Stderr).is_ok() {
        log::set_max_level(value.trim().parse().unwrap_or(LevelFilter::Debug));
    }
}

impl Log for Stderr {
    /// Other crates' records can quote a request, and so a secret.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("okami")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            output::note(&format!("{}: {}", record.level().as_str().to_lowercase(), record.args()));
        }
    }

    fn flush(&self) {}
}
