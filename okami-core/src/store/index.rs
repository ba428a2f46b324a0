//! Finding records without reading them all: by name, by whether they run, and newest first.
//!
//! A keeper adds its own record under a shared lock, so no keeper waits for another. The catalog is
//! written after the folder of records, so an older catalog shows that something else changed that
//! folder. Then whoever looks next reads the difference, and saves it if nobody holds the lock.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

use super::files;
use super::folder::{LOCK, LoadError, Record, Stored};
use super::layout::{Layout, ids_in};
use crate::model::{Kind, ProcessId, State};
use crate::os::lock::{self, LockMode};
use crate::os::{self, log_failure};

/// Every record in the order of its start, as lines of one length after a line for the boot.
const CATALOG: &str = "catalog";
const LINE: usize = 28;
/// Says that the catalog may lack something, though it has been written since.
const STALE: &str = "stale";
/// The lock file of each record whose end is yet to be seen to.
pub(super) const RUNNING: &str = "running";
pub(super) const LOST: &str = "lost";
/// For the hash of each name, a link whose target is the newest id.
const NAMES: &str = "names";
const TERMINALS: &str = "terminals";
/// A holder that keeps the lock for longer has been stopped.
const TIMEOUT: Duration = Duration::from_secs(1);

/// A line of the catalog.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Entry {
    id: ProcessId,
    /// `None` if the record could not be read.
    kind: Option<Kind>,
    one_shot: bool,
    /// The hash of its name, or 0.
    name: u64,
}

impl Entry {
    fn of(id: &ProcessId, record: Option<&Record>) -> Entry {
        let name = record.and_then(|record| record.name.as_deref()).map_or(0, hash);
        let one_shot = record.is_some_and(|record| record.one_shot);
        Entry { id: id.clone(), kind: record.map(|record| record.kind), one_shot, name }
    }

    fn line(&self) -> String {
        let kind = match self.kind {
            None => '?',
            Some(Kind::Terminal) => 't',
            Some(_) if self.one_shot => 'o',
            Some(_) => 'p',
        };
        format!("{} {kind} {:016x}\n", self.id, self.name)
    }

    fn parse(line: &[u8; LINE]) -> Option<Entry> {
        let line = str::from_utf8(line).ok()?;
        let kind = match line.get(8..11)? {
            " p " | " o " => Some(Kind::Process),
            " t " => Some(Kind::Terminal),
            " ? " => None,
            _ => return None,
        };
        let name = u64::from_str_radix(line[11..].strip_suffix('\n')?, 16).ok()?;
        Some(Entry {
            id: ProcessId::parse(&line[..8])?,
            kind,
            one_shot: &line[8..11] == " o ",
            name,
        })
    }

    /// The links that lead to it while it is the newest of its name.
    fn links(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let folders = [Some(NAMES), (self.kind == Some(Kind::Terminal)).then_some(TERMINALS)];
        folders.into_iter().flatten().filter(|_| self.name != 0).map(|folder| (folder, self.name))
    }
}

fn hash(name: &str) -> u64 {
    files::hash(name.as_bytes())
}

fn link_path(layout: &Layout, (folder, name): (&str, u64)) -> PathBuf {
    layout.index(folder).join(format!("{name:016x}"))
}

/// The catalog is not synced, so one from before a power failure may lack lines.
fn header() -> io::Result<String> {
    Ok(format!("boot       {:016x}\n", hash(os::boot_id()?)))
}

/// The catalog and how many records it has, if it is whole.
fn open_catalog(layout: &Layout) -> io::Result<Option<(File, usize)>> {
    let Some(file) = files::optional(files::open(&layout.index(CATALOG)))? else { return Ok(None) };
    let (length, mut first) = (file.metadata()?.len() as usize, [0; LINE]);
    let is_whole = length % LINE == 0
        && file.read_exact_at(&mut first, 0).is_ok()
        && first == header()?.as_bytes();
    Ok(is_whole.then(|| (file, length / LINE - 1)))
}

fn is_current(layout: &Layout) -> bool {
    let written = |path: PathBuf| path.metadata().and_then(|file| file.modified()).ok();
    written(layout.index(CATALOG)) >= written(layout.processes()) && !layout.index(STALE).exists()
}

