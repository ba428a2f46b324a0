//! What redaction takes off a job's log throughput.
//!
//! Redaction cannot be turned off, so there is no job without it to time. But it runs on the thread
//! that writes the log: without it, a job would be faster by at most the time that it takes alone.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use okami_core::{Start, Wait, Workspace};

use crate::measure::cpu_time;
use crate::screen::plain_stream;

const ROUNDS: usize = 5;
const BYTES: usize = 32 << 20;
/// A keeper reads this much of a pipe at once, and a terminal gives less.
const CHANNELS: [(&str, bool, usize); 2] =
    [("pipes", false, 64 << 10), ("terminal", true, 4 << 10)];

pub(crate) fn run() -> Result<(), Box<dyn Error>> {
    let text = plain_stream(BYTES).replace('\r', "");
    println!("\nA job's log on plain output, in MB/s; best of {ROUNDS}");
    println!("{:<10}{:>8}{:>8}{:>11}{:>8}", "", "values", "job", "redaction", "share");
    for values in [0, 10, 200] {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("plain"), &text)?;
        let workspace = Workspace::open(folder.path())?;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..values {
            workspace
                .register_secret(&(0..32).map(|_| random.alphanumeric()).collect::<String>())?;
        }
        let redactor = workspace.redactor();
        for (name, interactive, chunk) in CHANNELS {
            let (mut job, mut alone) = (Duration::MAX, Duration::MAX);
            for _ in 0..ROUNDS {
                job = job.min(time_job(&workspace, interactive)?);
                alone = alone.min(cpu_time(|| {
                    for start in (0..text.len()).step_by(chunk) {
                        black_box(redactor.redact(&text[start..text.len().min(start + chunk)]));
                    }
                }));
            }
            let speed = |time: Duration| text.len() as f64 / 1e6 / time.as_secs_f64();
            let share = 100.0 * alone.as_secs_f64() / job.as_secs_f64();
            println!("{name:<10}{values:>8}{:>8.0}{:>11.0}{share:>7.0}%", speed(job), speed(alone));
        }
    }
    Ok(())
}

/// From when the job runs until its end is recorded.
fn time_job(workspace: &Workspace, interactive: bool) -> Result<Duration, Box<dyn Error>> {
    let job = workspace.start(Start::new("cat plain").interactive(interactive))?;
    let started = Instant::now();
    let waited = job.wait(Wait::new().ends_on_input(false))?;
    let time = started.elapsed();
    workspace.clean(okami_core::Clean::finished().ttl(Duration::ZERO))?;
    match waited.polled.process.state.exit_code() {
        Some(0) => Ok(time),
        other => Err(format!("cat gave {other:?}").into()),
    }
}
