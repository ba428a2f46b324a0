//! Events, each kept in the record of its process and put in order by the journal.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;

use super::approval_file::ApprovalFile;
use super::folder::{EVENTS, EXIT_EVENT, Folder, Record, Stored};
use super::journal::{self, Entry, Journal, Topic};
use super::layout::Layout;
use super::{files, schedule_events};
use crate::model::{Actor, Event, EventCursor, EventKind, Kind, ProcessId};
use crate::os::lock::{self, LockMode};
use crate::os::log_failure;

pub(super) const JOURNAL: &str = "journal";
/// Writers share it, and whoever replaces the journal excludes them.
const LOCK: &str = "journal.lock";
/// A holder that keeps the lock for longer has been stopped, and is not waited for.
const TIMEOUT: Duration = Duration::from_secs(2);

pub(super) fn can_have_events(record: &Record) -> bool {
    record.notify || !record.watch.is_empty() || record.kind == Kind::Terminal
}

fn entry_for(event: &Event, record: &Record) -> Entry {
    let (to, topic) = match &event.kind {
        EventKind::Command { owner, .. } => (owner, Topic::Other),
        EventKind::Exit { .. } => (&record.owner, Topic::Exit),
        _ => (&record.owner, Topic::Other),
    };
    Entry::new(event.cursor.0, &record.id, to, topic)
}

fn exit_event(stored: &Stored, key: u64) -> Event {
    let noticed = || Timestamp::from_microsecond(key.cast_signed()).unwrap_or_default();
    Event {
        kind: EventKind::Exit { state: stored.status.state.clone() },
        id: stored.record.id.clone(),
        name: None,
        at: stored.status.ended_at.unwrap_or_else(noticed),
        cursor: EventCursor(key),
    }
}

/// The events in a record, by their keys. Only those that are asked for are parsed.
#[derive(Debug, Default)]
struct Saved {
    bytes: Vec<u8>,
    lines: BTreeMap<u64, Range<usize>>,
}

impl Saved {
    fn read(folder: &Folder) -> io::Result<Saved> {
        let mut saved = Saved::default();
        // In this order, a file that is renamed meanwhile is read twice and not missed.
        for name in [EVENTS.name, EVENTS.older, EXIT_EVENT] {
            saved.bytes.extend(files::read_or_empty(&folder.join(name))?);
            saved.bytes.push(b'\n');
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &saved.bytes) {
            // The cursor is an event's last field.
            let key = saved.bytes[start..end].rsplit(|&byte| byte == b'"').nth(1);
            let key = key.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
            saved.lines.extend(key.map(|key| (key, start..end)));
            start = end + 1;
        }
        Ok(saved)
    }

    fn get(&self, key: u64) -> Option<Event> {
        serde_json::from_slice(&self.bytes[self.lines.get(&key)?.clone()]).ok()
    }

    fn entries(&self, after: u64, record: &Record) -> Vec<Entry> {
        let keys = self.lines.keys().filter(|&&key| key > after);
        keys.filter_map(|&key| self.get(key)).map(|event| entry_for(&event, record)).collect()
    }
}

fn is_damage(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::InvalidData
}

/// Runs `act` on the journal. If that is damaged or missing, it is made anew from the records first.
fn with_journal<T>(
    layout: &Layout,
    mut act: impl FnMut(Journal) -> io::Result<T>,
) -> io::Result<T> {
    let path = layout.index(JOURNAL);
    match Journal::open(&path).and_then(&mut act) {
        Err(error) if is_damage(&error) => {}
        done => return done,
    }
    let file = files::open_or_create(&layout.jobs(LOCK))?;
    let lock = lock::lock(&file, LockMode::Exclusive, TIMEOUT)?;
    // Someone else may have been first.
    if Journal::open(&path).and_then(|journal| journal.about(&[])).is_err() {
        if path.exists() {
            log::warn!("the journal of {} is damaged, and is made anew", layout.root().display());
        }
        let mut entries = Vec::new();
        for id in layout.ids()? {
            if let Some(record) = layout.try_record(&id)?.filter(can_have_events) {
                let saved = Saved::read(&layout.folder(&id))?.entries(0, &record);
                // Its exit event may have been damaged, or never saved.
                if record.notify
                    && !saved.iter().any(|entry| entry.topic == Topic::Exit)
                    && let Ok(Stored { kept: false, status, .. }) = layout.try_load(&id)?
                {
                    let at = status.ended_at.unwrap_or_else(Timestamp::now).as_microsecond();
                    entries.push(Entry::new(at.unsigned_abs(), &id, &record.owner, Topic::Exit));
                }
                entries.extend(saved);
            }
        }
        for file in ApprovalFile::all(layout)? {
            let entry =
                |(_, _, key)| Entry::new(key, &file.id, &file.approval.agent, Topic::Decision);
            entries.extend(file.decision.map(entry));
        }
        let scheduled = schedule_events::all(layout).into_iter();
        entries.extend(
            scheduled.map(|(id, key)| Entry::new(key, &id, &Actor::Human, Topic::Schedule)),
        );
        entries.sort_by_key(|entry| entry.key);
        files::ensure_folder(&layout.index(""))?;
        Journal::write(&path, entries)?;
    }
    drop(lock);
    act(Journal::open(&path)?)
}

