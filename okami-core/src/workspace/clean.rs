//! Retention: removing old processes and leftovers.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::gate::{Intent, check_reach};
use crate::client::ask_own_keeper;
use crate::model::{Actor, ProcessId};
use crate::os::tree::ProcessTable;
use crate::protocol::Message;
use crate::store::{Leftover, LoadError, disk_usage};
use crate::{Error, Result};

/// What [`Workspace::clean`](crate::Workspace::clean) removes.
#[derive(Debug, Clone, Copy, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Clean {
    /// Remove processes that ended longer ago than the time to live, with their logs and events.
    #[default(true)]
    #[setters(skip)]
    finished: bool,
    /// Remove dead sockets and half-made records.
    #[setters(skip)]
    leftovers: bool,
    /// The time to live, instead of that in the settings.
    ttl: Option<Duration>,
    /// Only report what would go.
    dry_run: bool,
}

impl Clean {
    /// Processes that ended longer ago than the time to live, with their logs and events.
    pub fn finished() -> Clean {
        Clean::default()
    }

    /// Dead sockets, half-made records and, for the person, stores that have long had no workspace.
    pub fn leftovers() -> Clean {
        Clean { leftovers: true, finished: false, ..Clean::default() }
    }

    /// Both.
    pub fn deep() -> Clean {
        Clean { leftovers: true, ..Clean::default() }
    }
}

/// The result of [`Workspace::clean`](crate::Workspace::clean).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Cleaned {
    /// What went, or in a dry run would go.
    pub removed: Vec<Removal>,
    /// The size of it all.
    pub bytes: u64,
    /// Whether it was a dry run.
    pub dry_run: bool,
}

/// One thing that cleaning removes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Removal {
    /// What it is.
    pub kind: RemovalKind,
    /// The id, if it is a process.
    pub id: Option<ProcessId>,
    /// Its path, within the workspace unless it is a store.
    pub path: PathBuf,
    /// The disk space that it takes.
    pub bytes: u64,
}

/// What a [`Removal`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RemovalKind {
    /// A process past its time to live.
    Process,
    /// The socket of a keeper that was killed.
    DeadSocket,
    /// A record whose making or removal was cut short.
    HalfMadeRecord,
    /// The store of another workspace, which has been gone for long.
    AbandonedStore,
}

pub(crate) fn clean(context: &Context, clean: Clean) -> Result<Cleaned> {
    if !clean.finished && !clean.leftovers {
        return Err(Error::invalid("ask for finished, leftovers or both"));
    }
    let ttl = match clean.ttl {
        None if clean.finished => Some(context.settings()?.ttl),
        given => given.filter(|_| clean.finished),
    };
    let sweep = |clean| sweep(context, clean, ttl).map_err(|error| context.store.error(error));
    let removed = match context.enclosing.as_ref().filter(|_| !clean.dry_run) {
        None => sweep(clean)?,
        // Leftovers are nobody's, so they wait for a call from outside.
        Some(own) => {
            let mut due = sweep(Clean { dry_run: true, leftovers: false, ..clean })?;
            let ids = Message::Remove(due.iter().filter_map(|one| one.id.clone()).collect());
            let (gone, _): (HashSet<ProcessId>, _) =
                ask_own_keeper(own, &ids, Duration::from_secs(600))?;
            due.retain(|one| one.id.as_ref().is_some_and(|id| gone.contains(id)));
            due
        }
    };
    Ok(Cleaned {
        bytes: removed.iter().map(|one| one.bytes).sum(),
        removed,
        dry_run: clean.dry_run,
    })
}

fn sweep(context: &Context, clean: Clean, ttl: Option<Duration>) -> io::Result<Vec<Removal>> {
    let mut removed: Vec<Removal> = Vec::new();
    let relative = |path: &Path, depth: usize| {
        let names = path.iter().skip(path.iter().count() - depth);
        Path::new(".okami/processes").join(names.collect::<PathBuf>())
    };
    if let Some(ttl) = ttl {
        let mut ids = context.store.ids()?;
        ids.sort();
        for id in ids {
            let Some(bytes) = size_if_expired(context, &id, ttl)? else { continue };
            let path = relative(context.store.folder(&id).path(), 1);
            if clean.dry_run || context.store.remove(&id)? {
                removed.push(Removal { kind: RemovalKind::Process, id: Some(id), path, bytes });
            }
        }
    }
    for leftover in if clean.leftovers { context.store.leftovers()? } else { Vec::new() } {
        let (kind, full, depth) = match &leftover {
            Leftover::DeadSocket(path) => (RemovalKind::DeadSocket, path, 2),
            Leftover::HalfMade(path) => (RemovalKind::HalfMadeRecord, path, 1),
        };
        let path = relative(full, depth);
        // In a dry run, what would have gone with its process is still here.
        if !removed.iter().any(|one| path.starts_with(&one.path)) {
            removed.push(Removal { kind, id: None, path, bytes: disk_usage(full).0 });
            if !clean.dry_run {
                leftover.remove()?;
            }
        }
    }
    if !clean.dry_run && !removed.is_empty() {
        context.store.forget_removed()?;
    }
    let takes_stores = clean.leftovers && context.actor == Actor::Human;
    for store in if takes_stores { context.store.abandoned(true)? } else { Vec::new() } {
        let (path, bytes) = (store.path.clone(), disk_usage(&store.path).0);
        removed.push(Removal { kind: RemovalKind::AbandonedStore, id: None, path, bytes });
        if !clean.dry_run {
            store.remove()?;
        }
    }
    Ok(removed)
}

fn size_if_expired(context: &Context, id: &ProcessId, ttl: Duration) -> io::Result<Option<u64>> {
    let folder = context.store.folder(id);
    let ended_at = match context.store.load(id) {
        Ok(mut stored)
            if context.actor.may_change(&stored.record.owner)
                && check_reach(context, &stored.record, Intent::Kill).is_ok() =>
        {
            if !stored.kept {
                stored.count_survivors(&ProcessTable::default())?;
            }
            if !stored.status.is_over() {
                return Ok(None);
            }
            stored.status.ended_at.and_then(|at| SystemTime::try_from(at).ok())
        }
        Err(LoadError::Damaged(_)) if context.actor == Actor::Human && !folder.is_kept()? => {
            if folder.remains().map_or(Ok(false), |remains| remains.any_alive())? {
                return Ok(None);
            }
            None
        }
        _ => return Ok(None),
    };
    // Where nobody saw the end, the last write to its folder stands for it.
    let (bytes, written_at) = disk_usage(folder.path());
    let age = ended_at.unwrap_or(written_at).elapsed().unwrap_or_default();
    Ok((age >= ttl).then_some(bytes))
}
