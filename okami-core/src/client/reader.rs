//! An agent that goes on reading a terminal, and may lose its way to it meanwhile.

use crate::Result;
use crate::graph::Access;
use crate::model::Actor;
use crate::store::Store;

#[derive(Debug, Clone)]
pub(crate) struct Reader {
    pub store: Store,
    pub agent: Actor,
    pub terminal: String,
    pub owner: Actor,
}

impl Reader {
    pub(super) fn check(&self) -> Result<()> {
        self.store.admit(&self.agent, &self.terminal, &self.owner, Access::Read)
    }
}
