//! Running one check, with a timeout.

use std::fmt::Display;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::finding::{Finding, Health};
use crate::interruptible;

/// How long a check may wait for a keeper or a shell.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);
/// A check that is stuck where no wait can be ended, as in a start, is given up after this.
const LIMIT: Duration = Duration::from_secs(20);

/// A check under way on a thread of its own, so that all of them take as long as the slowest.
pub(super) struct Check {
    findings: mpsc::Receiver<Vec<Finding>>,
    until: Instant,
    /// What to say if they never come.
    silence: Finding,
}

impl Check {
    /// `if_stuck` is how its subject stands if it does not finish.
    pub(super) fn start(
        subject: impl Display,
        if_stuck: Health,
        look: impl FnOnce() -> Vec<Finding> + Send + 'static,
    ) -> Check {
        let ((found, findings), started) = (mpsc::channel(), Instant::now());
        let spawned = thread::Builder::new().name("okami-doctor".into()).spawn(move || {
            let _ = found.send(interruptible(move || started.elapsed() > TIMEOUT, look));
        });
        let silence = match spawned {
            Ok(_) => if_stuck
                .of(subject, format_args!("no answer in {} s", LIMIT.as_secs()))
                .with_remedy("see whether its program, or a file system that it uses, hangs"),
            Err(error) => if_stuck
                .of(subject, format_args!("cannot start a thread: {error}"))
                .with_remedy("end some processes, or raise `ulimit -u`"),
        };
        Check { findings, until: started + LIMIT, silence }
    }

    pub(super) fn finish(self) -> Vec<Finding> {
        let left = self.until.saturating_duration_since(Instant::now());
        self.findings.recv_timeout(left).unwrap_or_else(|_| vec![self.silence])
    }
}
