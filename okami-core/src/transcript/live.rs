//! The lines that a program can still change.

use serde::{Deserialize, Serialize};

use super::redraws::Redraws;
use super::split::pieces;
use crate::model::Highlight;

/// How many lines a bookmark remembers. It is stored with the status, which has little room.
const REMEMBERED: usize = 64;

/// The end of a transcript at one moment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Live {
    /// The number of the first of `lines`, and so the count of final lines.
    pub first: u64,
    pub lines: Vec<String>,
    /// Where the next output will go. Its line, and any below, are unfinished.
    pub cursor: Bookmark,
}

/// A place in a transcript.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bookmark {
    pub line: u64,
    /// In bytes.
    column: usize,
    /// The last of the text before it, to tell whether the line has been drawn anew since.
    before: String,
    /// The live lines around it, since a program can go back and draw over them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    around: Option<Fingerprints>,
    /// That of the [`Redraws`] then.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) clock: u64,
}

fn is_zero(clock: &u64) -> bool {
    *clock == 0
}

/// A run of lines, in a form that tells only whether each has changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Fingerprints {
    first: u64,
    hashes: Vec<u32>,
}

impl Fingerprints {
    fn has_changed(&self, number: u64, text: &str) -> Option<bool> {
        let index = usize::try_from(number.checked_sub(self.first)?).ok()?;
        Some(*self.hashes.get(index)? != fingerprint(text))
    }
}

/// FNV-1a. A keeper and its reader may be different builds, so the standard hasher will not do.
pub(super) fn fingerprint(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Bookmark {
    /// Whether the same text comes before both, on whatever lines.
    pub(crate) fn is_like(&self, other: &Bookmark) -> bool {
        (self.column, &self.before) == (other.column, &other.before)
    }

    /// Whether it is at least as far on.
    pub(super) fn reaches(&self, other: &Bookmark) -> bool {
        (self.line, self.column) >= (other.line, other.column)
    }

    pub(crate) fn start_of(line: u64) -> Bookmark {
        Bookmark { line, ..Bookmark::default() }
    }

    /// After `before`, on this line.
    fn after_text(line: u64, before: &str) -> Bookmark {
        let last = before.ceil_char_boundary(before.len().saturating_sub(64));
        Bookmark { column: before.len(), before: before[last..].into(), ..Bookmark::start_of(line) }
    }

    pub(super) fn at(self, clock: u64) -> Bookmark {
        Bookmark { clock, ..self }
    }

    /// The first line that can have something that came after this place.
    pub(crate) fn first_line(&self) -> u64 {
        self.around.as_ref().map_or(self.line, |around| around.first.min(self.line))
    }

    /// The part of line `number` that came after this place. If the line `was_replaced` since, it is
    /// new even with the text that it had.
    pub(super) fn after<'a>(
        &self,
        number: u64,
        text: &'a str,
        was_replaced: bool,
    ) -> Option<&'a str> {
        let changed = self.around.as_ref().and_then(|around| around.has_changed(number, text));
        if was_replaced && changed == Some(false) {
            return Some(text);
        }
        if number != self.line || changed == Some(false) {
            return changed.unwrap_or(number > self.line).then_some(text);
        }
        match text.split_at_checked(self.column) {
            Some((old, new)) if old.ends_with(&self.before) => Some(new),
            _ => Some(text),
        }
    }
}

impl Live {
    /// No live lines, after `count` final ones.
    pub(crate) fn after(count: u64) -> Live {
        Live { first: count, lines: Vec::new(), cursor: Bookmark::start_of(count) }
    }

    /// Splits `text` as it will be split once final. `cursor` is a byte offset in it.
    pub(super) fn new(first: u64, text: &str, cursor: usize, line_bytes: usize) -> Live {
        let mut live = Live::after(first);
        let mut start = 0;
        for line in text.split('\n') {
            for piece in pieces(line, line_bytes) {
                if let Some(before) =
                    cursor.checked_sub(start).and_then(|column| piece.get(..column))
                {
                    live.cursor = Bookmark::after_text(live.end(), before);
                }
                live.lines.push(piece.to_owned());
                start += piece.len();
            }
            start += 1;
        }
        // prompt_toolkit keeps all the rows below its prompt, with a space on the last.
        let kept = (live.cursor.line - first) as usize + 1;
        while live.lines.len() > kept && live.lines.pop_if(|it| it.trim().is_empty()).is_some() {}
        live.lines.pop_if(|line| line.is_empty());
        live
    }

