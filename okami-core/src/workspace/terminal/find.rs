//! Finding terminals by name, among all the records.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Terminal, TerminalInfo};
use crate::graph::Access;
use crate::model::{Actor, Kind, ProcessId};
use crate::store::Stored;
use crate::workspace::gate::Intent;
use crate::workspace::{Workspace, clip};
use crate::{Error, ErrorCode, Result};

/// The shell that each name last led to. While that runs no other can have the name, so a command
/// costs the same however many records there are.
pub(in crate::workspace) type Found = Arc<Mutex<HashMap<String, ProcessId>>>;

impl Workspace {
    /// The newest record of each terminal, by name.
    pub(in crate::workspace) fn newest_terminals(&self) -> Result<Vec<Stored>> {
        let records = self.store.readable().map_err(|error| self.store_error(error))?;
        let mut all: Vec<Stored> =
            records.filter(|one| one.record.kind == Kind::Terminal).collect();
        all.sort_by_key(|one| {
            (
                one.record.name.clone(),
                one.status.state.has_ended(),
                std::cmp::Reverse(one.record.started_at),
            )
        });
        all.dedup_by_key(|one| one.record.name.clone());
        Ok(all)
    }

    pub(in crate::workspace) fn newest_terminal(&self, name: &str) -> Result<Option<Stored>> {
        let has_name = |one: &Stored| {
            one.record.kind == Kind::Terminal && one.record.name.as_deref() == Some(name)
        };
        let last = self.found.lock().get(name).cloned();
        let last = last.and_then(|id| self.store.load(&id).ok());
        if let Some(open) = last.filter(|one| has_name(one) && !one.status.state.has_ended()) {
            return Ok(Some(open));
        }
        let all = self.newest_terminals()?;
        let entry = |one: &Stored| Some((one.record.name.clone()?, one.record.id.clone()));
        *self.found.lock() = all.iter().filter_map(entry).collect();
        Ok(all.into_iter().find(has_name))
    }

    /// Finds a terminal, open or closed, by its name or its shell's id.
    ///
    /// # Errors
    ///
    /// `not_found` if there is none, and `unreachable`. Every method asks the graph again, and
    /// one that would change the terminal can also fail with `read_only`.
    pub fn terminal(&self, reference: &str) -> Result<Terminal> {
        let by_id = || {
            self.store
                .load(self.process(reference).ok()?.id())
                .ok()
                .filter(|stored| stored.record.kind == Kind::Terminal)
        };
        let found = self.newest_terminal(reference)?.or_else(by_id);
        match &found {
            Some(stored) => self.check_reach(&stored.record, Intent::Read).map(drop)?,
            None => {
                if let Some(owner) =
                    self.store.graph().ok().as_ref().and_then(|graph| graph.get(reference)?.owner())
                {
                    self.store.admit(&self.actor, reference, owner, Access::Read)?;
                }
            }
        }
        let stored = found.ok_or_else(|| {
            let reference = self.redactor().redact(reference);
            let (name, root) = (clip(&reference, 80).0, self.root.display());
            Error::new(
                ErrorCode::NotFound,
                format!("there is no terminal {name:?} in {root}; open it first"),
            )
        })?;
        Ok(Terminal::new(self, stored))
    }

    /// Every terminal that this actor reaches, open or closed, by name.
    ///
    /// # Errors
    ///
    /// `io` if the records cannot be read, or for an agent the graph.
    pub fn terminals(&self) -> Result<Vec<TerminalInfo>> {
        if self.actor != Actor::Human {
            self.store.graph()?;
        }
        // One that was cleaned away meanwhile is no longer a terminal.
        let is_absent =
            |error: &Error| matches!(error.code(), ErrorCode::NotFound | ErrorCode::Unreachable);
        let all = self.newest_terminals()?.into_iter().map(|one| Terminal::new(self, one).info());
        all.filter(|info| !info.as_ref().is_err_and(is_absent)).collect()
    }
}
