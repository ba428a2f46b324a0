//! Where a keeper's job belongs, and what the workspace's graph says of it.

use std::path::PathBuf;

use crate::Result;
use crate::graph::Access;
use crate::isolation::Isolation;
use crate::model::Actor;
use crate::policy::{Pins, PolicyContext, SandboxPolicy};
use crate::protocol::SpawnRequest;
use crate::store::{Folder, Record, Store};

#[derive(Debug)]
pub(super) struct Home {
    pub record: Record,
    /// Whom an `okami` inside the job acts as.
    pub actor: Actor,
    pub isolation: Option<Isolation>,
    /// The policy that its host had pinned. No schedule gets a looser one.
    pub pinned: Option<SandboxPolicy>,
    store: Store,
}

impl Home {
    pub(super) fn new(record: Record, store: Store, request: &SpawnRequest) -> Home {
        let (actor, pinned) = (request.actor.clone(), request.pinned.clone());
        Home { record, actor, isolation: request.job.isolation.clone(), pinned, store }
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

    /// What holds now for a command that `actor` sent with these `pins` and had `judged`. It refuses
    /// one that has lost its way to this terminal since. A caller who is not `trusted` loosens nothing.
    pub(super) fn recheck(
        &self,
        actor: &Actor,
        pins: &Pins,
        judged: &PolicyContext,
        trusted: bool,
    ) -> Result<PolicyContext> {
        self.store.admit(actor, self.name(), &self.record.owner, Access::Change)?;
        let files = self.store.settings(true)?.sandbox;
        let mut context = PolicyContext { policy: pins.over(&files), ..judged.clone() };
        if !trusted {
            context.policy = context.policy.strictest(&files);
            (context.approved_in, context.workspace) = (None, self.workspace().into());
        }
        if context.approved_in.is_none() {
            self.record.check_use(&context.policy, actor)?;
        }
        Ok(PolicyContext { is_guarded: self.record.is_guarded(&context.policy, actor), ..context })
    }
}
