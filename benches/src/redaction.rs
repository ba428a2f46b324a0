//! The speed of redaction alone, as the number of known values grows.

use std::hint::black_box;
use std::time::Duration;

use crate::measure::cpu_time;
use crate::scratch::Scratch;
use crate::screen::plain_stream;
use crate::{Result, report};

const ROUNDS: usize = 5;
const BYTES: usize = 32 << 20;
/// A keeper reads this much of a pipe at once.
const CHUNK: usize = 256 << 10;

pub(crate) fn run() -> Result {
    let text = plain_stream(BYTES).replace('\r', "");
    let mut speeds = Vec::new();
    for values in [0, 10, 200] {
        let (scratch, mut random) = (Scratch::new()?, fastrand::Rng::with_seed(1));
        for _ in 0..values {
            let value: String = (0..32).map(|_| random.alphanumeric()).collect();
            scratch.workspace.register_secret(&value)?;
        }
        let redactor = scratch.workspace.redactor();
        let redact = || {
            for start in (0..text.len()).step_by(CHUNK) {
                black_box(redactor.redact(&text[start..text.len().min(start + CHUNK)]));
            }
        };
        let best = (0..ROUNDS).map(|_| cpu_time(redact)).min().unwrap_or(Duration::MAX);
        speeds.push(text.len() as f64 / 1e6 / best.as_secs_f64());
    }
    report::table("Redaction alone, in MB/s", ["", "no registered values", "10", "200"]);
    report::row("plain text", &speeds, &[]);
    Ok(())
}
