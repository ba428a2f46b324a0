//! Reading a log as it grows.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use crate::keeper::{Link, Wake};
use crate::model::ProcessId;
use crate::session::Snapshot;
use crate::transcript::QUIET;
use crate::{ErrorCode, Result};

/// An item holds about this much text at most.
const BATCH_BYTES: usize = 1 << 20;

/// A process's output as it comes, from [`Process::follow`](crate::Process::follow).
///
/// `next` blocks until there is more. It ends when the process and its survivors have, or after
/// any error but `interrupted`.
#[derive(Debug)]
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
    let mut link = admit(context, id, Intent::Read)?;
    let snapshot = link.look(false)?;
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

    fn step(&mut self) -> Result<Option<Followed>> {
        loop {
            let lines = OutputLines::open(&self.link.stored, &self.snapshot)?;
            let last = !self.waits || !self.link.stored.kept || self.snapshot.status.is_over();
            let end = if self.waits { lines.finished } else { self.at_start };
            if self.next < end {
                return self.finished_lines(&lines, end).map(Some);
            }
            if last {
                return Ok(None);
            }
            let quiet = self.snapshot.quiet_for >= QUIET;
            // What lies past the cursor is about to be drawn over, as cargo's progress bar is.
            let pending =
                lines.tail.live.before_cursor().filter(|&(number, _)| number == self.next);
            if let Some((offset, text)) =
                pending.filter(|&(_, text)| quiet && text != self.unfinished)
            {
                text.clone_into(&mut self.unfinished);
                return Ok(Some(Followed::Unfinished { offset, text: text.to_owned() }));
            }
            drop(lines);
            let timeout = if quiet { Duration::MAX } else { QUIET - self.snapshot.quiet_for };
            self.snapshot =
                self.link.observe(Wake::After(self.snapshot.version), timeout, false)?;
        }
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
        let step = (!self.failed).then(|| self.step().transpose())??;
        self.failed = step.as_ref().is_err_and(|error| error.code() != ErrorCode::Interrupted);
        Some(step)
    }
}
