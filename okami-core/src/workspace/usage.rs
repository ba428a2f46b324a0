//! What a job costs the machine.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::gate::{Intent, admit};
use crate::model::ProcessId;
use crate::{Result, os};

/// What a process and all its descendants use, without its keeper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// User and system time so far, that of descendants which have ended included.
    pub cpu_time: Duration,
    /// The sum of their resident sets, so a page that two of them share counts twice.
    pub resident_bytes: u64,
}

pub(crate) fn usage(context: &Context, id: &ProcessId) -> Result<Option<Usage>> {
    let stored = admit(context, id, Intent::Read)?.stored;
    if stored.status.state.has_ended() || stored.record.container.is_some() {
        return Ok(None);
    }
    let used = os::usage::below(&stored.record.keeper, &stored.status.leader);
    Ok(used.map(|(cpu_time, resident_bytes)| Usage { cpu_time, resident_bytes }))
}
