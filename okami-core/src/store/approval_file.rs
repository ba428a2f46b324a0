//! The file of one approval, which lies where no confined job can write.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files;
use super::layout::{Layout, ids_in};
use crate::model::{Approval, Decision, Event, EventCursor, EventKind, ProcessId};
use crate::os::log_failure;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ApprovalFile {
    pub id: ProcessId,
    pub approval: Approval,
    /// A hash of the call as it was made, secrets and all.
    pub call: String,
    /// With its time, and the key of its event.
    pub decision: Option<(Decision, Timestamp, u64)>,
    pub is_used: bool,
}

pub(super) fn folder(layout: &Layout) -> PathBuf {
    layout.root().join("approvals")
}

impl ApprovalFile {
    /// One that is damaged approves of nothing.
    pub(super) fn read(layout: &Layout, id: &ProcessId) -> io::Result<Option<ApprovalFile>> {
        let bytes = files::read_or_empty(&folder(layout).join(&**id))?;
        let parsed = (!bytes.is_empty()).then(|| serde_json::from_slice(&bytes));
        Ok(parsed.and_then(|parsed| log_failure("read an approval", parsed)))
    }

    pub(super) fn all(layout: &Layout) -> io::Result<Vec<ApprovalFile>> {
        let ids = ids_in(&folder(layout))?.unwrap_or_default();
        ids.iter().filter_map(|id| ApprovalFile::read(layout, id).transpose()).collect()
    }

    pub(super) fn write(&self, layout: &Layout) -> io::Result<()> {
        files::ensure_folder(&folder(layout))?;
        files::replace_durably(&folder(layout).join(&*self.id), &serde_json::to_vec(self)?)
    }

    pub(super) fn is_current(&self) -> bool {
        !self.is_used && Timestamp::now() < self.approval.expires_at
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.decision.is_none() && self.is_current()
    }

    /// What its agent is told, once there is a decision.
    pub(super) fn event(&self) -> Option<Event> {
        let ((outcome, at, key), id) = (self.decision?, self.id.clone());
        let kind = EventKind::Approval { approval: id.to_string(), outcome };
        Some(Event { kind, id, name: None, at, cursor: EventCursor(key) })
    }
}
