//! A scratch workspace, and the job that proves that jobs work in it.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::check::TIMEOUT;
use crate::model::ProcessId;
use crate::policy::{Pins, SandboxPolicy};
use crate::settings::Settings;
use crate::store::Store;
use crate::workspace::context::Context;
use crate::workspace::excerpt::{Poll, poll};
use crate::workspace::process::kill;
use crate::workspace::start::{Start, start};
use crate::workspace::text::clip;
use crate::workspace::wait::{Wait, wait};
use crate::{Error, ErrorCode, Result};

/// Any shell takes this. Its output is not its own text, which an echo could pass for.
pub(super) const COMMAND: &str = "sh -c 'echo $((6 * 7)); exit 7'";

/// In the scratch folder: where the stores go, and a workspace for any trial.
const STATE: &str = ".state";
const SHARED: &str = ".shared";

/// Whether this is what [`COMMAND`] gives. A person's hooks may print around it.
pub(super) fn is_its_result(exit_code: Option<i32>, output: &str) -> bool {
    exit_code == Some(7) && output.lines().any(|line| line.trim() == "42")
}

/// A private folder outside the workspace. Dropping it ends what still runs there, and removes it.
pub(super) struct Scratch {
    folder: PathBuf,
    /// It has the caller's keeper, actor and inherited policy, and leases of its own.
    template: Context,
}

/// Where one trial runs.
pub(super) struct Trial(Arc<Context>);

impl Scratch {
    pub(super) fn new(caller: &Context) -> Result<Scratch> {
        let name = format!("okami-doctor-{}", ProcessId::random()?);
        let make = || {
            let folder = crate::os::temporary_folder().canonicalize()?.join(name);
            DirBuilder::new().mode(0o700).create(&folder)?;
            fs::create_dir(folder.join(SHARED)).map(|()| folder)
        };
        let folder = make().map_err(|error| {
            Error::io(
                format_args!("make a scratch folder in {:?}", crate::os::temporary_folder()),
                error,
            )
        })?;
        let store = Store::open_in(&folder.join(SHARED), folder.join(STATE));
        let template = Context {
            store: store.map_err(|error| Error::io("open the scratch folder", error))?,
            enclosing: None,
            leases: Some(Arc::default()),
            pins: Pins { pinned: None, inherited: caller.pins.inherited.clone() },
            // No file above the scratch folder has a say.
            settings: Some(Arc::new(Settings::usual())),
            ..caller.clone()
        };
        Ok(Scratch { folder, template })
    }

    pub(super) fn trial(&self, name: &str) -> Trial {
        let root = self.folder.join(name);
        // Trials do without a folder of their own, if need be.
        let store =
            fs::create_dir(&root).and_then(|()| Store::open_in(&root, self.folder.join(STATE)));
        let store = store.unwrap_or_else(|_| self.template.store.clone());
        Trial(Arc::new(Context { store, ..self.template.clone() }))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.template.end_ephemeral();
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Trial {
    pub(super) fn context(&self) -> &Arc<Context> {
        &self.0
    }

    pub(super) fn under(mut self, policy: SandboxPolicy) -> Trial {
        Arc::make_mut(&mut self.0).pins.pinned = Some(policy);
        self
    }

    /// Runs [`COMMAND`] as a job, and reads its end back from the disk.
    pub(super) fn try_job(&self) -> Result<()> {
        let job = start(&self.0, Start::new(COMMAND).ephemeral(true))?;
        let waited = wait(&self.0, &job, Wait::new().timeout(TIMEOUT)).wait();
        self.clear();
        let failed = |cause: String| Error::io("run a test job", cause);
        match waited.and_then(|_| poll(&self.0, &job, Poll::new()).wait()) {
            Ok(ran) if is_its_result(ran.process.state.exit_code(), &ran.output) => Ok(()),
            Ok(ran) => Err(failed(format!(
                "it is {}, after {:?}",
                ran.process.state,
                last_line(&ran.output)
            ))),
            Err(error) if error.code() == ErrorCode::Interrupted => {
                Err(failed(format!("it did not end in {} s", TIMEOUT.as_secs())))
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
                    let polled = poll(&self.0, &id, Poll::new()).wait();
                    // As the person, since an agent may not close a terminal that is busy.
                    let person = Context { actor: crate::Actor::Human, ..Context::clone(&self.0) };
                    let _ = kill(&person, &id, Duration::ZERO).wait();
                    polled.map(|polled| last_line(&polled.output).to_owned()).unwrap_or_default()
                });
                said.collect()
            },
        )
    }
}

fn last_line(output: &str) -> &str {
    clip(output.trim_end().lines().last().unwrap_or_default(), 120).0
}
