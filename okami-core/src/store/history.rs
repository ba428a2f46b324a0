//! The history: lines that anyone appends, in a file for each day, owner and success.
//!
//! So a writer takes no lock, and a reader finds the newest of any owner, or the newest failures,
//! at the ends of a few files.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::files;
use super::folder::Record;
use super::layout::Layout;
use crate::model::{
    Actor, CommandState, EntryKind, HistoryEntry, KilledBy, Outcome, State, Status,
};
use crate::os::log_failure;

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const FAILED: &str = ".failed.jsonl";
const BLOCK_BYTES: u64 = 16 << 10;

/// An entry, with its place in the history.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HistoryLine {
    /// When it came to its outcome, in microseconds. It is first, so that a line is skipped unparsed.
    pub key: i64,
    /// Set for what has run in a terminal, which the graph shows to some agents only.
    pub terminal_owner: Option<Actor>,
    pub entry: HistoryEntry,
}

impl HistoryLine {
    pub(crate) fn new(entry: HistoryEntry) -> HistoryLine {
        HistoryLine { key: Timestamp::now().as_microsecond(), terminal_owner: None, entry }
    }

    /// For a command in the terminal of this `record`.
    pub(crate) fn in_terminal(record: &Record, entry: HistoryEntry) -> HistoryLine {
        let entry =
            HistoryEntry { place: record.name.clone(), id: Some(record.id.clone()), ..entry };
        HistoryLine { terminal_owner: Some(record.owner.clone()), ..HistoryLine::new(entry) }
    }

    pub(crate) fn of_job(record: &Record, status: &Status) -> HistoryLine {
        let exit_code = status.state.exit_code();
        let killed = |reason: &str| (Outcome::Interrupted, Some(reason.to_owned()));
        let (outcome, reason) = match (&status.state, status.killed_by) {
            (State::Running | State::Stopped, _) => (Outcome::Running, None),
            (_, Some(KilledBy::Request)) => killed("it was killed"),
            (_, Some(KilledBy::MaxRuntime)) => killed("it ran past its time limit"),
            (_, Some(KilledBy::HostGone)) => killed("its host went away"),
            (_, Some(KilledBy::Shutdown)) => killed("its keeper was told to end"),
            (_, None) => Outcome::of(CommandState::Finished, exit_code),
        };
        let ran_for = |end: Timestamp| end.duration_since(record.started_at).try_into().ok();
        HistoryLine::new(HistoryEntry {
            at: record.started_at,
            place: Some(record.label().to_owned()),
            exit_code,
            duration: status.ended_at.and_then(ran_for),
            reason,
            id: Some(record.id.clone()),
            ..HistoryEntry::new(EntryKind::Job, &record.owner, &record.cmd, outcome)
        })
    }
}

/// Which lines to read.
pub(crate) struct Sought<'a> {
    /// The keys that they may have.
    pub keys: std::ops::Range<i64>,
    pub owner: Option<&'a Actor>,
    pub only_failed: bool,
    pub most: usize,
}

fn day_of(key: i64) -> String {
    let time = Timestamp::from_microsecond(key);
    time.unwrap_or(if key < 0 { Timestamp::UNIX_EPOCH } else { Timestamp::MAX })
        .strftime("%F")
        .to_string()
}

fn prefix_of(owner: &Actor) -> String {
    format!("{:016x}", files::hash(owner.name().as_bytes()))
}

pub(super) fn add(layout: &Layout, line: &HistoryLine) -> io::Result<()> {
    let (all, entry) = (layout.jobs("history"), &line.entry);
    let ending = if entry.outcome.is_failure() { FAILED } else { ".jsonl" };
    let day = all.join(day_of(line.key));
    let path = day.join(prefix_of(&entry.owner) + ending);
    let mut file = match files::optional(files::append_or_create(&path))? {
        Some(file) => file,
        None => begin_day(all, day).and_then(|()| files::append_or_create(&path))?,
    };
    // The newline comes first, so that a line which a full disk has cut spoils no other.
    file.write_all(&[b"\n", &*serde_json::to_vec(line)?].concat())
}

fn begin_day(all: PathBuf, day: PathBuf) -> io::Result<()> {
    // One at a time, so that a store which has been removed is not made again.
    for folder in [&all, &day] {
        files::create_folder(folder).or_else(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Ok(()),
            _ => Err(error),
        })?;
    }
    let oldest = day_of(Timestamp::now().as_microsecond() - KEPT_FOR.as_micros() as i64);
    for old in files::names(&all)?.iter().filter(|&name| *name < oldest && !day.ends_with(name)) {
        log_failure("remove an old day of the history", files::remove(&all.join(old)));
    }
    Ok(())
}

