//! Listing a workspace's processes.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::gate::{Intent, check_reach};
use super::info::ProcessInfo;
use super::text::MAX_CHARS;
use crate::client::Link;
use crate::model::{Phase, ProcessId, from_optional_name};
use crate::os::tree::ProcessTable;
use crate::store::{Index, LoadError, Stored};
use crate::{ErrorCode, Result};

/// How many lines of the catalog are read at once.
const BATCH: usize = 256;

/// Which processes [`Workspace::list`](crate::Workspace::list) returns: by default the first 20 in any state.
#[derive(Debug, Clone, Copy, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct List {
    /// Only those in this state: running, stopped, exited or lost.
    #[serde(deserialize_with = "from_optional_name")]
    state: Option<Phase>,
    /// The most to return; 20 by default.
    #[default(20)]
    limit: usize,
    /// The most text to return; 16000 by default.
    ///
    /// Their command lines share it, and each gets at least 200 characters.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    max_chars: usize,
    /// The most to return of those that have ended and left nothing running; no limit by default.
    ///
    /// With it, those that `run` or `exec` ran under no name are left out once they are over.
    #[schemars(skip)]
    finished: Option<usize>,
}

impl List {
    /// The first 20, in any state.
    pub fn new() -> List {
        List::default()
    }
}

/// The result of [`Workspace::list`](crate::Workspace::list).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Listing {
    /// Those that run or are stopped, then the rest; each group newest first.
    pub processes: Vec<ProcessInfo>,
    /// How many more there are, past the limit.
    pub omitted: usize,
    /// The records that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<Unreadable>,
}

/// A record that is damaged, or that a newer Okami wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unreadable {
    /// The process.
    pub id: ProcessId,
    /// What is wrong.
    pub message: String,
}

/// The records that a listing may show.
#[derive(Default)]
struct Candidates {
    records: Vec<Stored>,
    /// How many more there are, each older than enough of those.
    unread: usize,
    unreadable: Vec<Unreadable>,
}

impl Candidates {
    fn find(context: &Context, list: List) -> io::Result<Candidates> {
        let (mut found, mut index) = (Candidates::default(), context.store.index()?);
        let mut seen = index.unfinished()?;
        seen.retain(|id| context.store.folder(id).path().exists());
        for id in &seen {
            found.read(context, list, id)?;
        }
        if list.state.is_some_and(|state| state != Phase::Exited) {
            return Ok(found);
        }
        seen.extend(out_of_reach(context, &mut index)?);
        let wanted = list.limit.min(list.finished.unwrap_or(usize::MAX));
        let (enough, mut skipped) = (found.records.len().saturating_add(wanted), 0);
        while found.records.len() < enough {
            let ids = index.newest(skipped, BATCH)?;
            if ids.is_empty() {
                break;
            }
            skipped += ids.len();
            for (id, one_shot) in ids {
                let is_wanted =
                    found.records.len() < enough && !(one_shot && list.finished.is_some());
                if is_wanted && seen.insert(id.clone()) {
                    found.read(context, list, &id)?;
                }
            }
        }
        Ok(Candidates { unread: index.count().saturating_sub(seen.len()), ..found })
    }

    fn read(&mut self, context: &Context, list: List, id: &ProcessId) -> io::Result<()> {
        match context.store.try_load(id)? {
            Ok(stored) if list.state.is_some_and(|state| stored.status.state.phase() != state) => {}
            Ok(stored) if check_reach(context, &stored.record, Intent::Read).is_err() => {}
            Ok(stored) => self.records.push(stored),
            Err(LoadError::Gone) => {}
            Err(error) => {
                let message = error.about(id).to_string();
                self.unreadable.push(Unreadable { id: id.clone(), message });
            }
        }
        Ok(())
    }
}

/// The shells of the terminals that the actor may not read.
fn out_of_reach(context: &Context, index: &mut Index) -> io::Result<HashSet<ProcessId>> {
    if context.actor == crate::Actor::Human {
        return Ok(HashSet::new());
    }
    let mut terminals = index.terminals()?;
    terminals.retain(|shell| check_reach(context, &shell.record, Intent::Read).is_err());
    let names: Vec<String> = terminals.into_iter().filter_map(|shell| shell.record.name).collect();
    if names.is_empty() { Ok(HashSet::new()) } else { index.shells_of(&names) }
}

pub(crate) fn list(context: &Context, list: List) -> Result<Listing> {
    let failed = |error| context.store.error(error);
    let Candidates { records: mut all, unread, mut unreadable } =
        Candidates::find(context, list).map_err(failed)?;
    all.sort_by_key(|one| (one.status.state.has_ended(), Reverse(one.record.started_at)));
    let (total, table) = (all.len() + unread, ProcessTable::default());
    if let Some(most) = list.finished {
        let mut unkept = all.iter_mut().filter(|one| !one.kept);
        unkept.try_for_each(|one| one.count_survivors(&table)).map_err(failed)?;
        let mut room = 0..most;
        all.retain(|one| !one.status.is_over() || (!one.record.one_shot && room.next().is_some()));
    }
    all.truncate(list.limit);
    let omitted = total - all.len();

    let share =
        share(all.iter().map(|one| one.record.cmd.chars().count()).collect(), list.max_chars);
    let mut processes = Vec::new();
    for stored in all {
        let id = stored.record.id.clone();
        match Link::new(&context.store, stored).look_among(&table) {
            Ok((link, snapshot)) => {
                processes.push(ProcessInfo::new(&link.stored.record, &snapshot, share))
            }
            Err(error) if error.code() == ErrorCode::NotFound => {}
            Err(error) => unreadable.push(Unreadable { id, message: error.to_string() }),
        }
    }
    Ok(Listing { processes, omitted, unreadable })
}

/// The largest length to cut `lengths` to so that they come to no more than `room`.
fn share(mut lengths: Vec<usize>, mut room: usize) -> usize {
    lengths.sort_unstable();
    for (index, &length) in lengths.iter().enumerate() {
        let each = room / (lengths.len() - index);
        if length > each {
            return each;
        }
        room -= length;
    }
    usize::MAX
}
