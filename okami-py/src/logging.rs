//! The library's diagnostics, kept until Python takes them.
//!
//! They come on any thread and under any of the core's locks, where taking the GIL could deadlock.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};
use pyo3::prelude::*;

/// Past this many, the oldest go.
const MOST_RECORDS: usize = 1000;

struct Records(Mutex<VecDeque<(u8, String)>>);

static RECORDS: Records = Records(Mutex::new(VecDeque::new()));

pub(crate) fn init() {
    if log::set_logger(&RECORDS).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

/// The level of each record since the last call, as `logging` numbers them, and its message.
#[pyfunction]
pub(crate) fn take_logs() -> Vec<(u8, String)> {
    // In the child of a fork, the thread that held the lock may be gone.
    RECORDS.0.try_lock().map_or_else(|_| Vec::new(), |mut records| records.drain(..).collect())
}

impl Log for Records {
    /// Other crates' records can quote a request, and so a secret.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("okami")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let level = match record.level() {
            Level::Error => 40,
            Level::Warn => 30,
            Level::Info => 20,
            Level::Debug | Level::Trace => 10,
        };
        let message = record.args().to_string();
        let mut records = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if records.len() == MOST_RECORDS {
            records.pop_front();
        }
        records.push_back((level, message));
    }

    fn flush(&self) {}
}
