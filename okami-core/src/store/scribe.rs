//! A keeper's writes to its own folder. The room and the descriptors for them are had before the
//! job starts, so that a shortage of either costs no exit code and nothing that has been shown.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;

use super::commands::COMMANDS;
use super::events::{EVENTS, EXIT_EVENT};
use super::folder::{STATUS, StatusFile, TAIL};
use super::rolling::Appender;
use super::room::Spares;
use super::{Folder, Journal, LogWriter, Record, files};
use crate::model::{Command, EventKind, Kind, ProcessId, Status};
use crate::transcript::Tail;

/// Room for the tail of a job on pipes, and for that of a terminal of the usual size with a
/// full-screen program on it.
const TAIL_BYTES: [usize; 2] = [4 << 10, 16 << 10];

#[derive(Debug)]
pub(crate) struct Scribe {
    id: ProcessId,
    folder: Folder,
    log: LogWriter,
    journal: Journal,
    status: Spares,
    tail: Spares,
    /// The tail's file holds something that the log does not.
    tail_on_disk: bool,
    commands: Option<Appender>,
    events: Option<Appender>,
    /// Until the event has been stored.
    exit_event: Option<File>,
}

impl Scribe {
    /// `log` is about to get the line numbered `first_line`.
    pub(crate) fn new(
        record: &Record,
        folder: Folder,
        (mut log, first_line): (LogWriter, u64),
        journal: Journal,
    ) -> io::Result<Scribe> {
        let is_terminal = record.kind == Kind::Terminal;
        let has_events = is_terminal || !record.watch.is_empty();
        let exit_event = || files::reserve(&folder.join(EXIT_EVENT), files::RESERVED_BYTES);
        log.keep_room(first_line, 0)?;
        Ok(Scribe {
            id: record.id.clone(),
            status: Spares::create(folder.join(STATUS), files::RESERVED_BYTES)?,
            tail: Spares::create(
                folder.join(TAIL),
                TAIL_BYTES[usize::from(record.size.is_some())],
            )?,
            tail_on_disk: false,
            commands: is_terminal.then(|| COMMANDS.open(folder.path())).transpose()?,
            events: has_events.then(|| EVENTS.open(folder.path())).transpose()?,
            exit_event: record.notify.then(exit_event).transpose()?,
            folder,
            log,
            journal,
        })
    }

    /// Final lines, numbered from `first`.
    pub(crate) fn lines(&mut self, first: u64, text: &str) {
        self.log.append(first, text);
    }

    pub(crate) fn command(&mut self, command: &Command) -> io::Result<()> {
        let json = serde_json::to_vec(command)?;
        self.commands.as_mut().map_or(Ok(()), |commands| commands.append(&json))
    }

    /// A watch's event, or a command's.
    pub(crate) fn event(&mut self, kind: EventKind) -> io::Result<()> {
        let Some(events) = &mut self.events else { return Ok(()) };
        self.journal.add(&self.id, kind, |json| events.append(json))
    }

    pub(crate) fn tail(&mut self, tail: &Tail) -> io::Result<()> {
        // What has been shown must find room in the log once it is final.
        let due = tail.live.lines.iter().map(|line| line.len() as u64 + 1).sum();
        let _ = self.log.keep_room(tail.live.first, due);
        if !tail.live.lines.is_empty() || tail.screen.is_some() {
            self.tail.replace(serde_json::to_vec(tail)?)?;
            self.tail_on_disk = true;
        } else if std::mem::take(&mut self.tail_on_disk) {
            fs::remove_file(self.folder.join(TAIL))?;
        }
        Ok(())
    }

    /// Stores the exit event, if that is due, and then the status.
    pub(crate) fn status(&mut self, status: &Status, tail: &Tail) -> io::Result<()> {
        if let Some(file) = self.exit_event.take_if(|_| status.state.has_ended()) {
            let exit = EventKind::Exit { state: status.state.clone() };
            let _ = self.journal.add(&self.id, exit, |json| file.write_all_at(json, 0));
        }
        if status.is_over() {
            self.log.close();
            self.commands.take().into_iter().chain(self.events.take()).for_each(Appender::close);
            self.tail.give_back();
        }
        let (final_lines, last_write) = (tail.live.first, tail.last_write.clone());
        let json =
            serde_json::to_vec(&StatusFile { status: status.clone(), final_lines, last_write })?;
        // An end is saved twice at most, so no spare is written again under a reader.
        if !status.state.has_ended() {
            return files::replace(&self.folder.join(STATUS), &json);
        }
        self.status.replace(json)?;
        if status.is_over() {
            self.status.give_back();
        }
        Ok(())
    }
}
