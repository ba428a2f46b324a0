//! Finding secrets in plain text, and hiding them. Only `env_files` does any I/O.
//!
//! A secret is a known value, a well-known shape or the body of a private key. There is no rule
//! about entropy, which would take hashes and ids too. No secret holds a newline, so hiding one
//! never changes a line's number.

mod context;
mod env_files;
mod key_block;
mod listing;
mod names;
mod rows;
mod shapes;
mod stream;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use env_files::EnvFiles;
pub(crate) use listing::listed_in;
pub(crate) use names::{assigned_in, held_by, is_secret_name};
pub(crate) use rows::Row;
pub(crate) use stream::Stream;
pub(crate) use values::LEAST_CHARS;

use key_block::KeyBlock;
use values::Values;

const MASK: &str = "[redacted]";

/// Hides secrets in text: well-known tokens, private keys, passwords in URLs and headers, and the
/// values that it has been told of.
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

/// A part of a text, and what shows in its place.
type Edit = (Range<usize>, &'static str);

impl Redactor {
    /// `text` with `[redacted]` in place of each secret.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        apply(text, self.edits(text, &mut KeyBlock::default()))
    }

    /// Hides these values too, from now on.
    pub(crate) fn learn(&mut self, values: impl IntoIterator<Item = String>) {
        self.values.add(values);
    }

    /// The same error, with its text redacted.
    pub(crate) fn error(&self, error: crate::Error) -> crate::Error {
        error.with_text(|text| self.redact(text).into_owned())
    }

    /// `block` is the state at the start of `text`, and is left at its end.
    fn hits(&self, text: &str, block: &mut KeyBlock) -> Vec<Hit> {
        let (mut hits, mut key_starts) = (Vec::new(), Vec::new());
        shapes::find(text.as_bytes(), &mut hits, &mut key_starts);
        block.walk(text.as_bytes(), &key_starts, &mut hits);
        self.values.find(text, &mut hits);
        hits
    }

    fn edits(&self, text: &str, block: &mut KeyBlock) -> Vec<Edit> {
        let sure = self.hits(text, block).into_iter().filter(|hit| hit.sure);
        sure.map(|hit| (hit.secret, MASK)).collect()
    }

    /// The edits for a text that may go on at each of `stops`, which are in order. What could
    /// become a secret there is held back or, where the stop is `true`, hidden as one cut short.
    fn open_edits(&self, text: &str, mut block: KeyBlock, stops: &[(usize, bool)]) -> Vec<Edit> {
        let mut edits = self.edits(text, &mut block.clone());
        let mut line_start = 0;
        for &(stop, is_cut) in stops {
            let start =
                text[line_start..stop].rfind('\n').map_or(line_start, |at| line_start + at + 1);
            self.hits(&text[line_start..start], &mut block);
            line_start = start;
            let line = &text[start..stop];
            let mut hits = self.hits(line, &mut block.clone());
            hits.extend(self.values.begun(line));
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
