//! Recent output, cut in the middle to fit.

use std::ops::ControlFlow::{Break, Continue};

use serde::Serialize;

use super::gate::Intent;
use super::lines::Lines;
use super::{MAX_CHARS, Process, ProcessInfo, clip};
use crate::Result;
use crate::session::Snapshot;
use crate::store::Stored;

const LAST_LINES: u64 = 20;

/// Which output [`Process::poll`] returns: by default the last 20 lines.
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Poll {
    pub(super) since: Option<u64>,
    pub(super) max_chars: usize,
}

impl Default for Poll {
    fn default() -> Poll {
        Poll { since: None, max_chars: MAX_CHARS }
    }
}

impl Poll {
    /// The last 20 lines.
    pub fn new() -> Poll {
        Poll::default()
    }

    /// The lines from this number on, such as an earlier `next_offset`.
    pub fn since(self, line: u64) -> Poll {
        Poll { since: Some(line), ..self }
    }

    /// The cap on the text, instead of 16,000 characters.
    pub fn max_chars(self, max_chars: usize) -> Poll {
        Poll { max_chars, ..self }
    }
}

/// A process and its recent output.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Output {
    /// The process.
    #[serde(flatten)]
    pub process: ProcessInfo,
    /// Lines joined by newlines, an unfinished last one included. A cut keeps the start and the end.
    pub output: String,
    /// The lines left out: by a cut, by the log's cap, or because only the last 20 were asked for.
    pub omitted_lines: u64,
    /// The number of the first line that was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted_from: Option<u64>,
    /// The characters cut from the end of lines that were too long to fit.
    pub omitted_chars: u64,
    /// The `since` that gets what comes next. It never passes an unfinished line.
    pub next_offset: u64,
    /// What a full-screen program shows, while one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
}

impl Process {
    /// Its state and recent output, without waiting.
    pub fn poll(&self, poll: Poll) -> Result<Output> {
        let mut link = self.link(Intent::Read)?;
        let snapshot = link.look(true)?;
        Output::new(&link.stored, &snapshot, &Lines::open(&link.stored, &snapshot)?, poll)
    }
}

impl Output {
    pub(super) fn new(
        stored: &Stored,
        snapshot: &Snapshot,
        lines: &Lines,
        poll: Poll,
    ) -> Result<Output> {
        let asked = poll.since.unwrap_or(0).min(lines.total());
        let from = poll.since.unwrap_or(lines.total().saturating_sub(LAST_LINES));
        let Excerpt { shown, omitted_chars, .. } = excerpt(lines, from, poll.max_chars)?;
        let omitted_lines = (lines.total() - asked).saturating_sub(shown.len() as u64);
        let in_a_row =
            shown.iter().zip(asked..).take_while(|((number, _), next)| number == next).count();
        Ok(Output {
            process: ProcessInfo::new(&stored.record, snapshot, poll.max_chars),
            output: shown.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n"),
            omitted_lines,
            omitted_from: (omitted_lines > 0).then_some(asked + in_a_row as u64),
            omitted_chars,
            next_offset: lines.finished,
            screen: snapshot
                .tail
                .screen
                .as_ref()
                .map(|screen| clip(screen, poll.max_chars).0.to_owned()),
        })
    }
}

#[derive(Default)]
struct Excerpt {
    shown: Vec<(u64, String)>,
    /// The characters in `shown`, with a newline after each line.
    size: usize,
    omitted_chars: u64,
}

impl Excerpt {
    /// Adds the lines from `from` on, while they fit in a size of `room`; of the first, as much as
    /// fits. Returns whether that was all of them, whole.
    fn fill(&mut self, lines: &Lines, from: u64, room: usize) -> Result<bool> {
        let (before, mut whole) = (self.shown.len(), true);
        lines.scan(from, |number, line| {
            let (start, cut) = clip(line, room.saturating_sub(self.size + 1));
            whole = cut == 0 && self.size < room;
            if whole || (self.shown.len() == before && !start.is_empty()) {
                self.size += start.chars().count() + 1;
                self.omitted_chars += cut;
                self.shown.push((number, start.to_owned()));
            }
            if whole { Continue(()) } else { Break(()) }
        })?;
        Ok(whole)
    }
}

fn excerpt(lines: &Lines, from: u64, max_chars: usize) -> Result<Excerpt> {
    let room = max_chars.saturating_add(1);
    let mut all = Excerpt::default();
    if all.fill(lines, from, room)? || from + 1 == lines.total() {
        return Ok(all);
    }
    let mut ends = Excerpt::default();
    ends.fill(lines, from, room / 2)?;
    let after = ends.shown.last().map_or(from, |(number, _)| number + 1);
    ends.fill(lines, start_of_last(lines, after, room - ends.size)?, room)?;
    Ok(ends)
}

/// Where the last lines that fit in `room` start, from `earliest` on. At least one is counted in.
fn start_of_last(lines: &Lines, earliest: u64, room: usize) -> Result<u64> {
    // A log reads forwards only, so look at ever more of its end until that is too much.
    let mut count = 4u64;
    loop {
        let from = lines.total().saturating_sub(count).max(earliest);
        let mut sizes = Vec::new();
        lines.scan(from, |number, line| {
            sizes.push((number, line.chars().count() + 1));
            Continue(())
        })?;
        let mut size = 0;
        let first_over = sizes.iter().rposition(|&(_, one)| {
            size += one;
            size > room
        });
        match first_over {
            Some(over) => return Ok(sizes.get(over + 1).unwrap_or(&sizes[over]).0),
            // Further back there may be only a gap, and then the lines that come before it.
            None if from == earliest || (sizes.len() as u64) < lines.total() - from => {
                return Ok(from);
            }
            None => count = count.saturating_mul(4),
        }
    }
}
