//! Looking for a pattern in the output after some place.

use std::time::Duration;

use regex::Regex;

use super::{Bookmark, Tail};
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

/// A pattern, and where in the output it begins to count.
#[derive(Debug)]
pub(crate) struct Search {
    regex: Regex,
    from: Bookmark,
    old_screen: Option<String>,
}

impl Search {
    /// From line `since`, or else from the last write, so that an old prompt does not match.
    pub(crate) fn new(regex: Regex, since: Option<u64>, tail: &Tail) -> Search {
        let (from, old_screen) = match since {
            Some(line) => (Bookmark::start_of(line), None),
            None => (tail.last_write.clone().unwrap_or_default(), tail.screen_at_write.clone()),
        };
        Search { regex, from, old_screen }
    }

    /// The first line that can match.
    pub(crate) fn first_line(&self) -> u64 {
        self.from.first_line()
    }

    pub(crate) fn matches(&self, number: u64, line: &str) -> bool {
        self.from.after(number, line).is_some_and(|new| self.regex.is_match(new))
    }

    /// The first match among the live lines and, once `quiet`, the new rows of a full screen.
    pub(crate) fn find_in<'a>(&self, tail: &'a Tail, quiet: bool) -> Option<&'a str> {
        let is_new =
            |row: &&str| !self.old_screen.iter().flat_map(|old| old.lines()).any(|old| old == *row);
        let mut lines = tail.live.matchable(quiet);
        let mut rows = tail.screen.iter().filter(|_| quiet).flat_map(|screen| screen.lines());
        let line = lines.find(|&(number, line)| self.matches(number, line)).map(|(_, line)| line);
        line.or_else(|| rows.find(|row| self.regex.is_match(row) && is_new(row)))
    }
}
