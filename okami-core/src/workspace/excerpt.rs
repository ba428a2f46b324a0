//! Recent output, cut in the middle to fit.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::gate::{Intent, admit};
use super::hint::hint;
use super::info::ProcessInfo;
use super::lines::OutputLines;
use super::reading::Reading;
use super::since::Since;
use super::text::{MAX_CHARS, clip, clip_highlights};
use crate::model::{Actor, Highlight, ProcessId};
use crate::pending::Pending;
use crate::session::Snapshot;
use crate::store::Stored;
use crate::{Result, redact};

pub(super) const LAST_LINES: u64 = 20;
/// Less room than this is left unused: a scrap of a line tells nothing, and passes for a whole one.
const LEAST_PART: usize = 80;

/// Which output [`Process::poll`](crate::Process::poll) returns: by default the last 20 lines.
#[derive(Debug, Clone, Copy, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Poll {
    /// Get the lines from this number on instead, such as an earlier next_offset.
    ///
    /// They start higher up if lines there have been redrawn since that number was given.
    pub(super) since: Option<u64>,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    pub(super) max_chars: usize,
}

impl Poll {
    /// The last 20 lines.
    pub fn new() -> Poll {
        Poll::default()
    }
}

/// A process and its recent output.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Output {
    /// The process.
    #[serde(flatten)]
    pub process: ProcessInfo,
    /// Lines joined by newlines, an unfinished last one included. A cut keeps the start and the end.
    pub output: String,
    /// The number of its first line.
    pub offset: u64,
    /// The lines left out: by a cut, by the log's cap, or because only the last 20 were asked for.
    pub omitted_lines: u64,
    /// The number of the first line that was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted_from: Option<u64>,
    /// The characters cut from lines that did not fit: from the end, or at a `…` in the last line.
    pub omitted_chars: u64,
    /// How many secrets are hidden in `output` and `screen`.
    pub redactions: u64,
    /// The `since` that gets what comes next. It never passes an unfinished line.
    pub next_offset: u64,
    /// What a full-screen program shows, while one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// The text that is inverse or on another background, such as a selection: with a `screen`, or
    /// while a menu among the lines takes the mouse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlights: Option<Vec<Highlight>>,
    /// Set if it has failed and confinement may be why, with the ways out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

pub(crate) fn poll(context: &Context, id: &ProcessId, poll: Poll) -> Pending<Output> {
    let (mut reading, look) = (Reading::new(context), || admit(context, id, Intent::Read));
    Pending::begin(|| Ok(look()?.look(true))).map(move |(link, snapshot)| {
        let (stored, lines) = (&link.stored, OutputLines::open(&link.stored, &snapshot)?);
        reading.begin(stored, &snapshot, poll.since.map(Since::Line), None)?;
        let poll = Poll { since: reading.start(&snapshot, &lines, None)?, ..poll };
        let output = Output::new(stored, &snapshot, &lines, poll)?;
        // The person's `top` polls all the time, and must not move their scripts' place.
        if reading.actor != Actor::Human {
            reading.finish(stored, &snapshot, &lines, None);
        }
        Ok(output)
    })
}

