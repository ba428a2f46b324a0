//! The one place that decides whether an actor may do a thing to a process.

use super::Workspace;
use crate::keeper::Link;
use crate::model::{Actor, ProcessId};
use crate::store::LoadError;
use crate::{Error, ErrorCode, Result};

/// What a request would do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    Write,
    Signal,
    Kill,
}

impl Workspace {
    /// The only way to a process's record or keeper.
    pub(super) fn admit(&self, id: &ProcessId, intent: Intent) -> Result<Link> {
        let stored = self.store.load(id).map_err(|error| error.about(id))?;
        let owner = &stored.record.owner;
        let verb = match intent {
            Intent::Read => None,
            Intent::Write => Some("write to"),
            Intent::Signal => Some("signal"),
            Intent::Kill => Some("kill"),
        };
        if let Some(verb) = verb
            && !self.may_change(owner)
        {
            let (actor, owner) = (self.actor.name(), owner.name());
            let message = format!(
                "{actor:?} cannot {verb} process {id}, which {owner:?} started; ask its owner or the person"
            );
            return Err(Error::new(ErrorCode::NotOwner, message));
        }
        Ok(Link::new(&self.store, stored))
    }

    /// With a damaged record the owner is unknown, so only the human may ask its keeper to kill.
    pub(super) fn admits_blind_kill(&self, id: &ProcessId) -> bool {
        self.actor == Actor::Human && matches!(self.store.load(id), Err(LoadError::Damaged(_)))
    }

    pub(super) fn may_change(&self, owner: &Actor) -> bool {
        self.actor == Actor::Human || self.actor == *owner
    }
}
