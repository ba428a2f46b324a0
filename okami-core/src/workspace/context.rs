//! Where a request is made, by whom, and under which policy and secrets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::secrets::Secrets;
use crate::client::Pool;
use crate::keeper::HostLease;
use crate::model::Actor;
use crate::policy::{Pins, SandboxPolicy};
use crate::redact::{Redactor, assigned_in, held_by};
use crate::settings::Settings;
use crate::store::{Folder, Store};
use crate::{Error, ErrorCode, Result, os};

/// The state behind a [`Workspace`](crate::Workspace) and the handles made from it.
#[derive(Debug, Clone)]
pub(crate) struct Context {
    pub store: Store,
    pub actor: Actor,
    pub keeper: Option<PathBuf>,
    /// Each keeps an ephemeral process alive. Every context that came from one `open` shares them.
    pub leases: Option<Arc<Mutex<Vec<HostLease>>>>,
    pub connections: Pool,
    pub pins: Pins,
    /// In the doctor's trial, these stand in for the files.
    pub settings: Option<Arc<Settings>>,
    pub secrets: Secrets,
    /// The record of the confined job that this process is in, if that is one of this workspace's.
    pub enclosing: Option<Folder>,
}

/// The record of the job in `store` that confines this process, and whose job that is.
fn enclosing_job(store: &Store) -> Option<(Folder, Actor)> {
    let (keeper, actor) = os::own_enclosure()?.keeper?;
    let running = store.index().and_then(|mut index| index.running()).ok()?;
    let mut all = running.iter().filter_map(|id| store.load(id).ok());
    all.find(|one| one.kept && one.record.keeper.pid == keeper)
        .map(|job| (job.folder, actor.into()))
}

impl Context {
    pub(crate) fn open(folder: &Path) -> Result<Context> {
        let missing = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorCode::NotFound,
                format!("cannot open the workspace {folder:?}: {cause}; name a folder that exists"),
            )
        };
        let root = folder.canonicalize().map_err(|error| missing(&error))?;
        if !root.is_dir() {
            return Err(missing(&"it is a file"));
        }
        let store =
            Store::open(&root).map_err(|error| Error::io(format_args!("open {root:?}"), error))?;
        let (enclosing, actor) = enclosing_job(&store).unzip();
        Ok(Context {
            store,
            actor: actor.unwrap_or(Actor::Human),
            enclosing,
            keeper: None,
            leases: Some(Arc::default()),
            connections: Pool::default(),
            pins: Pins::default(),
            settings: None,
            secrets: Default::default(),
        })
    }

    pub(crate) fn agent(&self, name: &str) -> Result<Context> {
        Ok(Context { actor: self.actor.become_agent(name)?, ..self.clone() })
    }

    /// Where the workspace is now.
    pub(crate) fn root(&self) -> &Path {
        self.store.workspace()
    }

    pub(crate) fn end_ephemeral(&self) {
        self.leases.iter().for_each(|leases| leases.lock().clear());
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        self.settings.as_deref().cloned().map_or_else(|| self.store.settings(false), Ok)
    }

    /// The same for a call that goes by them. What they have tightened holds from now on.
    pub(crate) fn enforced_settings(&self) -> Result<Settings> {
        let remember = self.enclosing.is_none();
        self.settings.as_deref().cloned().map_or_else(|| self.store.settings(remember), Ok)
    }

    pub(crate) fn policy(&self) -> Result<SandboxPolicy> {
        Ok(self.pins.over(&self.enforced_settings()?.sandbox))
    }

    pub(crate) fn redactor(&self) -> Redactor {
        self.secrets.redactor(self.root(), self.root())
    }

    /// The same with those that `cmd` assigns, or that it is given in `env`.
    pub(crate) fn redactor_for(&self, cmd: &str, env: &[(String, String)]) -> Redactor {
        let (mut redactor, given) =
            (self.redactor(), env.iter().map(|(name, value)| (name, value)));
        redactor.learn([held_by(given), assigned_in(cmd)].concat());
        redactor
    }

    /// The same with the secrets that a command in the folder of `file` would have hidden.
    pub(crate) fn redactor_near(&self, file: &Path) -> Redactor {
        self.secrets.redactor(self.root(), file.parent().unwrap_or(file))
    }

    /// Runs `act`, whose error may repeat what the caller gave.
    pub(crate) fn redacting<T>(&self, act: impl FnOnce() -> Result<T>) -> Result<T> {
        act().map_err(|error| self.redact_error(error))
    }

    pub(crate) fn redact_error(&self, error: Error) -> Error {
        match error.code() {
            // These repeat nothing, and an interruption must be quick.
            ErrorCode::Interrupted | ErrorCode::Busy | ErrorCode::HumanTyping => error,
            ErrorCode::PolicyDenied if let Ok(settings) = self.settings() => {
                self.redactor().error(settings.explain(error))
            }
            _ => self.redactor().error(error),
        }
    }
}
