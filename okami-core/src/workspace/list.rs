//! Listing a workspace's processes.

use std::cmp::Reverse;

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::gate::{Intent, check_reach};
use super::info::ProcessInfo;
use super::text::MAX_CHARS;
use crate::keeper::Link;
use crate::model::{Phase, ProcessId, from_optional_name};
use crate::os::tree::ProcessTable;
use crate::store::LoadError;
use crate::{ErrorCode, Result};

/// Which processes [`Workspace::list`](crate::Workspace::list) returns: by default the first 20 in any state.
#[derive(Debug, Clone, Copy, SmartDefault, Setters, Deserialize, JsonSchema)]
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

pub(crate) fn list(context: &Context, list: List) -> Result<Listing> {
    let (mut all, mut unreadable) = (Vec::new(), Vec::new());
    for id in context.store.ids().map_err(|error| context.store_error(error))? {
        match context.store.try_load(&id).map_err(|error| context.store_error(error))? {
            Ok(stored) if check_reach(context, &stored.record, Intent::Read).is_err() => {}
            Ok(stored) => all.push(stored),
            Err(LoadError::Gone) => {}
            Err(error) => unreadable.push(Unreadable { message: error.about(&id).to_string(), id }),
        }
    }
    all.retain(|one| list.state.is_none_or(|state| one.status.state.phase() == state));
    all.sort_by_key(|one| (one.status.state.has_ended(), Reverse(one.record.started_at)));
    let omitted = all.len().saturating_sub(list.limit);
    all.truncate(list.limit);

    let share =
        share(all.iter().map(|one| one.record.cmd.chars().count()).collect(), list.max_chars);
    let (mut processes, table) = (Vec::new(), ProcessTable::default());
    for stored in all {
        let mut link = Link::new(&context.store, stored);
        match link.look_among(&table) {
            Ok(snapshot) => processes.push(ProcessInfo::new(&link.stored.record, &snapshot, share)),
            Err(error) if error.code() == ErrorCode::NotFound => {}
            Err(error) => unreadable
                .push(Unreadable { id: link.stored.record.id, message: error.to_string() }),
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
