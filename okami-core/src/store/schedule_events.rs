//! The events of schedules, which lie in their histories, and the agents that wait for a prompt.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::layout::Layout;
use super::{files, graph};
use crate::model::{Actor, Event, EventKind, ProcessId};
use crate::os::lock::{self, LockMode};
use crate::os::log_failure;
use crate::schedule::Schedule;

fn saved(layout: &Layout, schedule: &Schedule) -> Vec<Event> {
    let ledger = log_failure("read a schedule's events", graph::ledger(layout, schedule));
    ledger.map(|ledger| ledger.events).unwrap_or_default()
}

/// The schedule and the key of every one. A graph that is damaged has none.
pub(super) fn all(layout: &Layout) -> Vec<(ProcessId, u64)> {
    let document = graph::read(layout).unwrap_or_default();
    let each = document.schedules().flat_map(|(_, schedule)| {
        saved(layout, schedule).into_iter().map(|event| (schedule.short_id(), event.cursor.0))
    });
    each.collect()
}

/// Those of the schedule `id` that `actor` gets.
pub(super) fn of(layout: &Layout, id: &ProcessId, actor: &Actor) -> Vec<Event> {
    let document = graph::read(layout).unwrap_or_default();
    let found = document.schedules().find(|(_, schedule)| schedule.short_id() == *id);
    let Some((name, schedule)) = found.filter(|(name, schedule)| match &schedule.agent {
        Some(agent) => agent == actor,
        None => document.reach(actor).has(name, None),
    }) else {
        return Vec::new();
    };
    let complete = |mut event: Event| {
        if let EventKind::Prompt { text, .. } = &mut event.kind {
            text.clone_from(&schedule.cmd);
        }
        Event { name: Some(name.to_owned()), ..event }
    };
    saved(layout, schedule).into_iter().map(complete).collect()
}

fn presence(layout: &Layout, agent: &Actor) -> PathBuf {
    layout.jobs(&format!("waiting-{:016x}.lock", files::hash(agent.name().as_bytes())))
}

/// Says that `agent` waits for events, until the file is closed.
pub(super) fn listen(layout: &Layout, agent: &Actor) -> io::Result<File> {
    let file = files::open_or_create(&presence(layout, agent))?;
    std::mem::forget(lock::lock(&file, LockMode::Shared, Duration::from_secs(1))?);
    Ok(file)
}

pub(super) fn is_listening(layout: &Layout, agent: &Actor) -> io::Result<bool> {
    let Some(file) = files::optional(files::open(&presence(layout, agent)))? else {
        return Ok(false);
    };
    Ok(lock::lock(&file, LockMode::Exclusive, Duration::ZERO)?.is_none())
}
