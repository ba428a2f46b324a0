//! Where a keeper's job belongs, and what the workspace's graph says of it.

use std::path::PathBuf;

use crate::Result;
use crate::graph::Access;
use crate::model::Actor;
use crate::policy::{Pins, SandboxPolicy};
use crate::settings::Settings;
use crate::store::{Folder, Record, Store};

#[derive(Debug)]
pub(super) struct Home {
    pub record: Record,
    first_workspace: PathBuf,
}

impl Home {
    pub(super) fn new(record: Record, workspace: PathBuf) -> Home {
        Home { record, first_workspace: workspace }
    }

    pub(super) fn name(&self) -> &str {
        self.record.name.as_deref().unwrap_or_default()
    }

    /// A keeper runs inside its folder, and so moves with it.
    pub(super) fn folder(&self) -> Folder {
        Folder::at(".".into())
    }

    pub(super) fn workspace(&self) -> PathBuf {
        let has_moved = !Store::of(&self.first_workspace).folder(&self.record.id).has_record();
        let moved_to = has_moved.then(|| std::fs::canonicalize("../../..").ok()).flatten();
        moved_to.unwrap_or_else(|| self.first_workspace.clone())
    }

    pub(super) fn store(&self) -> Store {
        Store::of(&self.workspace())
    }

    /// The policy that holds now for a caller with these `pins`, unless it lets no command in here.
    pub(super) fn policy(&self, actor: &Actor, pins: &Pins) -> Result<SandboxPolicy> {
        let policy = pins.over(&Settings::load(&self.workspace())?.sandbox);
        policy.check_may_use(actor, self.name(), self.record.backend)?;
        Ok(policy)
    }

    /// Refuses a command that has lost its way to this terminal since it was admitted.
    pub(super) fn check_reach(&self, actor: &Actor) -> Result<()> {
        self.store().admit(actor, self.name(), &self.record.owner, Access::Change)
    }
}
