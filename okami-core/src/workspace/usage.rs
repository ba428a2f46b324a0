//! What a job costs the machine.

use std::time::Duration;

use super::Process;
use super::gate::Intent;
use crate::{Result, os};

/// What a process and all its descendants use, without its keeper.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// User and system time so far, that of descendants which have ended included.
    pub cpu_time: Duration,
    /// The sum of their resident sets, so a page that two of them share counts twice.
    pub resident_bytes: u64,
}

impl Process {
    /// What it uses now, or `None` if that is not known: it has ended, is lost or is in a container.
    ///
    /// For a terminal, ask the process with its shell's id. The kernel answers, not the keeper, and
    /// calls share their work, so it is cheap to ask of many jobs. For that, a descendant may go
    /// uncounted in its first half second.
    pub fn usage(&self) -> Result<Option<Usage>> {
        let stored = self.link(Intent::Read)?.stored;
        if stored.status.state.has_ended() || stored.record.container.is_some() {
            return Ok(None);
        }
        let used = os::usage::below(&stored.record.keeper, &stored.status.leader);
        Ok(used.map(|(cpu_time, resident_bytes)| Usage { cpu_time, resident_bytes }))
    }
}
