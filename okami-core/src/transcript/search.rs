//! Looking for a pattern in the output after some place.

use std::time::Duration;

use regex::Regex;

use super::live::Tail;
use super::redraws::Redraws;
use super::seen::Seen;
use crate::{Error, Result, limits};

/// An unfinished line is matched once the output has paused for this long. Sooner, `port \d+`
/// would match half a number.
pub(crate) const QUIET: Duration = Duration::from_millis(100);

/// Compiles the regular expression given as `argument`.
pub(crate) fn compile(argument: &str, pattern: &str) -> Result<Regex> {
    limits::check(argument, pattern.len(), limits::PATTERN_BYTES, "bytes")?;
    Regex::new(pattern).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::invalid(format!(
            "{argument} {pattern:?} is not a valid regular expression: {cause}; put a backslash before punctuation that is meant as text"
        ))
    })
}

/// A pattern, and what of the output counts for it.
#[derive(Debug)]
pub(crate) struct Search {
    regex: Regex,
    /// No line before this one counts.
    first: u64,
    /// Each line from this one on counts, and each row of a full screen.
    since: Option<u64>,
    /// Otherwise, what counts is new to each of these.
    seen: Vec<Seen>,
}

/// A line or a row that has matched.
#[derive(Debug)]
pub(crate) struct Found {
    pub text: String,
    /// `None` for a row of a full screen, or a menu's selection.
    pub line: Option<u64>,
    /// The output up to and with it.
    pub seen: Seen,
}

impl Found {
    pub(crate) fn line(tail: &Tail, number: u64, text: &str) -> Found {
        Found { text: text.to_owned(), line: Some(number), seen: Seen::through_line(tail, number) }
    }
}

impl Search {
    /// In the lines from number `first` on, but not in what has been `seen`. With `since`, in all
    /// from that line on, and above it only in what has been drawn over what was `seen`.
    pub(crate) fn new(regex: Regex, first: u64, since: Option<u64>, seen: Vec<Seen>) -> Search {
        let unseen = seen.iter().map(|seen| seen.at.first_line()).max();
        let first = unseen.into_iter().chain(since).min().unwrap_or(0).max(first);
        Search { regex, first, since, seen }
    }

    /// After the last write, so that an old prompt does not match.
    pub(crate) fn after_write(regex: Regex, tail: &Tail) -> Search {
        Search::new(regex, 0, None, Vec::from_iter(Seen::at_write(tail)))
    }

    /// The first line that can match.
    pub(crate) fn first_line(&self) -> u64 {
        self.first
    }

    pub(crate) fn matches(&self, number: u64, line: &str, redraws: &Redraws) -> bool {
        let mut seen = self.seen.iter().filter(|_| self.since.is_none_or(|since| number < since));
        // Each gives an end of the line.
        let new = seen.try_fold(line, |shortest, seen| {
            seen.new_in(number, line, redraws)
                .map(|new| std::cmp::min_by_key(shortest, new, |it| it.len()))
        });
        number >= self.first && new.is_some_and(|new| self.regex.is_match(new))
    }

    /// The first match among the live lines and, once `quiet`, the new rows of a full screen. A
    /// menu's new selection goes first, since the line that it has left may be redrawn too.
    pub(crate) fn find_in(&self, tail: &Tail, quiet: bool) -> Option<Found> {
        let mut lines = tail.live.matchable(quiet);
        let line = lines.find(|&(number, line)| self.matches(number, line, &tail.redraws));
        let line = line.map(|(number, text)| Found::line(tail, number, text));
        if tail.menu.is_some() && (quiet || line.is_some()) {
            return self.find_selection(tail).or(line);
        }
        line.or_else(|| self.find_row(tail.screen.as_ref().filter(|_| quiet)?, tail))
    }

    fn find_row(&self, screen: &str, tail: &Tail) -> Option<Found> {
        let is_new = |index, row| {
            self.since.is_some() || self.seen.iter().all(|it| it.lacks_row(index, row, tail))
        };
        let mut rows = screen.lines().enumerate();
        let (index, row) =
            rows.find(|&(index, row)| self.regex.is_match(row) && is_new(index, row))?;
        Some(Found { text: row.to_owned(), line: None, seen: Seen::through_rows(tail, index + 1) })
    }

    fn find_selection(&self, tail: &Tail) -> Option<Found> {
        let is_new =
            |one| !self.seen.is_empty() && self.seen.iter().all(|it| it.lacks_highlight(one, tail));
        let one =
            tail.highlights.iter().find(|one| self.regex.is_match(&one.text) && is_new(one))?;
        Some(Found { text: one.text.clone(), line: None, seen: Seen::all(tail) })
    }
}