/// `None` if one is damaged.
fn read_entries(file: &File, range: std::ops::Range<usize>) -> io::Result<Option<Vec<Entry>>> {
    let mut bytes = vec![0; range.len() * LINE];
    file.read_exact_at(&mut bytes, ((range.start + 1) * LINE) as u64)?;
    Ok(bytes.as_chunks().0.iter().map(Entry::parse).collect())
}

fn ensure_folders(layout: &Layout) -> io::Result<()> {
    let folders = [RUNNING, LOST, NAMES, TERMINALS];
    folders.into_iter().try_for_each(|name| files::ensure_folder(&layout.index(name)))
}

/// Runs `act` under the lock of the records, if that can be had in time.
pub(super) fn locked<T>(
    layout: &Layout,
    (mode, timeout): (LockMode, Duration),
    act: impl FnOnce(bool) -> io::Result<T>,
) -> io::Result<T> {
    let file = files::open_or_create(&layout.jobs("lock"))?;
    let lock = lock::lock(&file, mode, timeout)?;
    act(lock.is_some())
}

/// Has `publish` put the folder of `record` in place, and adds it.
pub(super) fn add<T>(
    layout: &Layout,
    record: &Record,
    publish: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    locked(layout, (LockMode::Shared, TIMEOUT), |is_locked| {
        let was_current = is_locked && is_current(layout);
        if !was_current {
            ensure_folders(layout)?;
        }
        let published = publish()?;
        if !was_current {
            Index::mark_stale(layout)?;
        }
        let entry = Entry::of(&record.id, Some(record));
        entry.links().try_for_each(|link| files::link(&*entry.id, &link_path(layout, link)))?;
        if let Some(mut catalog) = files::optional(files::open_to_append(&layout.index(CATALOG)))? {
            catalog.write_all(entry.line().as_bytes())?;
        }
        Ok(published)
    })
}

/// Puts the record whose lock file is `lock` among those that run.
pub(super) fn add_running(layout: &Layout, id: &ProcessId, lock: &Path) -> io::Result<PathBuf> {
    let path = layout.index(RUNNING).join(&**id);
    match fs::hard_link(lock, &path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            ensure_folders(layout).and_then(|()| fs::hard_link(lock, &path)).map(|()| path)
        }
        linked => linked.map(|()| path),
    }
}

/// A store's records at one moment.
#[derive(Debug)]
pub(crate) struct Index {
    layout: Layout,
    catalog: Catalog,
}

#[derive(Debug)]
enum Catalog {
    Saved(File, usize),
    /// What is on disk may be behind this.
    Read(Vec<Entry>),
}

impl Index {
    pub(super) fn open(layout: &Layout) -> io::Result<Index> {
        let is_current = is_current(layout);
        let catalog = match open_catalog(layout)? {
            _ if layout.is_absent() => Catalog::Read(Vec::new()),
            Some((file, count)) if is_current => Catalog::Saved(file, count),
            Some((file, count)) => {
                Catalog::Read(update(layout, read_entries(&file, 0..count)?.unwrap_or_default())?)
            }
            None => Catalog::Read(update(layout, Vec::new())?),
        };
        Ok(Index { layout: layout.clone(), catalog })
    }

    pub(super) fn mark_stale(layout: &Layout) -> io::Result<()> {
        files::create(&layout.index(STALE)).map(drop)
    }

    fn rebuild(&mut self) -> io::Result<()> {
        log::warn!("the index of {} is damaged, and is made anew", self.layout.root().display());
        self.catalog = Catalog::Read(update(&self.layout, Vec::new())?);
        Ok(())
    }

    /// How many records there are, with those that are starting or cannot be read.
    pub(crate) fn count(&self) -> usize {
        match &self.catalog {
            Catalog::Saved(_, count) => *count,
            Catalog::Read(entries) => entries.len(),
        }
    }

    /// Up to `most`, newest first, after the `skipped` newest.
    fn entries(&mut self, skipped: usize, most: usize) -> io::Result<Vec<Entry>> {
        let end = self.count().saturating_sub(skipped);
        let range = end.saturating_sub(most)..end;
        let entries = match &self.catalog {
            Catalog::Saved(file, _) => read_entries(file, range)?,
            Catalog::Read(entries) => Some(entries[range].to_vec()),
        };
        match entries {
            Some(entries) => Ok(entries.into_iter().rev().collect()),
            None => self.rebuild().and_then(|()| self.entries(skipped, most)),
        }
    }