/// The newest lines that are `sought` and that `wanted` accepts, newest first.
pub(super) fn read(
    layout: &Layout,
    sought: &Sought,
    wanted: &dyn Fn(&HistoryLine) -> bool,
) -> io::Result<Vec<HistoryLine>> {
    let names =
        |folder: &Path| files::optional(files::names(folder)).map(Option::unwrap_or_default);
    let (all, prefix) = (layout.jobs("history"), sought.owner.map(prefix_of).unwrap_or_default());
    let (mut days, last_day) = (names(&all)?, day_of(sought.keys.end));
    days.sort();
    let (mut found, mut oldest) = (Vec::<HistoryLine>::new(), sought.keys.start);
    for day in days.iter().rev().skip_while(|&day| *day > last_day) {
        if *day < day_of(oldest) {
            break;
        }
        let mut parts =
            if files::is_folder(&all.join(day)) { names(&all.join(day))? } else { vec![] };
        parts.retain(|name| {
            name.starts_with(&prefix) && (!sought.only_failed || name.ends_with(FAILED))
        });
        for name in parts {
            let Some(file) = files::optional(files::open(&all.join(day).join(name)))? else {
                continue;
            };
            let enough = found.len().saturating_add(sought.most);
            read_back(&file, |text| {
                let Some(key) = key_of(text) else { return true };
                if (oldest..sought.keys.end).contains(&key) {
                    found.extend(serde_json::from_slice(text).ok().filter(wanted));
                }
                key >= oldest && found.len() < enough
            })?;
            found.sort_by_key(|line| std::cmp::Reverse(line.key));
            found.truncate(sought.most);
            oldest = found.get(sought.most.saturating_sub(1)).map_or(oldest, |line| line.key);
        }
    }
    Ok(found)
}

fn key_of(line: &[u8]) -> Option<i64> {
    let rest = line.strip_prefix(br#"{"key":"#)?;
    str::from_utf8(&rest[..memchr::memchr(b',', rest)?]).ok()?.parse().ok()
}

/// Shows `visit` each line, from the last, while it returns true.
fn read_back(file: &File, mut visit: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    let (mut end, mut cut) = (file.metadata()?.len(), Vec::new());
    while end > 0 {
        let start = end.saturating_sub(BLOCK_BYTES);
        let mut block = vec![0; (end - start) as usize];
        file.read_exact_at(&mut block, start)?;
        block.append(&mut cut);
        let mut rest = &block[..];
        while let Some(newline) = memchr::memrchr(b'\n', rest) {
            if !visit(&rest[newline + 1..]) {
                return Ok(());
            }
            rest = &rest[..newline];
        }
        // No line of ours is longer.
        (cut, end) = (rest[..rest.len().min(2 * BLOCK_BYTES as usize)].to_vec(), start);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_are_found_across_days_owners_and_damage() {
        let folder = tempfile::tempdir().unwrap();
        let layout = Layout::at(folder.path());
        files::create_folder(&layout.jobs("")).unwrap();
        let (now, hour) = (Timestamp::now().as_microsecond(), 3_600_000_000);
        let owners = [Actor::Human, Actor::Agent("a".into()), Actor::Agent("b".into())];
        let line = |number: i64| {
            let outcome = if number % 7 == 0 { Outcome::Failed } else { Outcome::Completed };
            let cmd = "é".repeat(number as usize % 900);
            let entry =
                HistoryEntry::new(EntryKind::Job, &owners[number as usize % 3], &cmd, outcome);
            HistoryLine { key: now - (1000 - number) * hour / 10, ..HistoryLine::new(entry) }
        };
        add(&layout, &HistoryLine { key: now - 40 * 24 * hour, ..line(0) }).unwrap();
        let all = Vec::from_iter((0..1000).map(line));
        for (number, line) in all.iter().enumerate() {
            add(&layout, line).unwrap();
            let day = layout.jobs("history").join(day_of(line.key));
            if number % 100 == 0 {
                let torn = day.join(&files::names(&day).unwrap()[0]);
                files::open_to_append(&torn).unwrap().write_all(b"\n{\"key\":17").unwrap();
            }
        }
        for keys in [i64::MIN..i64::MAX, all[500].key..i64::MAX, all[100].key..all[620].key] {
            for (owner, only_failed) in [(None, false), (None, true), (Some(&owners[1]), true)] {
                for most in [1, 30, usize::MAX] {
                    let sought = Sought { keys: keys.clone(), owner, only_failed, most };
                    let expected = all.iter().rev().filter(|line| {
                        keys.contains(&line.key)
                            && owner.is_none_or(|owner| line.entry.owner == *owner)
                            && (!only_failed || line.entry.outcome.is_failure())
                    });
                    let found = read(&layout, &sought, &|_| true).unwrap();
                    let found = found.iter().map(|line| &line.entry);
                    assert!(found.eq(expected.take(most).map(|line| &line.entry)));
                }
            }
        }
    }
}
