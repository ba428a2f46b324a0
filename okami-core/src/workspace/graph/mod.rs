//! Reading and changing the workspace's graph.

mod edit;
mod ledgers;
pub(crate) mod nodes;
pub(super) mod prompts;
pub(crate) mod schedules;
pub(super) mod variables;
