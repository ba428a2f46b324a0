//! Hiding secrets in bytes, and leaving every other byte as it is.

use std::collections::VecDeque;
use std::ops::Range;

use super::edits::{Edit, MASK, merged};
use super::redactor::Redactor;
use super::window::Window;

const ESCAPE: u8 = 0x1b;
/// A longer sequence sets no colour, and is searched like any text.
const LONGEST_SEQUENCE: usize = 48;
/// No more than this many bytes of sequences wait for the text between them.
const MOST_SET_ASIDE: usize = 1 << 20;

/// Takes bytes in any pieces, and hands them on with a mark in place of each secret.
///
/// Secrets are sought in the text without its colours, which `grep` puts in the middle of a word.
#[derive(Debug, Clone)]
pub(crate) struct ExactStream {
    window: Window,
    /// The start of a sequence whose end has not come.
    partial: Vec<u8>,
    /// How much text the window has been given.
    taken: u64,
    writer: Writer,
}

/// Puts the text and its sequences together again. Places count the text alone, from its start.
#[derive(Debug, Clone, Default)]
struct Writer {
    /// The sequences that are still to be written, and the place and length of each.
    sequences: VecDeque<u8>,
    places: VecDeque<(u64, usize)>,
    /// Where the window's next part begins.
    part: u64,
    /// All before this has been written. After a pause that is past `part`.
    written: u64,
    /// Where the secret ended that was hidden last.
    secret_end: Option<u64>,
    secrets: u64,
}

impl Default for ExactStream {
    fn default() -> ExactStream {
        let (partial, taken, writer) = Default::default();
        ExactStream { window: Window::new(usize::MAX), partial, taken, writer }
    }
}

impl ExactStream {
    /// Adds to `out` what need not wait for more.
    pub(crate) fn push(&mut self, redactor: &Redactor, bytes: &[u8], out: &mut Vec<u8>) {
        if self.partial.is_empty() && !has_sequence(bytes) {
            return self.push_text(redactor, bytes, out);
        }
        let joined = [&std::mem::take(&mut self.partial), bytes].concat();
        let (mut text, mut done) = (Vec::with_capacity(joined.len()), 0);
        for at in memchr::memchr_iter(ESCAPE, &joined) {
            let length = match sequence(&joined[at..]) {
                Sequence::Whole(length) if self.writer.sequences.len() < MOST_SET_ASIDE => length,
                Sequence::Begun => {
                    self.partial = joined[at..].to_vec();
                    break;
                }
                _ => continue,
            };
            text.extend_from_slice(&joined[done..at]);
            self.writer.places.push_back((self.taken + text.len() as u64, length));
            self.writer.sequences.extend(&joined[at..at + length]);
            done = at + length;
        }
        text.extend_from_slice(&joined[done..joined.len() - self.partial.len()]);
        self.push_text(redactor, &text, out);
    }

    fn push_text(&mut self, redactor: &Redactor, text: &[u8], out: &mut Vec<u8>) {
        self.taken += text.len() as u64;
        self.window.push(redactor, text, |part, edits| {
            self.writer.write(part, edits, out);
            self.writer.part += part.len() as u64;
        });
    }

    /// Whether a [`pause`](ExactStream::pause) could hand on more.
    pub(crate) fn is_holding(&self) -> bool {
        self.writer.written < self.taken || !self.writer.places.is_empty()
    }

    /// Adds to `out` the unfinished line too, up to where a secret may have begun.
    pub(crate) fn pause(&mut self, redactor: &Redactor, out: &mut Vec<u8>) {
        let text = self.window.begun();
        let edits = redactor.open_edits(text, self.window.carried.clone(), &[(text.len(), false)]);
        let (open, sure): (Vec<Edit>, _) = edits.into_iter().partition(|(_, shown)| *shown != MASK);
        let end = open.iter().map(|(range, _)| range.start).fold(text.len(), usize::min);
        self.writer.write(&text[..end], self.window.with_spilled(text, sure), out);
    }

    /// Adds the rest to `out`. If the program was `cut_short`, so may a secret be.
    pub(crate) fn finish(&mut self, redactor: &Redactor, cut_short: bool, out: &mut Vec<u8>) {
        let text = self.window.begun().to_vec();
        self.writer.write(&text, self.window.last(redactor, &text, cut_short), out);
        self.writer.part += text.len() as u64;
        out.append(&mut self.partial);
    }

    /// How many secrets it has hidden.
    pub(crate) fn secrets(&self) -> u64 {
        self.writer.secrets
    }
}

/// `bytes` with a mark in place of each secret, and no other change.
pub(crate) fn redact_bytes(redactor: &Redactor, bytes: &[u8]) -> Vec<u8> {
    let (mut stream, mut out) = (ExactStream::default(), Vec::with_capacity(bytes.len()));
    bytes.chunks(256 << 10).for_each(|piece| stream.push(redactor, piece, &mut out));
    stream.finish(redactor, false, &mut out);
    out
}

impl Writer {
    /// Writes what is new of `text`, which begins at `part`.
    fn write(&mut self, text: &[u8], edits: Vec<Edit>, out: &mut Vec<u8>) {
        for (secret, _) in merged(edits) {
            let (start, end) = (secret.start.min(text.len()), secret.end.min(text.len()));
            self.copy(text, start, out);
            if self.written < self.part + end as u64 {
                if self.secret_end != Some(self.written) {
                    out.extend_from_slice(MASK.as_bytes());
                    self.secrets += 1;
                }
                self.written = self.part + end as u64;
                self.secret_end = Some(self.written);
            }
        }
        self.copy(text, text.len(), out);
    }

    /// Writes `text` up to `end`, with the sequences that belong in it or right after.
    fn copy(&mut self, text: &[u8], end: usize, out: &mut Vec<u8>) {
        let end = self.part + end as u64;
        while let Some((place, length)) = self.places.pop_front_if(|(place, _)| *place <= end) {
            out.extend_from_slice(&text[self.advance(place)]);
            out.extend(self.sequences.drain(..length));
        }
        out.extend_from_slice(&text[self.advance(end)]);
    }

    /// What is new of the part up to `place`.
    fn advance(&mut self, place: u64) -> Range<usize> {
        if place <= self.written {
            return 0..0;
        }
        let from = std::mem::replace(&mut self.written, place);
        (from - self.part) as usize..(place - self.part) as usize
    }
}

enum Sequence {
    Whole(usize),
    Begun,
    None,
}

fn has_sequence(bytes: &[u8]) -> bool {
    memchr::memchr_iter(ESCAPE, bytes).any(|at| !matches!(sequence(&bytes[at..]), Sequence::None))
}

/// Reads what programs put around coloured text: `ESC [ … m`, `ESC [ K` and `ESC ( B`.
fn sequence(bytes: &[u8]) -> Sequence {
    let is_parameter = |byte: &&u8| matches!(byte, b'0'..=b';');
    match bytes {
        [_] | [_, b'('] => Sequence::Begun,
        [_, b'(', b'B', ..] => Sequence::Whole(3),
        [_, b'[', rest @ ..] => {
            let count = rest.iter().take(LONGEST_SEQUENCE).take_while(is_parameter).count();
            match rest.get(count) {
                Some(b'm' | b'K') => Sequence::Whole(count + 3),
                Some(_) => Sequence::None,
                None => Sequence::Begun,
            }
        }
        _ => Sequence::None,
    }
}