impl Output {
    pub(super) fn new(
        stored: &Stored,
        snapshot: &Snapshot,
        lines: &OutputLines,
        poll: Poll,
    ) -> Result<Output> {
        let asked = poll.since.unwrap_or(0).min(lines.total());
        let from = poll.since.unwrap_or(lines.total().saturating_sub(LAST_LINES));
        let Excerpt { shown, omitted_chars, .. } = excerpt(lines, from, poll.max_chars)?;
        let omitted_lines = (lines.total() - asked).saturating_sub(shown.len() as u64);
        let in_a_row =
            shown.iter().zip(asked..).take_while(|((number, _), next)| number == next).count();
        let offset = shown.first().map_or(from.min(lines.total()), |&(number, _)| number);
        let output = shown.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n");
        let screen =
            snapshot.tail.screen.as_ref().map(|screen| clip(screen, poll.max_chars).0.to_owned());
        Ok(Output {
            hint: hint(
                &stored.record,
                snapshot.needs_person,
                snapshot.status.state.exit_code(),
                &output,
            ),
            redactions: screen.iter().chain([&output]).map(|text| redact::count(text)).sum(),
            process: ProcessInfo::new(&stored.record, snapshot, poll.max_chars),
            output,
            offset,
            omitted_lines,
            omitted_from: (omitted_lines > 0).then_some(asked + in_a_row as u64),
            omitted_chars,
            next_offset: lines.finished,
            highlights: (screen.is_some() || !snapshot.tail.highlights.is_empty())
                .then(|| clip_highlights(&snapshot.tail.highlights, poll.max_chars)),
            screen,
        })
    }
}

#[derive(Default)]
pub(super) struct Excerpt {
    pub shown: Vec<(u64, String)>,
    /// The characters in `shown`, with a newline after each line.
    size: usize,
    pub omitted_chars: u64,
}

impl Excerpt {
    /// Adds the lines in `range` while they fit in a size of `room`, and cuts the first that does
    /// not if `least` characters of it fit. Returns whether that was all of them, whole.
    fn fill(
        &mut self,
        lines: &OutputLines,
        range: Range<u64>,
        room: usize,
        least: usize,
    ) -> Result<bool> {
        let mut whole = true;
        lines.scan(range.start, |number, line| {
            if number >= range.end {
                return Break(());
            }
            let most = room.saturating_sub(self.size + 1);
            let (text, cut) = shorten(line, most, number + 1 == lines.total());
            whole = cut == 0 && self.size < room;
            if whole || most >= least {
                self.size += text.chars().count() + 1;
                self.omitted_chars += cut;
                self.shown.push((number, text));
            }
            if whole { Continue(()) } else { Break(()) }
        })?;
        Ok(whole)
    }
}

/// At most `most` characters of `line`, and the number that were cut.
pub(super) fn shorten(line: &str, most: usize, keep_end: bool) -> (String, u64) {
    let (start, cut) = clip(line, most);
    if cut == 0 || !keep_end || most < 3 {
        return (start.to_owned(), cut);
    }
    let end = line.char_indices().nth_back((most - 1) / 2 - 1).map_or(line, |(at, _)| &line[at..]);
    (format!("{}…{end}", clip(line, most / 2).0), cut + 1)
}

pub(super) fn excerpt(lines: &OutputLines, from: u64, max_chars: usize) -> Result<Excerpt> {
    let (room, total) = (max_chars.saturating_add(1), lines.total());
    let mut all = Excerpt::default();
    if all.fill(lines, from..total, room, 1)? || from + 1 == total {
        return Ok(all);
    }
    let (mut start, mut end) = (Excerpt::default(), Excerpt::default());
    start.fill(lines, from..total, room / 2, usize::MAX)?;
    // A first line that is too long for its half still has a claim to it.
    let (next, earliest, taken, least) = match start.shown.last() {
        Some(&(last, _)) => (last + 1, last + 1, start.size, LEAST_PART.min(room / 4).max(1)),
        None => (from, all.shown.first().map_or(from, |&(first, _)| first) + 1, room / 2, 1),
    };
    if earliest >= total {
        return Ok(all);
    }
    let last_lines = start_of_last(lines, earliest, room - taken)?;
    end.fill(lines, last_lines..total, room - taken, 1)?;
    start.fill(lines, next..last_lines, room - end.size, least)?;
    start.shown.append(&mut end.shown);
    start.size += end.size;
    start.omitted_chars += end.omitted_chars;
    Ok(start)
}

/// Where the last lines that fit in `room` start, from `earliest` on. At least one is counted in.
fn start_of_last(lines: &OutputLines, earliest: u64, room: usize) -> Result<u64> {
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
