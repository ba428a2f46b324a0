//! Events, kept with their process and ordered across the workspace.
//!
//! A writer takes the lock on the workspace's counter, raises it, and stores its event under the
//! new value. A reader takes the lock only to read the counter: every event up to that value is
//! then in place.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::rolling::Rolling;
use super::{Folder, Store, files};
use crate::model::{Event, EventCursor, EventKind, ProcessId, State};
use crate::os::lock::{self, LockMode};

pub(super) const EXIT_EVENT: &str = "exit-event.json";
pub(super) const EVENTS: Rolling =
    Rolling { name: "events.jsonl", older: "events.old.jsonl", bytes: 256 << 10 };
/// A holder that keeps the lock for longer has been stopped, and must not stop everyone else.
const PATIENCE: Duration = Duration::from_secs(1);

/// The workspace's counter of events.
#[derive(Debug)]
pub(crate) struct Journal {
    counter: File,
}

impl Store {
    /// The file that changes with every event.
    pub(crate) fn counter_path(&self) -> PathBuf {
        self.root.join("sequence")
    }

    pub(crate) fn journal(&self) -> io::Result<Journal> {
        self.prepare()?;
        let journal = Journal { counter: files::open_or_create(&self.counter_path())? };
        if journal.counter.metadata()?.len() == 0 {
            // Written now, so that a full disk cannot refuse it later.
            let _locked = lock::lock(&journal.counter, LockMode::Exclusive, PATIENCE)?;
            journal.counter.write_all_at(&journal.read()?.to_le_bytes(), 0)?;
        }
        Ok(journal)
    }
}

impl Journal {
    fn read(&self) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.counter.read_at(&mut bytes, 0)?;
        Ok(u64::from_le_bytes(bytes))
    }

    /// The place after the newest event.
    pub(crate) fn newest(&self) -> io::Result<EventCursor> {
        let _locked = lock::lock(&self.counter, LockMode::Shared, PATIENCE)?;
        self.read().map(EventCursor)
    }

    /// Has `store` write an event down, as the newest.
    pub(super) fn add(
        &self,
        id: &ProcessId,
        kind: EventKind,
        store: impl FnOnce(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let _locked = lock::lock(&self.counter, LockMode::Exclusive, PATIENCE)?;
        store(&self.next(id, kind)?)
    }

    /// Stores the exit event that a dead keeper owed. `false` if someone else was first.
    pub(crate) fn add_exit(
        &self,
        folder: &Folder,
        id: &ProcessId,
        state: State,
    ) -> io::Result<bool> {
        let _locked = lock::lock(&self.counter, LockMode::Exclusive, PATIENCE)?;
        if folder.exit_event()?.is_some() {
            return Ok(false);
        }
        let json = self.next(id, EventKind::Exit { state })?;
        let file = files::open_or_create(&folder.join(EXIT_EVENT))?;
        file.write_all_at(&json, 0)?;
        // What is left of a damaged one would spoil this too, and it would be owed for ever.
        file.set_len(json.len() as u64).map(|()| true)
    }

    /// Raises the counter, and returns the event that has its new value.
    fn next(&self, id: &ProcessId, kind: EventKind) -> io::Result<Vec<u8>> {
        let at = Timestamp::now();
        // Never below the clock, so that old cursors stay in the past if the store is made anew.
        let next = self.read()?.saturating_add(1).max(at.as_microsecond().try_into().unwrap_or(0));
        self.counter.write_all_at(&next.to_le_bytes(), 0)?;
        Ok(serde_json::to_vec(&Event { kind, id: id.clone(), at, cursor: EventCursor(next) })?)
    }
}

impl Folder {
    pub(crate) fn exit_event(&self) -> io::Result<Option<Event>> {
        let bytes = files::optional(files::read(&self.join(EXIT_EVENT)))?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// This process's events after `cursor`, in no order. One may come twice.
    pub(crate) fn events_after(&self, cursor: EventCursor) -> io::Result<Vec<Event>> {
        let mut found = Vec::from_iter(self.exit_event()?.filter(|event| event.cursor > cursor));
        EVENTS.read_back(self.path(), |event: Event| {
            let is_new = event.cursor > cursor;
            found.extend(is_new.then_some(event));
            is_new
        })?;
        Ok(found)
    }
}