pub(super) fn ensure_journal(layout: &Layout) -> io::Result<()> {
    with_journal(layout, |_| Ok(()))
}

/// Drops the entries of records that have gone, unless a keeper is adding one just now.
pub(super) fn compact(layout: &Layout) -> io::Result<()> {
    let (path, file) = (layout.index(JOURNAL), files::open_or_create(&layout.jobs(LOCK))?);
    let Some(_lock) = lock::lock(&file, LockMode::Exclusive, Duration::ZERO)? else {
        return Ok(());
    };
    let mut ids = layout.ids()?;
    ids.extend(ApprovalFile::all(layout)?.into_iter().map(|file| file.id));
    ids.extend(schedule_events::all(layout).into_iter().map(|(id, _)| id));
    match Journal::open(&path).and_then(|journal| journal.about(&ids)) {
        Err(error) if is_damage(&error) => Ok(()),
        kept => Journal::write(&path, kept?),
    }
}

/// Adds what the keeper of `stored` did not: events that only its record has and, if it has gone,
/// the exit event that it owed. Any number may do so at once.
pub(super) fn catch_up(layout: &Layout, stored: &Stored) -> io::Result<()> {
    let (record, file) = (&stored.record, files::open_or_create(&layout.jobs(LOCK))?);
    let saved = Saved::read(&stored.folder)?;
    with_journal(layout, |mut journal| {
        let _lock = lock::lock(&file, LockMode::Shared, TIMEOUT)?;
        journal.measure()?;
        'anew: loop {
            let known = journal.about(std::slice::from_ref(&record.id))?;
            let missing = saved.entries(known.iter().map(|one| one.key).max().unwrap_or(0), record);
            let has_exit = known.iter().chain(&missing).any(|entry| entry.topic == Topic::Exit);
            for entry in missing {
                if !journal.try_append(entry)? {
                    continue 'anew;
                }
            }
            if has_exit || stored.kept || !record.notify {
                return Ok(());
            }
            let exit = exit_event(stored, journal.next_cursor());
            if journal.try_append(entry_for(&exit, record))? {
                let path = stored.folder.join(EXIT_EVENT);
                log_failure("save an exit", files::replace(&path, &serde_json::to_vec(&exit)?));
                return Ok(());
            }
        }
    })
}

/// Has `save` write an event that no record holds, with its key, and makes that the newest.
pub(super) fn add_elsewhere(
    layout: &Layout,
    (id, topic): (&ProcessId, Topic),
    agent: &Actor,
    mut save: impl FnMut(u64) -> io::Result<()>,
) -> io::Result<()> {
    let file = files::open_or_create(&layout.jobs(LOCK))?;
    with_journal(layout, |mut journal| {
        let _lock = lock::lock(&file, LockMode::Shared, TIMEOUT)?;
        journal.measure()?;
        let key = journal.next_cursor();
        save(key)?;
        while !journal.try_append(Entry::new(key, id, agent, topic))? {}
        Ok(())
    })
}

/// A keeper's way to add its events. It needs no new file descriptor while the journal stays.
#[derive(Debug)]
pub(super) struct EventWriter {
    layout: Layout,
    record: Record,
    lock: File,
    journal: Journal,
    /// An event is in the record and not in the journal. Then so are all after it, to keep order.
    pub is_behind: bool,
}

impl EventWriter {
    pub(super) fn open(layout: &Layout, record: &Record) -> io::Result<EventWriter> {
        let journal = with_journal(layout, Ok)?;
        journal.keep_room();
        let lock = files::open_or_create(&layout.jobs(LOCK))?;
        Ok(EventWriter {
            layout: layout.clone(),
            record: record.clone(),
            lock,
            journal,
            is_behind: false,
        })
    }

