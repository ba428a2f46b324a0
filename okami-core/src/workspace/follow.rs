//! Reading a log as it grows.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use crate::Result;
use crate::client::{Link, Watcher};
use crate::model::ProcessId;
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::session::{Snapshot, Watch};
use crate::transcript::QUIET;

/// An item holds about this much text at most.
const BATCH_BYTES: usize = 1 << 20;

/// The state behind a [`Follow`](crate::Follow).
#[derive(Debug, Clone)]
pub(crate) struct LogReader {
    link: Link,
    snapshot: Snapshot,
    pub position: Position,
}

/// How far a [`LogReader`] has got.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Position {
    /// The number of the first line not yet given as finished.
    next: u64,
    /// What has been given of that line.
    unfinished: String,
    /// How many lines there were when following began.
    at_start: u64,
    /// It goes on past those.
    pub waits: bool,
}

/// One step of a [`Follow`](crate::Follow).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Followed {
    /// Finished lines. Each comes once.
    #[non_exhaustive]
    Lines {
        /// The number of the first.
        offset: u64,
        /// The lines, each with its newline.
        text: String,
    },
    /// A line that has no end yet, such as a prompt. It comes again when it changes or finishes.
    #[non_exhaustive]
    Unfinished {
        /// Its number.
        offset: u64,
        /// Its text up to the cursor.
        text: String,
    },
    /// Lines that the log no longer has.
    #[non_exhaustive]
    Dropped {
        /// The number of the first.
        offset: u64,
        /// How many.
        count: u64,
    },
}

pub(crate) fn follow(context: &Context, id: &ProcessId, lines: u64) -> Result<LogReader> {
    let reader = resume(context, id, Position::default())?;
    let all = OutputLines::open(&reader.link.stored, &reader.snapshot)?;
    let (next, at_start) = (all.total().saturating_sub(lines).min(all.finished), all.total());
    Ok(LogReader {
        position: Position { next, unfinished: String::new(), at_start, waits: true },
        ..reader
    })
}

pub(crate) fn resume(context: &Context, id: &ProcessId, position: Position) -> Result<LogReader> {
    let (link, snapshot) = admit(context, id, Intent::Read)?.look(false).wait()?;
    Ok(LogReader { link, snapshot, position })
}

impl LogReader {
    /// Finishes with the next item, and with itself as it is after that.
    pub(crate) fn advance(self) -> Pending<(LogReader, Option<Followed>)> {
        self.advance_with(None)
    }

    fn advance_with(mut self, watcher: Option<Watcher>) -> Pending<(LogReader, Option<Followed>)> {
        Pending::begin(|| {
            let (item, is_last) = (
                self.take_item()?,
                !self.position.waits || !self.link.stored.kept || self.snapshot.status.is_over(),
            );
            let changed = match watcher {
                _ if item.is_some() || is_last => return Ok(Pending::ready(Ok((self, item)))),
                Some(watcher) => watcher.next(deadline(Duration::MAX)),
                None => {
                    Watcher::start(self.link.clone(), Watch { output: true, ..Watch::default() })
                }
            };
            Ok(changed.then(|watcher| {
                (self.link, self.snapshot) = (watcher.link.clone(), watcher.snapshot.clone());
                Ok(self.advance_with(Some(watcher)))
            }))
        })
    }

    /// The next item that its snapshot has.
    fn take_item(&mut self) -> Result<Option<Followed>> {
        let lines = OutputLines::open(&self.link.stored, &self.snapshot)?;
        let end = if self.position.waits { lines.finished } else { self.position.at_start };
        if self.position.next < end {
            return self.finished_lines(&lines, end).map(Some);
        }
        let is_shown = self.position.waits && self.snapshot.quiet_for >= QUIET;
        // What lies past the cursor is about to be drawn over, as cargo's progress bar is.
        let line = lines.tail.live.before_cursor().filter(|&(number, text)| {
            is_shown && number == self.position.next && text != self.position.unfinished
        });
        Ok(line.map(|(offset, text)| {
            text.clone_into(&mut self.position.unfinished);
            Followed::Unfinished { offset, text: text.to_owned() }
        }))
    }

    fn finished_lines(&mut self, lines: &OutputLines, end: u64) -> Result<Followed> {
        let (offset, mut text, mut resumes) = (self.position.next, String::new(), end);
        self.position.unfinished.clear();
        lines.scan(offset, |number, line| {
            if number != self.position.next || number >= end || text.len() >= BATCH_BYTES {
                resumes = number.min(end);
                return Break(());
            }
            text.extend([line, "\n"]);
            self.position.next += 1;
            Continue(())
        })?;
        if text.is_empty() {
            self.position.next = resumes;
            return Ok(Followed::Dropped { offset, count: resumes - offset });
        }
        Ok(Followed::Lines { offset, text })
    }
}
