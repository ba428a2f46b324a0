//! Reading and changing the workspace's graph.

pub(crate) mod canvas;
mod edit;
mod ledgers;
pub(crate) mod nodes;
pub(crate) mod permissions;
pub(super) mod prompts;
pub(crate) mod schedules;
pub(super) mod variables;