    /// Up to `most` ids, newest first, after the `skipped` newest, and whether each is one-shot.
    pub(crate) fn newest(
        &mut self,
        skipped: usize,
        most: usize,
    ) -> io::Result<Vec<(ProcessId, bool)>> {
        Ok(self.entries(skipped, most)?.into_iter().map(|it| (it.id, it.one_shot)).collect())
    }

    fn members(&mut self, set: &str) -> io::Result<Vec<ProcessId>> {
        if let Some(ids) = ids_in(&self.layout.index(set))? {
            return Ok(ids);
        }
        if !self.layout.is_absent() {
            self.rebuild()?;
        }
        Ok(ids_in(&self.layout.index(set))?.unwrap_or_default())
    }

    /// All that may have a keeper.
    pub(crate) fn running(&mut self) -> io::Result<Vec<ProcessId>> {
        self.members(RUNNING)
    }

    /// Those, and all that were lost or left survivors. Every other has exited, and left nothing.
    pub(crate) fn unfinished(&mut self) -> io::Result<HashSet<ProcessId>> {
        // In this order, since a record is put among the lost before it is taken from the others.
        Ok(self.running()?.into_iter().chain(self.members(LOST)?).collect())
    }

    /// The newest record that has this name and can be read.
    pub(crate) fn named(&mut self, name: &str) -> io::Result<Option<Stored>> {
        self.follow((NAMES, hash(name)))
    }

    /// The same by the catalog alone, which is slower and does not miss a name whose link has gone.
    pub(crate) fn search_named(&mut self, name: &str) -> io::Result<Option<Stored>> {
        self.search((NAMES, hash(name)))
    }

    /// The newest shell of this terminal.
    pub(crate) fn terminal(&mut self, name: &str) -> io::Result<Option<Stored>> {
        self.follow((TERMINALS, hash(name)))
    }

    /// The newest shell of each terminal, in no order.
    pub(crate) fn terminals(&mut self) -> io::Result<Vec<Stored>> {
        let links = files::optional(files::names(&self.layout.index(TERMINALS)))?;
        let names: HashSet<u64> = match (&self.catalog, links) {
            (Catalog::Saved(..), Some(links)) => {
                links.iter().filter_map(|name| u64::from_str_radix(name, 16).ok()).collect()
            }
            _ => self.shells()?.map(|entry| entry.name).collect(),
        };
        names.into_iter().filter_map(|name| self.follow((TERMINALS, name)).transpose()).collect()
    }

    fn shells(&mut self) -> io::Result<impl Iterator<Item = Entry> + use<>> {
        let all = self.entries(0, usize::MAX)?;
        Ok(all.into_iter().filter(|entry| entry.kind == Some(Kind::Terminal)))
    }

    /// The ids of all the shells that the terminals with these names have had.
    pub(crate) fn shells_of(&mut self, names: &[String]) -> io::Result<HashSet<ProcessId>> {
        let names: HashSet<u64> = names.iter().map(|name| hash(name)).collect();
        Ok(self.shells()?.filter(|entry| names.contains(&entry.name)).map(|one| one.id).collect())
    }

