//! Finding secrets in plain text, and hiding them. Only `files` does any I/O.
//!
//! A secret is a known value, a vendor's token, the body of a private key, or a value that its
//! place tells. Randomness alone makes none, or hashes and ids would go too. No secret holds a
//! newline, so hiding one never changes a line's number.

mod beside;
mod files;
mod formats;
mod harmless;
mod headers;
mod key_block;
mod key_tail;
mod listing;
mod names;
mod options;
mod pairs;
mod random;
mod rows;
mod scanner;
mod shapes;
mod shell_word;
mod spellings;
mod stream;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;
mod values;
mod variables;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

pub(crate) use files::{Look, SecretFiles};
pub(crate) use listing::listed_in;
pub(crate) use names::is_secret_name;
pub(crate) use rows::Row;
pub(crate) use stream::Stream;
pub(crate) use values::{LEAST_CHARS, is_hidden_anywhere};
pub(crate) use variables::{assigned_in, held_by};

use key_block::KeyBlock;
use pairs::PendingName;
use values::Values;

const MASK: &str = "[redacted]";

/// Hides secrets in text: vendors' tokens, private keys, passwords in URLs, random values beside
/// a secret's name, and the values that it has been told of.
///
/// Okami does this to all that it stores and returns. A host can do the same to text of its own,
/// and gets one that knows a workspace's secrets from
/// [`Workspace::redactor`](crate::Workspace::redactor).
///
/// ```
/// let redactor = okami_core::Redactor::default();
/// assert_eq!(redactor.redact("redis://app:opensesame@db"), "redis://app:[redacted]@db");
/// ```
#[derive(Debug, Clone, Default)]
pub struct Redactor {
    values: Values,
}

/// A secret, or what would become one if the text went on.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Hit {
    /// Where the text that tells it begins.
    from: usize,
    secret: Range<usize>,
    /// It is one as it stands. If not, it reaches the end of the text.
    sure: bool,
}

/// What earlier lines have left open.
#[derive(Debug, Clone, Default)]
struct Carried {
    key: KeyBlock,
    value: Option<PendingName>,
}

/// One search of a text for the secrets that their places tell.
struct Scan<'a> {
    text: &'a [u8],
    /// Known secrets that are hidden only in such a place.
    words: &'a BTreeSet<String>,
    hits: Vec<Hit>,
}

impl Scan<'_> {
    fn hide(&mut self, from: usize, secret: Range<usize>) {
        self.hits.push(Hit { from, secret, sure: true });
    }

    /// Notes that a secret may have begun at `start`.
    fn hold(&mut self, from: usize, start: usize) {
        self.hits.push(Hit { from, secret: start..self.text.len(), sure: false });
    }

    fn is_known(&self, value: &[u8]) -> bool {
        !self.words.is_empty() && str::from_utf8(value).is_ok_and(|word| self.words.contains(word))
    }
}

/// A part of a text, and what shows in its place.
type Edit = (Range<usize>, &'static str);

impl Redactor {
    /// `text` with `[redacted]` in place of each secret.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        apply(text, self.edits(text, &mut Carried::default()))
    }

    /// Hides these values of variables from now on: a plain word beside a secret's name, and any
    /// other wherever it is.
    pub(crate) fn learn(&mut self, values: impl IntoIterator<Item = String>) {
        values.into_iter().for_each(|value| self.values.learn(&value));
    }

    /// Hides these values wherever they are, words too.
    pub(crate) fn register(&mut self, values: impl IntoIterator<Item = String>) {
        values.into_iter().for_each(|value| self.values.register(&value));
    }

    /// The same error, with its text redacted.
    pub(crate) fn error(&self, error: crate::Error) -> crate::Error {
        error.with_text(|text| self.redact(text).into_owned())
    }

    /// `carried` is the state at the start of `text`, and is left at its end.
    fn hits(&self, text: &str, carried: &mut Carried) -> Vec<Hit> {
        let text = text.as_bytes();
        let mut scan = Scan { text, words: self.values.words(), hits: Vec::new() };
        let (markers, mut hits) = (scan.shapes(&mut carried.value), scan.hits);
        let starts = Vec::from_iter(markers.iter().filter_map(|&at| key_block::start(text, at)));
        carried.key.walk(text, &starts, &mut hits);
        markers.iter().for_each(|&at| key_tail::find(text, at, &mut hits));
        tokens::find(text, &mut hits);
        self.values.find(text, &mut hits);
        hits
    }

    fn edits(&self, text: &str, carried: &mut Carried) -> Vec<Edit> {
        let sure = self.hits(text, carried).into_iter().filter(|hit| hit.sure);
        sure.map(|hit| (hit.secret, MASK)).collect()
    }

    /// The edits for a text that may go on at each of `stops`, which are in order. What could
    /// become a secret there is held back or, where the stop is `true`, hidden as one cut short.
    fn open_edits(&self, text: &str, mut carried: Carried, stops: &[(usize, bool)]) -> Vec<Edit> {
        let mut edits = self.edits(text, &mut carried.clone());
        let mut line_start = 0;
        for &(stop, is_cut) in stops {
            let start =
                text[line_start..stop].rfind('\n').map_or(line_start, |at| line_start + at + 1);
            self.hits(&text[line_start..start], &mut carried);
            line_start = start;
            let line = &text[start..stop];
            let mut hits = self.hits(line, &mut carried.clone());
            hits.extend(self.values.begun(line.as_bytes()));
            // What is sure up to the cursor need not be with the old text that lies past it.
            for Hit { secret, sure, .. } in hits {
                let shown = if sure || (is_cut && secret.len() >= LEAST_CHARS) { MASK } else { "" };
                if !is_cut || shown == MASK {
                    edits.push((start + secret.start..start + secret.end, shown));
                }
            }
        }
        edits
    }
}

/// In order, with those that touch made one.
fn merged(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.retain(|(range, _)| !range.is_empty());
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by(|(next, shown), (kept, kept_shown)| {
        let touches = next.start <= kept.end;
        if touches {
            (kept.end, *kept_shown) = (kept.end.max(next.end), (*kept_shown).max(*shown));
        }
        touches
    });
    edits
}

fn apply(text: &str, edits: Vec<Edit>) -> Cow<'_, str> {
    if edits.is_empty() {
        return text.into();
    }
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (range, shown) in merged(edits) {
        out.extend([&text[done..text.floor_char_boundary(range.start).max(done)], shown]);
        done = text.ceil_char_boundary(range.end);
    }
    (out + &text[done..]).into()
}

/// How many secrets have been hidden in `text`.
pub(crate) fn count(text: &str) -> u64 {
    text.matches(MASK).count() as u64
}

/// The end of the run of bytes from `start` that `belongs` takes.
fn run_end(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

fn is_in_token(byte: u8) -> bool {
    is_base64(byte) || matches!(byte, b'_' | b'-' | b'.' | b'~')
}

fn has(value: &[u8], test: fn(&u8) -> bool) -> bool {
    value.iter().any(test)
}

/// Whether `word`, in any letter case, is in a list of words in small letters between blanks.
fn is_any(list: &str, word: &[u8]) -> bool {
    let (list, Some(first)) = (list.as_bytes(), word.first()) else { return false };
    memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|start| {
        let end = start + word.len();
        (start == 0 || list[start - 1] == b' ')
            && (end == list.len() || list.get(end) == Some(&b' '))
            && list[start..end].eq_ignore_ascii_case(word)
    })
}