    /// Has `save` write an event into the record, and makes it the newest.
    pub(super) fn add(
        &mut self,
        kind: EventKind,
        save: impl FnOnce(Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut lock = lock::lock(&self.lock, LockMode::Shared, TIMEOUT)?;
        let mut ready = self.journal.measure();
        if self.is_behind || ready.is_err() {
            drop(lock);
            let stored = self.layout.load(&self.record.id).map_err(io::Error::other);
            let caught_up = stored.and_then(|stored| catch_up(&self.layout, &stored));
            lock = lock::lock(&self.lock, LockMode::Shared, TIMEOUT)?;
            let opened = caught_up.and_then(|()| Journal::open(&self.layout.index(JOURNAL)));
            ready = opened.map(|journal| self.journal = journal);
        }
        let cursor = EventCursor(self.journal.next_cursor());
        // The record has the name, which a reader adds.
        let event =
            Event { kind, id: self.record.id.clone(), name: None, at: Timestamp::now(), cursor };
        self.is_behind = true;
        save(serde_json::to_vec(&event)?).and(ready)?;
        while !self.journal.try_append(entry_for(&event, &self.record))? {}
        self.is_behind = false;
        drop(lock);
        Ok(())
    }
}

/// One actor's events after a cursor, up to the newest that there was when it was opened.
#[derive(Debug)]
pub(crate) struct EventReader {
    layout: Layout,
    actor: Actor,
    /// Every event of the actor's up to here has been given.
    cursor: u64,
}

impl EventReader {
    pub(super) fn new(layout: Layout, actor: Actor, cursor: EventCursor) -> EventReader {
        EventReader { layout, actor, cursor: cursor.0 }
    }

    /// Takes one event, and more for as long as `take` accepts them. Returns them, and where to go on.
    pub(crate) fn read(
        self,
        mut take: impl FnMut(&Event) -> bool,
    ) -> io::Result<(Vec<Event>, EventCursor)> {
        let is_now = self.cursor == EventCursor::NOW.0;
        // A confined job cannot make the journal, which the first job with events would have.
        let is_unmade =
            || !self.layout.index(JOURNAL).exists() && crate::os::own_enclosure().is_some();
        if self.layout.is_absent() || is_unmade() {
            return Ok((Vec::new(), EventCursor(if is_now { 0 } else { self.cursor })));
        }
        let audience = journal::audience(&self.actor);
        with_journal(&self.layout, |journal| {
            let (mut found, mut records) = (Vec::<Event>::new(), HashMap::new());
            let (mut position, mut schedules) = (journal.seek(self.cursor)?, HashMap::new());
            while let Some(entries) = journal.read(&mut position)? {
                for entry in entries.iter().filter(|entry| entry.is_for(audience)) {
                    let event = match entry.topic {
                        Topic::Schedule => self.of_schedule(entry, &mut schedules),
                        _ => self.event(entry, &mut records)?,
                    };
                    let Some(event) = event else { continue };
                    match (take(&event), found.last().map(|last| last.cursor)) {
                        (false, Some(cursor)) => return Ok((found, cursor)),
                        _ => found.push(event),
                    }
                }
            }
            let end = if is_now { journal.newest } else { journal.newest.max(self.cursor) };
            Ok((found, EventCursor(end)))
        })
    }

    fn of_schedule(
        &self,
        entry: &Entry,
        read: &mut HashMap<ProcessId, Vec<Event>>,
    ) -> Option<Event> {
        if self.actor == Actor::Human {
            return None;
        }
        let own = |id: &ProcessId| schedule_events::of(&self.layout, id, &self.actor);
        let events = read.entry(entry.id()).or_insert_with_key(own);
        let event = events.iter().find(|event| event.cursor.0 == entry.key)?;
        Some(Event { cursor: EventCursor(entry.cursor), ..event.clone() })
    }

    /// `None` if it has been cleaned away, or its record has dropped it for newer ones.
    fn event(
        &self,
        entry: &Entry,
        records: &mut HashMap<ProcessId, Option<(Record, Saved)>>,
    ) -> io::Result<Option<Event>> {
        let id = entry.id();
        if entry.topic == Topic::Decision {
            let own =
                ApprovalFile::read(&self.layout, &id)?.filter(|it| it.approval.agent == self.actor);
            let cursor = EventCursor(entry.cursor);
            return Ok(own.and_then(|file| file.event()).map(|event| Event { cursor, ..event }));
        }
        if !records.contains_key(&id) {
            let folder = self.layout.folder(&id);
            let record = self.layout.try_record(&id)?;
            let saved = record.map(|record| Saved::read(&folder).map(|saved| (record, saved)));
            records.insert(id.clone(), saved.transpose()?);
        }
        let Some((record, saved)) = &records[&id] else { return Ok(None) };
        let event = match saved.get(entry.key) {
            None if entry.topic == Topic::Exit => {
                self.layout.try_load(&id)?.ok().map(|stored| exit_event(&stored, entry.key))
            }
            event => event,
        };
        // Two names can have one hash.
        let is_ours = |event: &Event| match &event.kind {
            EventKind::Command { owner, .. } => *owner == self.actor,
            _ => record.owner == self.actor,
        };
        Ok(event.filter(is_ours).map(|event| Event {
            id,
            name: record.name.clone(),
            cursor: EventCursor(entry.cursor),
            ..event
        }))
    }
}