    fn follow(&mut self, link: (&'static str, u64)) -> io::Result<Option<Stored>> {
        if matches!(self.catalog, Catalog::Read(_)) {
            return self.search(link);
        }
        let target = match fs::read_link(link_path(&self.layout, link)) {
            Err(error)
                if error.kind() == io::ErrorKind::NotFound
                    && self.layout.index(link.0).is_dir() =>
            {
                return Ok(None);
            }
            target => target.ok().and_then(|target| ProcessId::parse(target.to_str()?)),
        };
        match target.as_ref().map(|id| self.layout.try_load(id)).transpose()? {
            Some(Ok(stored)) if leads_to(link, &stored) => return Ok(Some(stored)),
            // It is starting, or cannot be read.
            Some(Err(_)) if target.is_some_and(|id| self.layout.folder(&id).path().exists()) => {}
            _ => self.rebuild()?,
        }
        self.search(link)
    }

    fn search(&mut self, link: (&'static str, u64)) -> io::Result<Option<Stored>> {
        for entry in self.entries(0, usize::MAX)? {
            if entry.links().any(|own| own == link)
                && let Ok(stored) = self.layout.try_load(&entry.id)?
                && leads_to(link, &stored)
            {
                return Ok(Some(stored));
            }
        }
        Ok(None)
    }
}

fn leads_to(link: (&'static str, u64), stored: &Stored) -> bool {
    Entry::of(&stored.record.id, Some(&stored.record)).links().any(|own| own == link)
}

/// Brings `known` up to date with the folder of records, and saves it if no start is under way.
fn update(layout: &Layout, known: Vec<Entry>) -> io::Result<Vec<Entry>> {
    log_failure("make the index", ensure_folders(layout));
    // Reading records is slow, so most of it is done before starts are made to wait.
    let mut entries = reconcile(layout, known.clone())?;
    let saved = locked(layout, (LockMode::Exclusive, Duration::ZERO), |is_locked| {
        if is_locked {
            files::remove(&layout.index(STALE))?;
            let as_of = layout.processes().metadata()?.modified()?;
            entries = reconcile(layout, entries.clone())?;
            save(layout, &known, &entries)?;
            files::open_to_write(&layout.index(CATALOG))?.set_modified(as_of)?;
        }
        Ok(())
    });
    if log_failure("save the index", saved).is_none() {
        log_failure("remove the catalog", files::remove(&layout.index(CATALOG)));
    }
    Ok(entries)
}

fn reconcile(layout: &Layout, mut entries: Vec<Entry>) -> io::Result<Vec<Entry>> {
    let mut unknown: HashSet<ProcessId> = layout.ids()?.into_iter().collect();
    entries.retain(|entry| entry.kind.is_some() && unknown.remove(&entry.id));
    let mut found = Vec::new();
    for id in unknown {
        let (folder, loaded) = (layout.folder(&id), layout.try_load(&id)?);
        let is_settled = loaded
            .as_ref()
            .is_ok_and(|stored| stored.status.is_over() && stored.status.state != State::Lost);
        if !is_settled && !layout.index(RUNNING).join(&*id).exists() {
            // Its folder may be on another file system, or have no lock file.
            let added = add_running(layout, &id, &folder.join(LOCK)).map(drop);
            let empty = |_| files::open_or_create(&layout.index(RUNNING).join(&*id)).map(drop);
            log_failure("add to the index", added.or_else(empty));
        }
        // One that runs is the newest of its name, whatever has been done to the clock.
        let runs = loaded.as_ref().is_ok_and(|stored| !stored.status.state.has_ended());
        let record = match loaded {
            Err(LoadError::Gone) => folder.record().ok(),
            loaded => loaded.ok().map(|stored| stored.record),
        };
        let started = record.as_ref().map_or(Timestamp::MAX, |record| record.started_at);
        found.push((started, runs, Entry::of(&id, record.as_ref())));
    }
    let mut latest = HashMap::new();
    found.sort_by_key(|&(started, ..)| started);
    latest.extend(found.iter().map(|(started, _, entry)| (entry.name, *started)));
    found.sort_by_key(|(started, runs, entry)| match *runs && entry.name != 0 {
        true => (latest[&entry.name], true),
        false => (*started, false),
    });
    entries.extend(found.into_iter().map(|(.., entry)| entry));
    Ok(entries)
}

fn save(layout: &Layout, before: &[Entry], entries: &[Entry]) -> io::Result<()> {
    fn newest(entries: &[Entry]) -> HashMap<(&'static str, u64), &ProcessId> {
        entries.iter().flat_map(|entry| entry.links().map(|link| (link, &entry.id))).collect()
    }
    let (old, new) = (newest(before), newest(entries));
    for (&link, &id) in new.iter().filter(|(link, id)| old.get(*link) != Some(*id)) {
        files::link(&**id, &link_path(layout, link))?;
    }
    for folder in [NAMES, TERMINALS] {
        for name in files::names(&layout.index(folder))? {
            if !u64::from_str_radix(&name, 16).is_ok_and(|name| new.contains_key(&(folder, name))) {
                files::remove(&layout.index(folder).join(name))?;
            }
        }
    }
    for id in ids_in(&layout.index(LOST))?.unwrap_or_default() {
        if !layout.folder(&id).path().exists() {
            files::remove(&layout.index(LOST).join(&*id))?;
        }
    }
    let text: String = [header()?].into_iter().chain(entries.iter().map(Entry::line)).collect();
    files::replace(&layout.index(CATALOG), text.as_bytes())
}
