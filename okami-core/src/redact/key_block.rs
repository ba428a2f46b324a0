//! The body of a private key, between its two markers.
//!
//! Only what looks like key material is hidden, so that a line keeps its prefix (a diff's `+`, a
//! log's time), and so that a first marker which `grep` printed costs next to nothing.

use memchr::memmem;

use super::scan::Hit;
use super::text::{is_base64, run_end};

pub(super) const LITERAL: &str = "PRIVATE KEY";
/// A block that has no end closes after this much. An RSA key of 16,384 bits is about 12,700 bytes.
const MAX_BYTES: usize = 16 << 10;
/// Or after this many lines in a row with no key material. A PGP key begins with a few.
const MAX_OTHER_LINES: usize = 8;

/// Whether a key is open at some place in a text.
#[derive(Debug, Clone, Default)]
pub(super) struct KeyBlock {
    bytes_left: usize,
    other_lines: usize,
    /// Where the material began in the line before, for a last line that is too short to tell.
    column: Option<usize>,
}

/// If the [`LITERAL`] at `at` is in a key's first marker, the place after that marker.
pub(super) fn start(text: &[u8], at: usize) -> Option<usize> {
    let before = text[at.saturating_sub(40)..at].rsplit(|&byte| byte == b'\n').next()?;
    let begin = memmem::rfind(before, b"BEGIN ")?;
    let kind =
        Some(&before[begin..]).filter(|_| before[..begin].trim_ascii_end().ends_with(b"--"))?;
    let is_in_name = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let after = at + LITERAL.len();
    let after = after + if text[after..].starts_with(b" BLOCK") { 6 } else { 0 };
    kind.iter().all(|&byte| is_in_name(byte)).then(|| run_end(text, after, |byte| byte == b'-'))
}

impl KeyBlock {
    pub(super) fn is_open(&self) -> bool {
        self.bytes_left > 0
    }

    /// Goes through `text`, in which a key begins at each of `starts`.
    pub(super) fn walk(&mut self, text: &[u8], starts: &[usize], hits: &mut Vec<Hit>) {
        let (mut starts, mut at) = (starts.iter().copied().peekable(), 0);
        while at < text.len() {
            if self.bytes_left == 0 {
                let Some(&start) = starts.peek() else { return };
                at = start.max(at);
            }
            let is_first = starts.next_if(|&start| start <= at).is_some();
            if is_first {
                *self = KeyBlock { bytes_left: MAX_BYTES, ..KeyBlock::default() };
            }
            let limit = starts.peek().map_or(text.len(), |&next| next.max(at));
            let limit = limit.min(at + self.bytes_left);
            let end = memchr::memchr(b'\n', &text[at..limit]).map_or(limit, |found| at + found);
            let marker = memmem::find(&text[at..end], b"--END")
                .or_else(|| memmem::find(&text[at..end], b"- END"));
            let body_end = marker.map_or(end, |found| {
                at + text[at..at + found]
                    .iter()
                    .rposition(|&byte| byte != b'-')
                    .map_or(0, |last| last + 1)
            });
            let count = hits.len();
            self.line(&text[..body_end], at, hits);
            if is_first && marker.is_some() && hits.len() > count {
                // The whole key on one line, as JSON has it.
                hits.push(Hit { from: at.saturating_sub(48), secret: at..body_end, sure: true });
            }
            if end == text.len() && marker.is_none() {
                let run = text[at..].iter().rev().take_while(|&&byte| is_base64(byte)).count();
                hits.push(Hit { from: end - run, secret: end - run..end, sure: false });
            }
            let next = end + usize::from(text.get(end) == Some(&b'\n'));
            let closes = marker.is_some() || self.other_lines > MAX_OTHER_LINES;
            self.bytes_left = if closes { 0 } else { self.bytes_left.saturating_sub(next - at) };
            at = next;
        }
    }

    /// The line is `text` from `start` on.
    fn line(&mut self, text: &[u8], start: usize, hits: &mut Vec<Hit>) {
        let (whole, last_column) = (text[start..].trim_ascii().len(), self.column.take());
        let belongs = |byte| is_base64(byte) || matches!(byte, b'-' | b'_');
        let (mut at, count) = (start, hits.len());
        while at < text.len() {
            let end = run_end(text, at, belongs);
            let (length, column) = (end - at, at - start);
            let is_last = || text[end..].iter().all(|byte| b" \t\"',;\\n+".contains(byte));
            // Once other lines have come between, a hash or a path is more likely than a key.
            let has = |case: fn(&u8) -> bool| text[at..end].iter().any(case);
            let is_likely = || {
                self.other_lines <= 1
                    || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
            };
            if (length >= 32 || (length >= 16 && length == whole)) && is_likely() {
                self.column = Some(column);
                hits.push(Hit { from: at, secret: at..end, sure: true });
            } else if length > 0 && last_column == Some(column) && is_last() {
                hits.push(Hit { from: at, secret: at..end, sure: true });
            }
            at = end + 1;
        }
        self.other_lines = if hits.len() > count { 0 } else { self.other_lines + 1 };
    }
}
