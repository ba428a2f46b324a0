//! Finding out what is wrong with a machine or a workspace, and how to mend it.

mod backends;
mod machine;
mod records;
mod shells;
mod trial;

use std::fmt::Display;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::Workspace;
use crate::interruptible;
use crate::policy::Backend;
use trial::Scratch;

/// How long a check may wait for a keeper or a shell.
const PATIENCE: Duration = Duration::from_secs(10);
/// A check that is stuck where no wait can be ended, as in a start, is given up after this.
const LIMIT: Duration = Duration::from_secs(20);

/// One result of [`Workspace::diagnose`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What it is about: `kernel`, `keeper`, `settings`, `store`, `records`, `shell`, or the name
    /// of a shell or a backend. A subject can have several findings.
    pub subject: String,
    /// How it stands.
    pub health: Health,
    /// What was found.
    pub detail: String,
    /// How to mend it, or how to get what is missing.
    pub remedy: Option<String>,
}

/// How the subject of a [`Finding`] stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    /// It works.
    Ok,
    /// It is missing and nothing asks for it, or it could not be tried.
    Skipped,
    /// Okami works, but the person should know.
    Warning,
    /// Something that the workspace needs does not work.
    Broken,
}

impl Health {
    fn of(self, subject: impl Display, detail: impl Display) -> Finding {
        let (subject, detail) = (subject.to_string(), detail.to_string());
        Finding { subject, health: self, detail, remedy: None }
    }
}

impl Finding {
    fn mend(self, remedy: impl Display) -> Finding {
        Finding { remedy: Some(remedy.to_string()), ..self }
    }
}

impl Workspace {
    /// Checks the kernel, the keeper, the settings, the store, the shells and the backends.
    ///
    /// It really starts a job, and a terminal of each shell with the user's rc files, in a scratch
    /// folder that it then removes. It changes nothing in the workspace. It usually takes about a
    /// second, and never much over 40.
    pub fn diagnose(&self) -> Vec<Finding> {
        let scratch = Scratch::new(self);
        let check = |subject, look: fn(&Workspace) -> Vec<Finding>| {
            let workspace = self.clone();
            Check::start(subject, Health::Broken, move || look(&workspace))
        };
        let (settings, store, records) = (
            check("settings", machine::settings),
            check("store", machine::store),
            check("records", records::check),
        );
        let keeper = match scratch.as_ref().map(|scratch| scratch.place("keeper")) {
            Ok(place) => {
                Check::start("keeper", Health::Broken, move || vec![machine::keeper(&place)])
                    .finish()
            }
            Err(error) => {
                vec![
                    Health::Broken
                        .of("keeper", error)
                        .mend("set TMPDIR to a folder that you can write"),
                ]
            }
        };
        let settings = settings.finish();
        let works = |findings: &[Finding]| findings.iter().all(|one| one.health != Health::Broken);

        let mut trials = Vec::new();
        if let Some(scratch) = scratch.as_ref().ok().filter(|_| works(&keeper)) {
            // Settings that could not be read in time must not be read again here.
            let policy = works(&settings).then(|| self.policy().ok()).flatten().unwrap_or_default();
            trials.extend(shells::checks(scratch));
            trials.extend(
                [Backend::Masked, Backend::Docker]
                    .map(|one| backends::check(scratch, one, &policy)),
            );
        }
        let untried = trials.is_empty().then(|| {
            Health::Skipped.of("shell", "no shell or backend can be tried without a keeper")
        });
        let rest = [store, records].into_iter().chain(trials).flat_map(Check::finish);
        let all = [machine::kernel()].into_iter().chain(keeper).chain(settings).chain(rest);

        let redactor = self.redactor();
        let hide = |text: String| redactor.redact(&text).into_owned();
        let hidden = |one: Finding| Finding {
            detail: hide(one.detail),
            remedy: one.remedy.map(hide),
            ..one
        };
        all.chain(untried).map(hidden).collect()
    }
}

/// A check under way on a thread of its own, so that all of them take as long as the slowest.
struct Check {
    findings: mpsc::Receiver<Vec<Finding>>,
    until: Instant,
    /// What to say if they never come.
    silence: Finding,
}

impl Check {
    /// `if_stuck` is how its subject stands if it does not finish.
    fn start(
        subject: impl Display,
        if_stuck: Health,
        look: impl FnOnce() -> Vec<Finding> + Send + 'static,
    ) -> Check {
        let ((found, findings), started) = (mpsc::channel(), Instant::now());
        let spawned = thread::Builder::new().name("okami-doctor".into()).spawn(move || {
            let _ = found.send(interruptible(move || started.elapsed() > PATIENCE, look));
        });
        let silence = match spawned {
            Ok(_) => if_stuck
                .of(subject, format_args!("no answer in {} s", LIMIT.as_secs()))
                .mend("see whether its program, or a file system that it uses, hangs"),
            Err(error) => if_stuck
                .of(subject, format_args!("cannot start a thread: {error}"))
                .mend("end some processes, or raise `ulimit -u`"),
        };
        Check { findings, until: started + LIMIT, silence }
    }

    fn finish(self) -> Vec<Finding> {
        let left = self.until.saturating_duration_since(Instant::now());
        self.findings.recv_timeout(left).unwrap_or_else(|_| vec![self.silence])
    }
}
