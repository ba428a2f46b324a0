//! The order of a workspace's events: entries of one size, which point into the records.
//!
//! Writers exclude nobody, so one that is stopped holds up no other. Each reads the last entry, and
//! appends its own with a higher cursor and the position that it expects. An entry that lands
//! elsewhere has lost a race and counts for nothing, and its writer tries again. So cursors rise
//! along the file, and a binary search finds any.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use jiff::Timestamp;

use super::files;
use crate::model::{Actor, ProcessId};
use crate::os;

const SIZE: usize = 32;
/// How many entries are read at once.
const BATCH: u64 = 1024;

/// What an entry points to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// The first entry, which shows that the file was not emptied.
    Start,
    Exit,
    Other,
    /// Not in a record, but in the file of an approval.
    Decision,
    /// In the history of a schedule. The graph says which agents get it.
    Schedule,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Entry {
    /// In microseconds, and never below the clock, so old cursors stay in the past of a new store.
    pub cursor: u64,
    /// The cursor that the event has in its record, which a lost race leaves lower.
    pub key: u64,
    process: u32,
    /// 24 bits of the hash of the name of whoever gets it.
    audience: u32,
    pub topic: Topic,
}

fn number(id: &ProcessId) -> u32 {
    u32::from_str_radix(id, 16).unwrap_or_default()
}

pub(super) fn audience(actor: &Actor) -> u32 {
    (files::hash(actor.name().as_bytes()) % 0xff_fffd) as u32
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the journal of events is damaged")
}

impl Entry {
    const START: Entry = Entry { cursor: 0, key: 0, process: 0, audience: 0, topic: Topic::Start };

    pub(super) fn new(key: u64, id: &ProcessId, to: &Actor, topic: Topic) -> Entry {
        Entry { cursor: key, key, process: number(id), audience: audience(to), topic }
    }

    pub(super) fn id(&self) -> ProcessId {
        ProcessId::of_number(self.process)
    }

    pub(super) fn is_for(&self, audience: u32) -> bool {
        self.topic == Topic::Schedule || (self.audience == audience && self.topic != Topic::Start)
    }

    fn encode(&self, position: u64) -> Vec<u8> {
        let words = [self.process, self.audience << 8 | self.topic as u32, position as u32];
        let mut bytes = [self.cursor, self.key].map(u64::to_le_bytes).concat();
        bytes.extend(words.map(u32::to_le_bytes).as_flattened());
        bytes.extend((files::hash(&bytes) as u32).to_le_bytes());
        bytes
    }

    /// `None` for one that lost its race.
    fn decode(bytes: &[u8; SIZE], position: u64) -> io::Result<Option<Entry>> {
        let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at]);
        let long = |at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
        let topic = [Topic::Start, Topic::Exit, Topic::Other, Topic::Decision, Topic::Schedule];
        let topic = topic.get(word(5) as usize & 0xff);
        let topic = topic.filter(|_| word(7) == files::hash(&bytes[..SIZE - 4]) as u32);
        let (topic, audience) = (*topic.ok_or_else(damaged)?, word(5) >> 8);
        let entry = Entry { cursor: long(0), key: long(1), process: word(4), audience, topic };
        Ok((word(6) == position as u32).then_some(entry))
    }
}

/// A journal as it was when it was last measured. Damage is an error of the kind `InvalidData`.
#[derive(Debug)]
pub(super) struct Journal {
    file: File,
    length: u64,
    /// The cursor of its last entry.
    pub newest: u64,
}

impl Journal {
    /// One that is missing counts as damaged.
    pub(super) fn open(path: &Path) -> io::Result<Journal> {
        let file = files::open_to_append(path).or_else(|_| files::open(path));
        let file = files::optional(file)?.ok_or_else(damaged)?;
        let mut journal = Journal { file, length: 0, newest: 0 };
        journal.measure().map(|()| journal)
    }

    /// Replaces the journal at `path` with `entries`, whose cursors must not fall.
    pub(super) fn write(path: &Path, entries: impl IntoIterator<Item = Entry>) -> io::Result<()> {
        let (mut bytes, mut newest) = (Entry::START.encode(0), 0u64);
        for (entry, position) in entries.into_iter().zip(1..) {
            newest = entry.cursor.max(newest.saturating_add(1));
            bytes.extend(Entry { cursor: newest, ..entry }.encode(position));
        }
        files::replace(path, &bytes)
    }

