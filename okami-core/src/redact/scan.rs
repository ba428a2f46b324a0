//! The state of one search, and what it finds.

use std::collections::BTreeSet;
use std::ops::Range;

use super::names::NameKind;

/// A secret, or what would become one if the text went on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Hit {
    /// Where the name or prefix that marks the secret begins.
    pub from: usize,
    pub secret: Range<usize>,
    /// A secret already. Otherwise it reaches the end of the text, and may yet become one.
    pub sure: bool,
}

/// One search of a text for the secrets that are known by their context.
pub(super) struct Scan<'a> {
    pub text: &'a [u8],
    /// Known secrets that are hidden only in such a place.
    pub words: &'a BTreeSet<String>,
    pub hits: Vec<Hit>,
}

impl Scan<'_> {
    pub(super) fn hide(&mut self, from: usize, secret: Range<usize>) {
        self.hits.push(Hit { from, secret, sure: true });
    }

    /// Notes that a secret may have begun at `start`.
    pub(super) fn hold(&mut self, from: usize, start: usize) {
        self.hits.push(Hit { from, secret: start..self.text.len(), sure: false });
    }

    pub(super) fn is_known(&self, value: &[u8]) -> bool {
        !self.words.is_empty() && str::from_utf8(value).is_ok_and(|word| self.words.contains(word))
    }
}

/// How a value is tied to its name, from the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    /// Only blanks or a line's end are between them, as in a table or a sentence.
    Near,
    /// They are arguments, or the value is: `("token", "…")`, `token = decode("…")`.
    Argument,
    /// `name = value` or `name: value`, where a value without quotes may be code.
    Assigned,
    /// `NAME=value`, `--name value` or a URL's parameter, where it is never code.
    Literal,
}

/// The place where a value may be.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// Where the name that marks the value begins.
    pub from: usize,
    pub start: usize,
    pub kind: NameKind,
    pub binding: Binding,
}
