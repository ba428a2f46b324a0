//! Reading a log as it grows.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use crate::client::{Link, Watcher};
use crate::model::ProcessId;
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::session::{Snapshot, Watch};
use crate::transcript::QUIET;
use crate::{ErrorCode, Result};

/// An item holds about this much text at most.
const BATCH_BYTES: usize = 1 << 20;

/// A process's output as it comes, from [`Process::follow`](crate::Process::follow).
///
/// `next` blocks until there is more. It ends when the process and its survivors have, or after
/// any error but `interrupted`.
#[derive(Debug, Clone)]
#[must_use]
pub struct Follow {
    link: Link,
    snapshot: Snapshot,
    /// The number of the first line not yet given as finished.
    next: u64,
    /// What has been given of that line.
    unfinished: String,
    /// How many lines there were when following began.
    at_start: u64,
    waits: bool,
    failed: bool,
}

/// One step of a [`Follow`].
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

pub(crate) fn follow(context: &Context, id: &ProcessId, lines: u64) -> Result<Follow> {
    let (link, snapshot) = admit(context, id, Intent::Read)?.look(false).wait()?;
    let all = OutputLines::open(&link.stored, &snapshot)?;
    let next = all.total().saturating_sub(lines).min(all.finished);
    Ok(Follow {
        link,
        snapshot,
        next,
        unfinished: String::new(),
        at_start: all.total(),
        waits: true,
        failed: false,
    })
}

impl Follow {
    /// Ends at what the process had written when following began, instead of waiting for more.
    pub fn so_far(self) -> Follow {
        Follow { waits: false, ..self }
    }

    /// Finishes with the next item, and with itself as it is after that.
    pub(crate) fn advance(self) -> Pending<(Follow, Option<Followed>)> {
        self.advance_with(None)
    }

    fn advance_with(mut self, watcher: Option<Watcher>) -> Pending<(Follow, Option<Followed>)> {
        Pending::begin(|| {
            let (item, is_last) = (
                self.take_item()?,
                !self.waits || !self.link.stored.kept || self.snapshot.status.is_over(),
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
        let end = if self.waits { lines.finished } else { self.at_start };
        if self.next < end {
            return self.finished_lines(&lines, end).map(Some);
        }
        let is_shown = self.waits && self.snapshot.quiet_for >= QUIET;
        // What lies past the cursor is about to be drawn over, as cargo's progress bar is.
        let line =
            lines.tail.live.before_cursor().filter(|&(number, text)| {
                is_shown && number == self.next && text != self.unfinished
            });
        Ok(line.map(|(offset, text)| {
            text.clone_into(&mut self.unfinished);
            Followed::Unfinished { offset, text: text.to_owned() }
        }))
    }

    fn finished_lines(&mut self, lines: &OutputLines, end: u64) -> Result<Followed> {
        let (offset, mut text, mut resumes) = (self.next, String::new(), end);
        self.unfinished.clear();
        lines.scan(offset, |number, line| {
            if number != self.next || number >= end || text.len() >= BATCH_BYTES {
                resumes = number.min(end);
                return Break(());
            }
            text.extend([line, "\n"]);
            self.next += 1;
            Continue(())
        })?;
        if text.is_empty() {
            self.next = resumes;
            return Ok(Followed::Dropped { offset, count: resumes - offset });
        }
        Ok(Followed::Lines { offset, text })
    }
}

impl Iterator for Follow {
    type Item = Result<Followed>;

    fn next(&mut self) -> Option<Result<Followed>> {
        let advanced = (!self.failed).then(|| self.clone().advance().wait())?;
        let step = advanced.map(|(follow, item)| (*self = follow, item).1).transpose()?;
        self.failed = step.as_ref().is_err_and(|error| error.code() != ErrorCode::Interrupted);
        Some(step)
    }
}