    /// Takes in what others have added. One that has been replaced counts as damaged.
    pub(super) fn measure(&mut self) -> io::Result<()> {
        let file = self.file.metadata()?;
        if file.nlink() == 0 || file.len() % SIZE as u64 != 0 {
            return Err(damaged());
        }
        self.length = file.len() / SIZE as u64;
        let last = (0..self.length).rev().find_map(|position| self.at(position).transpose());
        self.newest = last.ok_or_else(damaged)??.cursor;
        Ok(())
    }

    /// Sets room aside for some more entries, where the file system can.
    pub(super) fn keep_room(&self) {
        if let Err(error) = os::room::preallocate(&self.file, self.length * SIZE as u64, 16 << 10) {
            log::debug!("cannot set room aside for the journal: {error}");
        }
    }

    fn at(&self, position: u64) -> io::Result<Option<Entry>> {
        let mut bytes = [0; SIZE];
        self.file.read_exact_at(&mut bytes, position * SIZE as u64)?;
        Entry::decode(&bytes, position)
    }

    /// The cursor for an event that happens now.
    pub(super) fn next_cursor(&self) -> u64 {
        let now = Timestamp::now().as_microsecond().try_into().unwrap_or(0);
        self.newest.saturating_add(1).max(now)
    }

    /// Adds `entry`, unless another has been added since it was measured. Then it is measured again.
    pub(super) fn try_append(&mut self, entry: Entry) -> io::Result<bool> {
        let entry = Entry { cursor: self.next_cursor().max(entry.key), ..entry };
        self.file.write_all(&entry.encode(self.length))?;
        if self.file.stream_position()? != (self.length + 1) * SIZE as u64 {
            return self.measure().map(|()| false);
        }
        (self.length, self.newest) = (self.length + 1, entry.cursor);
        if self.length.is_multiple_of(256) {
            self.keep_room();
        }
        Ok(true)
    }

    /// The position from which on every entry is after `cursor`.
    pub(super) fn seek(&self, cursor: u64) -> io::Result<u64> {
        let (mut low, mut high) = (if cursor < self.newest { 0 } else { self.length }, self.length);
        while low < high {
            let middle = low.midpoint(high);
            match (middle..high).find_map(|position| self.at(position).transpose()).transpose()? {
                Some(entry) if entry.cursor <= cursor => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(low)
    }

    /// Some entries from `position` on, which it moves past them. `None` at the end.
    pub(super) fn read(&self, position: &mut u64) -> io::Result<Option<Vec<Entry>>> {
        let (first, count) = (*position, self.length.saturating_sub(*position).min(BATCH));
        let mut bytes = vec![0; count as usize * SIZE];
        self.file.read_exact_at(&mut bytes, first * SIZE as u64)?;
        *position += count;
        let entries = bytes.as_chunks().0.iter().zip(first..);
        let entries = entries.filter_map(|(bytes, at)| Entry::decode(bytes, at).transpose());
        (count > 0).then(|| entries.collect()).transpose()
    }

    /// Every entry about one of these processes.
    pub(super) fn about(&self, ids: &[ProcessId]) -> io::Result<Vec<Entry>> {
        let numbers: std::collections::HashSet<u32> = ids.iter().map(number).collect();
        let (mut found, mut position) = (Vec::new(), 1);
        while let Some(entries) = self.read(&mut position)? {
            found.extend(entries.into_iter().filter(|entry| numbers.contains(&entry.process)));
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_that_race_lose_no_entry_and_any_cursor_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let (path, id) = (folder.path().join("journal"), ProcessId::random().unwrap());
        Journal::write(&path, []).unwrap();
        // Each is behind the others whenever its turn comes, so every first try loses.
        let mut writers = [(); 3].map(|()| Journal::open(&path).unwrap());
        for key in 1..=1500 {
            let entry = Entry::new(key, &id, &Actor::Human, Topic::Other);
            while !writers[key as usize % 3].try_append(entry).unwrap() {}
        }
        let journal = Journal::open(&path).unwrap();
        let all = journal.about(&[id]).unwrap();
        assert!(journal.length > 2900 && all.iter().map(|entry| entry.key).eq(1..=1500));
        for pair in all.windows(2).step_by(7) {
            let next = journal.read(&mut journal.seek(pair[0].cursor).unwrap()).unwrap();
            assert_eq!(next.unwrap()[0], pair[1]);
        }
        assert_eq!(journal.read(&mut journal.seek(journal.newest).unwrap()).unwrap(), None);
    }
}
