//! The output that one reader has not been shown: new lines, and those that have changed since.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::sync::Arc;

use super::context::Context;
use super::excerpt::{LAST_LINES, excerpt, shorten};
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use super::terminal::{command, find};
use super::text::{clip, clip_highlights};
use crate::Result;
use crate::model::{CommandId, CommandState, Highlight, ProcessId};
use crate::pending::Pending;

/// More than a terminal has rows, so every line that can still change is remembered.
const REMEMBERED: usize = 1024;
const REMEMBERED_AFTER_END: usize = 64;

/// What has output.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Process(ProcessId),
    /// With its terminal's name.
    Command(String, CommandId),
}

/// Its output at one moment.
pub(crate) struct Look {
    lines: OutputLines,
    /// The number of its first line.
    start: u64,
    is_command: bool,
    has_ended: bool,
}

pub(crate) fn look(context: &Arc<Context>, origin: &Origin) -> Pending<Look> {
    let looked = Pending::begin(|| {
        Ok(match origin {
            Origin::Process(id) => admit(context, id, Intent::Read)?.look(false),
            Origin::Command(name, id) => command::look(&find::terminal(context, name)?, *id),
        })
    });
    looked.map(|(link, snapshot)| {
        let (start, has_ended) = match &snapshot.command {
            Some(command) => (command.first_line, command.state != CommandState::Running),
            None => (0, snapshot.status.is_over()),
        };
        let lines = OutputLines::open(&link.stored, &snapshot)?;
        Ok(Look { lines, start, is_command: snapshot.command.is_some(), has_ended })
    })
}

/// Enough of a line to tell whether it has changed, or only grown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Fingerprint {
    bytes: usize,
    hash: u64,
}

impl Fingerprint {
    fn of(line: &str) -> Fingerprint {
        let mut hasher = DefaultHasher::new();
        hasher.write(line.as_bytes());
        Fingerprint { bytes: line.len(), hash: hasher.finish() }
    }

    /// What `line` has after this text, if it starts with that.
    fn rest_of(self, line: &str) -> Option<&str> {
        let (start, rest) = line.split_at_checked(self.bytes)?;
        (Fingerprint::of(start) == self).then_some(rest)
    }
}

/// What a reader has been shown of one [`Origin`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Seen {
    /// It has been shown each line before this one, or told that it was cut. `None` if it has come
    /// late, and knows nothing of the start.
    next: Option<u64>,
    /// The lines before this one were final when they were last compared.
    settled: u64,
    /// The last lines that it was shown, by number.
    lines: BTreeMap<u64, Fingerprint>,
    screen: Option<String>,
    highlights: Vec<Highlight>,
}

/// What a reader is to be shown now.
#[derive(Debug, Default)]
pub(crate) struct Unseen {
    /// Lines, with a mark in brackets where some between them are left out.
    pub lines: Vec<String>,
    /// How many of those replace lines that it was shown.
    pub redrawn: usize,
    /// How many lines that it was shown have gone from the end.
    pub erased: usize,
    /// The numbers of the lines that were cut.
    pub cut: Vec<Range<u64>>,
    /// The characters cut from long lines and from the screen.
    pub cut_chars: u64,
    pub screen: Option<ScreenChange>,
    pub highlights: Vec<Highlight>,
    /// Those that it was shown, and that are still the same, are left out.
    pub only_new_highlights: bool,
    /// Those that it was shown, in whose place there is none now.
    pub unhighlighted: Vec<Highlight>,
}

/// How a full screen differs from the last that a reader was shown.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ScreenChange {
    Whole(String),
    /// Each row that has changed, after its number.
    Rows(String),
    Same,
    Closed,
}

impl Seen {
    /// For a reader that has been there from the first line.
    pub(crate) fn from_start() -> Seen {
        Seen { next: Some(0), ..Seen::default() }
    }

    /// Whether one of the last lines that it was shown is this.
    pub(crate) fn has_text(&self, line: &str) -> bool {
        let line = Fingerprint::of(line);
        self.lines.values().any(|&shown| shown == line)
    }

