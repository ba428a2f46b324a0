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
    store: Store,
}

impl Home {
    pub(super) fn new(record: Record, store: Store) -> Home {
        Home { record, store }
    }

    pub(super) fn name(&self) -> &str {
        self.record.name.as_deref().unwrap_or_default()
    }

    pub(super) fn folder(&self) -> Folder {
        self.store.folder(&self.record.id)
    }

    pub(super) fn workspace(&self) -> PathBuf {
        self.store.workspace().to_owned()
    }

    pub(super) fn store(&self) -> &Store {
        &self.store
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
