//! The facts about a job that change while it lives.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{KilledBy, State};
use crate::os::Identity;

/// What a session knows of its job, and its keeper stores.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Status {
    #[serde(flatten)]
    pub state: State,
    /// The child, which leads the job's session and process group.
    pub leader: Identity,
    pub ended_at: Option<Timestamp>,
    pub survivors: usize,
    pub killed_by: Option<KilledBy>,
}

impl Status {
    pub(crate) fn running(leader: Identity) -> Status {
        Status { state: State::Running, leader, ended_at: None, survivors: 0, killed_by: None }
    }

    /// Whether the child and all its descendants have gone, so that no more output can come.
    pub(crate) fn is_over(&self) -> bool {
        self.state.has_ended() && self.survivors == 0
    }
}