    pub(crate) fn has_line(&self, number: u64, line: &str) -> bool {
        self.lines.get(&number) == Some(&Fingerprint::of(line))
    }

    /// How many lines it has still to be shown.
    pub(crate) fn unread(&self, look: &Look) -> u64 {
        self.unread_among(look.start..look.lines.total())
    }

    /// The same of the lines with these numbers.
    pub(crate) fn unread_among(&self, lines: Range<u64>) -> u64 {
        let from = self.next.unwrap_or(0).max(lines.start);
        let ahead = self.lines.range(from..).count() as u64;
        lines.end.saturating_sub(from + ahead)
    }

    /// Notes lines that it was shown in another way, such as a page of the log.
    pub(crate) fn add<'a>(&mut self, lines: impl IntoIterator<Item = (u64, &'a str)>) {
        for (number, line) in lines {
            self.lines.insert(number, Fingerprint::of(line));
            if self.next.unwrap_or(0) == number {
                self.next = Some(number + 1);
            }
        }
        self.keep_last(REMEMBERED);
    }

    /// Notes that it was shown this of the terminal's screen, when that had `total` lines.
    pub(crate) fn add_screen(
        &mut self,
        look: &Look,
        text: &str,
        highlights: Vec<Highlight>,
        total: u64,
    ) {
        if look.lines.tail.screen.is_some() {
            (self.screen, self.highlights) = (Some(text.to_owned()), highlights);
            return;
        }
        let is_shown = |line: &str| text.lines().any(|row| row.trim_end() == line.trim_end());
        let live = look.lines.tail.live.numbered();
        self.add(live.filter(|&(number, line)| number < total && is_shown(line)));
    }

    /// Takes all that it has not been shown or, with `since`, all from that line on.
    pub(crate) fn advance(
        &mut self,
        look: &Look,
        since: Option<u64>,
        max_chars: usize,
    ) -> Result<Unseen> {
        let (lines, total) = (&look.lines, look.lines.total());
        let (mut unseen, known) = (Unseen::default(), self.next.unwrap_or(0).max(look.start));
        let from = match (since, self.next) {
            (Some(line), _) => line.max(look.start).min(total),
            (None, None) if !look.is_command => total.saturating_sub(LAST_LINES),
            (None, _) => known.min(total),
        };
        if since.is_some() {
            self.lines.split_off(&from);
            self.screen = None;
        }
        unseen.erased = self.lines.split_off(&total).values().filter(|it| it.bytes > 0).count();

        let mut text = Text { unseen: &mut unseen, next: None };
        let room = if from < total { max_chars / 2 } else { max_chars };
        let used = self.add_changed(look, from, room, &mut text)?;
        text.cut(known..from);
        self.add_new(lines, from, max_chars.saturating_sub(used), &mut text)?;
        (self.next, self.settled) = (Some(total), lines.tail.live.first);
        self.keep_last(if look.has_ended { REMEMBERED_AFTER_END } else { REMEMBERED });

        let screen = lines.tail.screen.as_deref().map(|whole| clip(whole.trim_end(), max_chars));
        unseen.cut_chars += screen.map_or(0, |(_, cut)| cut);
        let old = std::mem::replace(&mut self.screen, screen.map(|(shown, _)| shown.to_owned()));
        unseen.screen = match (old, &self.screen) {
            (old, Some(new)) => Some(compare(old.as_deref().unwrap_or_default(), new)),
            (Some(_), None) if !look.has_ended => Some(ScreenChange::Closed),
            _ => None,
        };
        unseen.highlights = clip_highlights(&lines.tail.highlights, max_chars);
        let mut old = std::mem::replace(&mut self.highlights, unseen.highlights.clone());
        unseen.only_new_highlights = match unseen.screen {
            Some(ScreenChange::Rows(_) | ScreenChange::Same) => true,
            Some(ScreenChange::Whole(_) | ScreenChange::Closed) => false,
            None => !old.is_empty() && !self.highlights.is_empty(),
        };
        if unseen.only_new_highlights {
            unseen.highlights.retain(|new| !old.contains(new));
            old.retain(|it| {
                !self.highlights.iter().any(|now| (now.row, now.col) == (it.row, it.col))
            });
            unseen.unhighlighted = old;
        }
        Ok(unseen)
    }

    /// Adds the lines before `end` that are no longer as they were shown. Returns their size.
    fn add_changed(
        &mut self,
        look: &Look,
        end: u64,
        room: usize,
        text: &mut Text,
    ) -> Result<usize> {
        let unsettled = self.lines.range(self.settled.max(look.start)..).next();
        let Some(first) = unsettled.map(|(&number, _)| number) else { return Ok(0) };
        let (mut used, last) = (0, self.next.and_then(|next| next.checked_sub(1)));
        look.lines.scan(first, |number, line| {
            if number >= end {
                return Break(());
            }
            let Some(shown) = self.lines.get_mut(&number) else { return Continue(()) };
            let old = std::mem::replace(shown, Fingerprint::of(line));
            let news = match old.rest_of(line) {
                Some(rest) if rest.trim().is_empty() => return Continue(()),
                Some(_) if old.bytes == 0 => line.to_owned(),
                Some(rest) if Some(number) == last => format!("…{rest}"),
                _ => {
                    text.unseen.redrawn += 1;
                    line.to_owned()
                }
            };
            if used >= room {
                text.cut(number..number + 1);
                return Continue(());
            }
            let (news, cut) = shorten(&news, room - used, true);
            used += news.chars().count() + 1;
            text.unseen.cut_chars += cut;
            text.push(number, news);
            Continue(())
        })?;
        Ok(used)
    }

    fn add_new(
        &mut self,
        lines: &OutputLines,
        from: u64,
        room: usize,
        text: &mut Text,
    ) -> Result<()> {
        let (mut next, new) = (from, excerpt(lines, from, room)?);
        text.unseen.cut_chars += new.omitted_chars;
        for (number, line) in new.shown {
            text.cut(next..number);
            next = number + 1;
            let shown = Fingerprint::of(&line);
            if self.lines.insert(number, shown) != Some(shown) {
                text.push(number, line);
            }
        }
        text.cut(next..lines.total());
        // A line that was cut short, or cut out, can still grow. Only that would be news.
        for (number, line) in lines.tail.live.numbered().filter(|&(number, _)| number >= from) {
            if number + 1 == lines.total() || self.lines.contains_key(&number) {
                self.lines.insert(number, Fingerprint::of(line));
            }
        }
        Ok(())
    }

    fn keep_last(&mut self, count: usize) {
        while self.lines.len() > count {
            self.lines.pop_first();
        }
    }
}