    /// The cursor, with enough of the lines around it to tell later which are new.
    pub(crate) fn bookmark(&self) -> Bookmark {
        let at = self.cursor.line.saturating_sub(self.first) as usize;
        let end = self.lines.len().min((at + REMEMBERED / 2).max(REMEMBERED));
        Bookmark { around: Some(self.fingerprints(end)), ..self.cursor.clone() }
    }

    /// The place after line `number`, with enough of the lines up to it. An unfinished line can go on.
    pub(super) fn bookmark_after(&self, number: u64) -> Bookmark {
        let Some((index, (_, text))) = self.numbered().enumerate().find(|(_, it)| it.0 == number)
        else {
            return Bookmark::start_of(number + 1);
        };
        let place = match number == self.cursor.line {
            true => Bookmark::after_text(number, text),
            false => Bookmark::start_of(number + 1),
        };
        Bookmark { around: Some(self.fingerprints(index + 1)), ..place }
    }

    /// Those of the last lines before index `end`.
    fn fingerprints(&self, end: usize) -> Fingerprints {
        let start = end.saturating_sub(REMEMBERED);
        let hashes = self.lines[start..end].iter().map(|line| fingerprint(line)).collect();
        Fingerprints { first: self.first + start as u64, hashes }
    }

    /// Leaves out the lines before number `first`, as if they were final.
    pub(crate) fn drop_before(&mut self, first: u64) {
        let count = first.saturating_sub(self.first).min(self.lines.len() as u64);
        self.lines.drain(..count as usize);
        self.first += count;
    }

    /// The number after the last line.
    pub(crate) fn end(&self) -> u64 {
        self.first.saturating_add(self.lines.len() as u64)
    }

    pub(crate) fn numbered(&self) -> impl Iterator<Item = (u64, &str)> {
        (self.first..self.end()).zip(self.lines.iter().map(String::as_str))
    }

    /// The cursor's line up to the cursor.
    pub(crate) fn before_cursor(&self) -> Option<(u64, &str)> {
        let (number, line) = self.numbered().find(|&(number, _)| number == self.cursor.line)?;
        Some((number, line.get(..self.cursor.column)?))
    }

    /// The lines to match patterns against: the finished ones, and once `quiet` the others too.
    pub(crate) fn matchable(&self, quiet: bool) -> impl Iterator<Item = (u64, &str)> {
        self.numbered().filter(move |&(number, _)| quiet || number < self.cursor.line)
    }
}

/// All that a reader needs beyond the final lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tail {
    pub live: Live,
    /// What a full-screen program shows.
    pub screen: Option<String>,
    /// Those of that screen, or of the one that has a `menu`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<Highlight>,
    /// The screen's size, while a program takes the mouse with no full screen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub menu: Option<(u16, u16)>,
    /// Where the output had got to at the last write.
    pub last_write: Option<Bookmark>,
    /// What a full-screen program showed then.
    pub screen_at_write: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub highlights_at_write: Vec<Highlight>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub menu_at_write: Option<(u16, u16)>,
    #[serde(default)]
    pub redraws: Redraws,
}

impl Tail {
    /// Leaves out the lines before number `first`, and what is highlighted on them.
    pub(crate) fn drop_before(&mut self, first: u64) {
        self.live.drop_before(first);
        self.redraws.drop_before(first);
        if self.menu.is_some() {
            let lines = &self.live.lines;
            self.highlights.retain(|one| lines.iter().any(|line| line.contains(&one.text)));
        }
    }

    /// That of its redraws. The disk keeps only the last write's, once a job has ended.
    pub(super) fn clock(&self) -> u64 {
        self.redraws.clock.max(self.last_write.as_ref().map_or(0, |write| write.clock))
    }
}
