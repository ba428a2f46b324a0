//! Doing what keepers that were killed left undone.

use std::io;
use std::time::Duration;

use jiff::Timestamp;

use super::events::{self, can_have_events};
use super::folder::{
    COMMANDS, EVENTS, FORMAT, LoadError, Remains, STATUS, StatusFile, Stored, TAIL, is_locked,
};
use super::history::{self, HistoryLine};
use super::index::{Index, LOST, RUNNING};
use super::layout::Layout;
use super::{files, log, room};
use crate::model::{CommandState, HistoryEntry, KilledBy, Kind, ProcessId, State, Status};
use crate::os::{ProcessHandle, log_failure};

/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_secs(1);
/// An engine that does not answer must not hold up every call.
const CONTAINER_RETRY: Duration = Duration::from_secs(60);

/// Sees to every record whose keeper has gone since the last time.
pub(super) fn settle(layout: &Layout, index: &mut Index) -> io::Result<()> {
    for id in index.running()? {
        let entry = layout.index(RUNNING).join(&*id);
        if is_locked(&entry)? {
            continue;
        }
        let is_done = match layout.try_load(&id)? {
            Ok(stored) if stored.kept => Ok(false),
            Ok(stored) => settle_one(layout, &stored),
            Err(LoadError::Gone) => Ok(true),
            Err(_) if layout.folder(&id).is_kept().unwrap_or(false) => Ok(false),
            Err(_) => mark_lost(layout, &id).map(|()| true),
        };
        let removed = is_done.and_then(|done| if done { files::remove(&entry) } else { Ok(()) });
        log_failure(format_args!("see to process {id}, whose keeper has gone"), removed);
    }
    Ok(())
}

/// Adds the events of running keepers of format 1, which know no journal. Returns whether any runs.
pub(super) fn collect_events(layout: &Layout) -> io::Result<bool> {
    let mut any = false;
    for id in if layout.migrated().exists() { Index::open(layout)?.running()? } else { Vec::new() }
    {
        let stored = layout.try_load(&id)?.ok().filter(|stored| stored.kept);
        if let Some(old) =
            stored.filter(|it| it.record.format < FORMAT && can_have_events(&it.record))
        {
            events::catch_up(layout, &old)?;
            any = true;
        }
    }
    Ok(any)
}

fn mark_lost(layout: &Layout, id: &ProcessId) -> io::Result<()> {
    files::create(&layout.index(LOST).join(&**id)).map(drop)
}

/// Returns whether nothing more is to be done for it.
fn settle_one(layout: &Layout, stored: &Stored) -> io::Result<bool> {
    let Stored { record, status, folder, .. } = stored;
    let last_seen = files::age(&layout.index(LOST).join(&*record.id));
    if last_seen.is_none() {
        // First, since on a full disk the rest may need the room.
        log_failure("free a record's reserve", give_back_room(stored));
        if can_have_events(record) {
            events::catch_up(layout, stored)?;
        }
        if status.state == State::Lost {
            log_failure("add what was lost to the history", note_loss(layout, stored));
        }
        if status.state == State::Lost || status.survivors > 0 {
            mark_lost(layout, &record.id)?;
        }
    }
    if status.is_over() || !record.keeper.is_from_this_boot()? {
        return Ok(true);
    }
    let ran_for = Duration::try_from(Timestamp::now().duration_since(record.started_at));
    let is_overdue = record.max_runtime.is_some_and(|limit| ran_for.is_ok_and(|ran| ran >= limit));
    // A terminal outlasts its host once the person has used it, and ends by its hang-up.
    let host = record.host.as_ref().filter(|_| record.kind == Kind::Process);
    let container = stored.container()?.cloned();
    let killed_by = if container.is_some() {
        if last_seen.is_some_and(|age| age < CONTAINER_RETRY) {
            return Ok(false);
        }
        mark_lost(layout, &record.id)?;
        KilledBy::Shutdown
    } else if is_overdue {
        KilledBy::MaxRuntime
    } else if matches!(host.map(ProcessHandle::open).transpose()?, Some(None)) {
        KilledBy::HostGone
    } else {
        return Ok(record.max_runtime.is_none() && host.is_none());
    };
    let remains =
        Remains { leader: status.leader.clone(), marker: record.marker.clone(), container };
    let killed_by = remains.any_alive()?.then_some(killed_by).or(status.killed_by);
    remains.end(GRACE)?;
    let status = Status { survivors: 0, killed_by, ..status.clone() };
    let (final_lines, last_write) = (stored.final_lines, stored.last_write.clone());
    let json = serde_json::to_vec(&StatusFile { status, final_lines, last_write })?;
    files::replace(&folder.join(STATUS), &json).map(|()| true)
}

fn note_loss(layout: &Layout, Stored { record, status, folder, .. }: &Stored) -> io::Result<()> {
    let line = match record.kind {
        Kind::Process => Some(HistoryLine::of_job(record, status)),
        Kind::Terminal => {
            let unended = folder.command(None)?.filter(|it| it.state == CommandState::Running);
            let entry = unended.map(|command| HistoryEntry::of_running(&(&command).into()));
            entry.map(|it| HistoryLine::in_terminal(record, it.ended(CommandState::Lost, None)))
        }
    };
    line.map_or(Ok(()), |line| history::add(layout, &line))
}

fn give_back_room(stored: &Stored) -> io::Result<()> {
    let folder = &stored.folder;
    [STATUS, TAIL].into_iter().for_each(|name| room::remove_spares(&folder.join(name)));
    let growing = [COMMANDS.name, EVENTS.name].map(|name| folder.join(name));
    for path in growing.into_iter().chain(log::last_segment(folder)?) {
        if let Some(file) = files::optional(files::open_to_write(&path))? {
            let found = file.metadata()?;
            file.set_len(found.len())?;
            // The time to live counts from the last write.
            file.set_modified(found.modified()?)?;
        }
    }
    Ok(())
}