/// Puts lines in order of their numbers into an [`Unseen`], and marks the gaps.
struct Text<'a> {
    unseen: &'a mut Unseen,
    /// The number after the last that it has had.
    next: Option<u64>,
}

impl Text<'_> {
    fn push(&mut self, number: u64, line: String) {
        if let Some(next) = self.next.filter(|&next| next < number) {
            self.unseen.lines.push(format!("[{} as before]", number - next));
        }
        self.unseen.lines.push(line);
        self.next = Some(number + 1);
    }

    fn cut(&mut self, numbers: Range<u64>) {
        if numbers.is_empty() {
            return;
        }
        match self.unseen.cut.last_mut().filter(|last| last.end == numbers.start) {
            Some(last) => last.end = numbers.end,
            None => {
                self.unseen.cut.push(numbers.clone());
                self.unseen.lines.push("[cut]".to_owned());
            }
        }
        self.next = Some(numbers.end);
    }
}

/// The changed rows, unless the whole screen is as short.
fn compare(old: &str, new: &str) -> ScreenChange {
    let (before, rows) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let changed = (0..before.len().max(rows.len())).filter_map(|at| {
        let [before, row] =
            [&before, &rows].map(|all| all.get(at).map_or("", |row| row.trim_end()));
        (before != row).then(|| format!("{at}: {row}"))
    });
    match Vec::from_iter(changed).join("\n") {
        rows if old.is_empty() || rows.len() >= new.len().max(1) => {
            ScreenChange::Whole(new.to_owned())
        }
        rows if rows.is_empty() => ScreenChange::Same,
        rows => ScreenChange::Rows(rows),
    }
}
