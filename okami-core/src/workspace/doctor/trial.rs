//! A scratch workspace, and the job that proves that jobs work in it.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::PATIENCE;
use crate::model::ProcessId;
use crate::policy::{Pins, SandboxPolicy};
use crate::settings::Settings;
use crate::store::Store;
use crate::workspace::{Poll, Process, Start, Wait, Workspace};
use crate::{Error, ErrorCode, Result};

/// Any shell takes this. Its output is not its own text, which an echo could pass for.
pub(super) const COMMAND: &str = "sh -c 'echo $((6 * 7)); exit 7'";

/// Whether this is what [`COMMAND`] gives. A person's hooks may print around it.
pub(super) fn is_its_result(exit_code: Option<i32>, output: &str) -> bool {
    exit_code == Some(7) && output.lines().any(|line| line.trim() == "42")
}

/// A private folder outside the workspace. Dropping it ends what still runs there, and removes it.
pub(super) struct Scratch {
    folder: PathBuf,
    /// It has the caller's keeper, actor and inherited policy, and ties of its own.
    pattern: Workspace,
}

/// Where one trial runs.
pub(super) struct Place(Workspace);

impl Scratch {
    pub(super) fn new(caller: &Workspace) -> Result<Scratch> {
        let name = format!("okami-doctor-{}", ProcessId::random()?);
        let make = || {
            let folder = std::env::temp_dir().canonicalize()?.join(name);
            DirBuilder::new().mode(0o700).create(&folder).map(|()| folder)
        };
        let folder = make().map_err(|error| {
            Error::io(format_args!("make a scratch folder in {:?}", std::env::temp_dir()), error)
        })?;
        let pattern = Workspace {
            ties: Some(Arc::default()),
            pins: Pins { pinned: None, inherited: caller.pins.inherited.clone() },
            // No file above the scratch folder has a say.
            settings: Some(Arc::new(Settings::usual())),
            ..caller.clone()
        };
        Ok(Scratch { folder, pattern })
    }

    pub(super) fn place(&self, name: &str) -> Place {
        let root = self.folder.join(name);
        // If this fails, so does the trial, with the cause.
        let _ = fs::create_dir(&root);
        Place(Workspace { store: Store::of(&root), root, ..self.pattern.clone() })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.pattern.end_ephemeral();
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Place {
    pub(super) fn workspace(&self) -> &Workspace {
        &self.0
    }

    pub(super) fn under(mut self, policy: SandboxPolicy) -> Place {
        self.0.pins.pinned = Some(policy);
        self
    }

    /// Runs [`COMMAND`] as a job, and reads its end back from the disk.
    pub(super) fn try_job(&self) -> Result<()> {
        let job = self.0.start(Start::new(COMMAND).ephemeral(true))?;
        let waited = job.wait(Wait::new().timeout(PATIENCE));
        self.clear();
        let failed = |cause: String| Error::io("run a test job", cause);
        match waited.and_then(|_| job.poll(Poll::new())) {
            Ok(ran) if is_its_result(ran.process.state.exit_code(), &ran.output) => Ok(()),
            Ok(ran) => Err(failed(format!(
                "it is {}, after {:?}",
                ran.process.state,
                last_line(&ran.output)
            ))),
            Err(error) if error.code() == ErrorCode::Interrupted => {
                Err(failed(format!("it did not end in {} s", PATIENCE.as_secs())))
            }
            Err(error) => Err(error),
        }
    }

    /// Ends what runs here, and returns the last line that it printed.
    pub(super) fn clear(&self) -> String {
        // A scope of its own, since the check's time may be up.
        crate::interruptible(
            || false,
            || {
                let ids = self.0.store.ids().unwrap_or_default();
                let said = ids.into_iter().map(|id| {
                    let process = Process::new(&self.0, id);
                    let polled = process.poll(Poll::new());
                    // As the person, since an agent may not close a terminal that is busy.
                    let person = Workspace { actor: crate::Actor::Human, ..self.0.clone() };
                    let _ = Process::new(&person, process.id().clone()).kill(Duration::ZERO);
                    polled.map(|polled| last_line(&polled.output).to_owned()).unwrap_or_default()
                });
                said.collect()
            },
        )
    }
}

fn last_line(output: &str) -> &str {
    crate::workspace::clip(output.trim_end().lines().last().unwrap_or_default(), 120).0
}
