//! Making a record, and a keeper's writes to it.
//!
//! The room and the file descriptors for those are had before the job starts, so that a shortage
//! of either costs no exit code and nothing that has been shown.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::Duration;

use super::events::{EventWriter, can_have_events};
use super::folder::{
    COMMANDS, EVENTS, EXIT_EVENT, Folder, LOCK, RECORD, Record, Remains, STATUS, StatusFile,
    Stored, TAIL,
};
use super::index::{self, Index};
use super::layout::{Layout, NEW};
use super::log::{LogLimits, LogWriter};
use super::rolling::Appender;
use super::room::{self, Spares};
use super::{commands, files, sweep};
use crate::model::{Command, EventKind, Kind, ProcessId, Status};
use crate::os::lock::{self, LockMode};
use crate::os::{Identity, log_failure};
use crate::transcript::Tail;
use crate::{Error, Result};

/// Room for the tail of a job on pipes, and for that of a terminal of the usual size with a
/// full-screen program on it.
const TAIL_BYTES: [usize; 2] = [4 << 10, 16 << 10];
const EXIT_EVENT_BYTES: usize = 512;
/// How long a start waits for another with the same name.
const NAME_TIMEOUT: Duration = Duration::from_secs(20);

/// Keeps other starts from taking a name. It holds up no start of another name.
#[derive(Debug)]
struct NameLock(PathBuf, #[expect(dead_code, reason = "closing it frees the lock")] File);

impl NameLock {
    fn take(layout: &Layout, name: &str) -> io::Result<NameLock> {
        let path = layout.jobs(&format!("name-{:016x}.lock", files::hash(name.as_bytes())));
        loop {
            let file = files::open_or_create(&path)?;
            let held = || io::Error::other(format!("another start of {name:?} is under way"));
            std::mem::forget(
                lock::lock(&file, LockMode::Exclusive, NAME_TIMEOUT)?.ok_or_else(held)?,
            );
            // Its last holder removes it.
            if file.metadata()?.nlink() > 0 {
                return Ok(NameLock(path, file));
            }
        }
    }
}

impl Drop for NameLock {
    fn drop(&mut self) {
        log_failure("remove the lock of a name", fs::remove_file(&self.0));
    }
}

/// An id, and the right to a name, for a record that is yet to be made.
#[derive(Debug)]
pub(crate) struct Draft {
    pub id: ProcessId,
    layout: Layout,
    name: Option<NameLock>,
}

fn failed(layout: &Layout, error: io::Error) -> Error {
    Error::io(format_args!("make a record in {}", layout.root().display()), error)
}

impl Draft {
    /// Refuses a name that a running process has.
    pub(super) fn new(layout: Layout, name: Option<&str>) -> Result<Draft> {
        let failed = |error| failed(&layout, error);
        let lock = name.map(|name| NameLock::take(&layout, name)).transpose().map_err(failed)?;
        if let Some(name) = name
            && let Some(twin) =
                Index::open(&layout).and_then(|mut all| all.named(name)).map_err(failed)?
            && !twin.status.state.has_ended()
        {
            return Err(Error::invalid(format!(
                "a process named {name:?} is running as {}; kill it first, or pick another name",
                twin.record.id
            )));
        }
        loop {
            let id = ProcessId::random()?;
            if !layout.folder(&id).path().exists() {
                return Ok(Draft { id, layout, name: lock });
            }
        }
    }

    /// Makes the record, whose log goes on from that of an `earlier` shell. Readers pass over it
    /// until [`RecordWriter::started`], unless this process dies first: then it is lost.
    pub(crate) fn create(
        self,
        record: &Record,
        limits: LogLimits,
        earlier: Option<&Stored>,
    ) -> Result<RecordWriter> {
        let layout = self.layout.clone();
        RecordWriter::create(self, record, limits, earlier).map_err(|error| failed(&layout, error))
    }
}

/// What a record has from the moment that it appears.
struct Essentials {
    lock: File,
    /// Its entry among those that run. Waiters hear of a death by this file's closing.
    running: (PathBuf, File),
    status: File,
    log: LogWriter,
    first: (u64, u64),
}

fn status_json(status: &Status, tail: &Tail) -> io::Result<Vec<u8>> {
    let (final_lines, last_write) = (tail.live.first, tail.last_write.clone());
    Ok(serde_json::to_vec(&StatusFile { status: status.clone(), final_lines, last_write })?)
}

impl Essentials {
    /// Makes them in `draft`, and renames that, so that the record appears whole or not at all.
    fn publish(
        (layout, draft): (&Layout, &Folder),
        record: &Record,
        limits: LogLimits,
        earlier: Option<&Stored>,
    ) -> io::Result<Essentials> {
        files::create_folder(draft.path())?;
        let lock = files::create(&draft.join(LOCK))?;
        lock.lock()?;
        files::create(&draft.join(RECORD))?.write_all(&serde_json::to_vec(record)?)?;
        // The keeper stands for the job until that starts. The block that this takes is room
        // enough for every later status.
        let mut status = files::create(&draft.join(STATUS))?;
        status
            .write_all(&status_json(&Status::running(record.keeper.clone()), &Tail::default())?)?;
        let mut log = LogWriter::create(draft, limits)?;
        let first = earlier.map_or(Ok((0, 1)), |old| commands::inherit(draft, old, &mut log))?;
        log.keep_room(first.0, 0)?;
        let entry = index::add_running(layout, &record.id, &draft.join(LOCK))?;
        let running = files::open_to_write(&entry).map(|file| (entry, file))?;
        let folder = layout.folder(&record.id);
        fs::rename(draft.path(), folder.path())?;
        log.move_to(&folder);
        Ok(Essentials { lock, running, status, log, first })
    }
}

/// The one writer of a record. It holds the lock that says that the record has a keeper.
///
/// Dropped before [`RecordWriter::started`], it removes the record.
#[derive(Debug)]
pub(crate) struct RecordWriter {
    /// The numbers of the first line and the first command that are to come.
    pub first_line: u64,
    pub first_command: u64,
    folder: Folder,
    /// Until the job has started. It is dropped while the lock is still held.
    unstarted: Option<Unstarted>,
    lock: File,
    running: (PathBuf, File),
    status: File,
    log: LogWriter,
    tail: Option<Spares>,
    /// The tail's file holds something that the log does not.
    tail_on_disk: bool,
    journal: Option<EventWriter>,
    commands: Option<Appender>,
    events: Option<Appender>,
    /// Until the event has been stored.
    exit_event: Option<File>,
}

/// Removes a record whose job never started.
#[derive(Debug)]
struct Unstarted(Draft, bool);

impl Drop for Unstarted {
    fn drop(&mut self) {
        let Unstarted(Draft { layout, id, .. }, false) = self else { return };
        let draft = files::remove(layout.folder(&format!("{NEW}{id}")).path());
        log_failure("remove a record that never ran", draft.and(sweep::remove(layout, id)));
    }
}

impl RecordWriter {
    fn create(
        draft: Draft,
        record: &Record,
        limits: LogLimits,
        earlier: Option<&Stored>,
    ) -> io::Result<RecordWriter> {
        let (layout, unstarted) = (draft.layout.clone(), Unstarted(draft, false));
        let journal = can_have_events(record).then(|| EventWriter::open(&layout, record));
        let (journal, draft) =
            (journal.transpose()?, layout.folder(&format!("{NEW}{}", record.id)));
        let publish = || Essentials::publish((&layout, &draft), record, limits, earlier);
        let Essentials { lock, running, status, log, first } =
            index::add(&layout, record, publish)?;
        let (folder, is_terminal) = (layout.folder(&record.id), record.kind == Kind::Terminal);
        let has_events = is_terminal || !record.watch.is_empty();
        let exit_event = || files::reserve(&folder.join(EXIT_EVENT), EXIT_EVENT_BYTES);
        // A job on pipes seldom has a tail, so its spares wait for the first.
        let tail = record.size.map(|_| Spares::create(folder.join(TAIL), TAIL_BYTES[1]));
        Ok(RecordWriter {
            first_line: first.0,
            first_command: first.1,
            tail: tail.transpose()?,
            tail_on_disk: false,
            commands: is_terminal.then(|| COMMANDS.open(folder.path())).transpose()?,
            events: has_events.then(|| EVENTS.open(folder.path())).transpose()?,
            exit_event: record.notify.then(exit_event).transpose()?,
            unstarted: Some(unstarted),
            folder,
            lock,
            running,
            status,
            log,
            journal,
        })
    }

    /// The record's folder, which never moves.
    pub(crate) fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Replaces the fixed part, as when a container has said which shell it has.
    pub(crate) fn describe(&self, record: &Record) -> io::Result<()> {
        files::replace(&self.folder.join(RECORD), &serde_json::to_vec(record)?)
    }

    /// Shows the record, whose job runs under `leader`, and lets other starts try for its name.
    pub(crate) fn started(&mut self, record: &Record, leader: &Identity) -> io::Result<()> {
        self.write_status(status_json(&Status::running(leader.clone()), &Tail::default())?)?;
        if let Some(mut unstarted) = self.unstarted.take() {
            unstarted.1 = true;
            unstarted.0.name = None;
        }
        let (marker, container) = (record.marker.clone(), record.container.clone());
        let remains = serde_json::to_vec(&Remains { leader: leader.clone(), marker, container })?;
        log_failure("note how to find the job", self.lock.write_all_at(&remains, 0));
        Ok(())
    }

    /// Final lines, numbered from `first`.
    pub(crate) fn lines(&mut self, first: u64, text: &str) {
        self.log.append(first, text);
    }

    pub(crate) fn command(&mut self, command: &Command) -> io::Result<()> {
        let json = serde_json::to_vec(command)?;
        self.commands.as_mut().map_or(Ok(()), |commands| commands.append(json))
    }

    /// A watch's event, or a command's.
    pub(crate) fn event(&mut self, kind: EventKind) -> io::Result<()> {
        let (Some(journal), Some(events)) = (&mut self.journal, &mut self.events) else {
            return Ok(());
        };
        journal.add(kind, |json| events.append(json))
    }

    pub(crate) fn tail(&mut self, tail: &Tail) -> io::Result<()> {
        let path = self.folder.join(TAIL);
        if tail.live.lines.is_empty() && tail.screen.is_none() {
            let was_on_disk = std::mem::take(&mut self.tail_on_disk);
            return if was_on_disk { fs::remove_file(path) } else { Ok(()) };
        }
        // What has been shown must find room in the log once it is final.
        let due = tail.live.lines.iter().map(|line| line.len() as u64 + 1).sum();
        log_failure("set room aside for the log", self.log.keep_room(tail.live.first, due));
        let spares = match &mut self.tail {
            Some(spares) => spares,
            none => none.insert(Spares::create(path, TAIL_BYTES[0])?),
        };
        spares.replace(serde_json::to_vec(tail)?)?;
        self.tail_on_disk = true;
        Ok(())
    }

    /// Stores the exit event, if that is due, and then the status.
    pub(crate) fn status(&mut self, status: &Status, tail: &Tail) -> io::Result<()> {
        if let Some(journal) = &mut self.journal
            && let Some(file) = self.exit_event.take_if(|_| status.state.has_ended())
        {
            let exit = EventKind::Exit { state: status.state.clone() };
            log_failure("store the exit", journal.add(exit, |json| file.write_all_at(&json, 0)));
        }
        if !status.is_over() {
            return self.write_status(status_json(status, tail)?);
        }
        self.log.close();
        self.commands.take().into_iter().chain(self.events.take()).for_each(Appender::close);
        if self.tail.take().is_some() {
            room::remove_spares(&self.folder.join(TAIL));
        }
        self.write_status(status_json(status, tail)?)?;
        self.lock.set_len(0)?;
        // If the journal lacks an event, the entry stays for a later call to find.
        if self.journal.as_ref().is_none_or(|journal| !journal.is_behind) {
            files::optional(fs::remove_file(&self.running.0))?;
        }
        Ok(())
    }

    /// In place, which takes no new block and no file descriptor.
    fn write_status(&mut self, mut json: Vec<u8>) -> io::Result<()> {
        let file = self.status.metadata()?;
        if file.nlink() == 0 {
            return files::replace(&self.folder.join(STATUS), &json);
        }
        json.resize(json.len().max(file.len().min(files::LARGEST_FILE) as usize), b' ');
        self.status.write_all_at(&json, 0)
    }
}
