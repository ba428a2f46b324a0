//! Finding the secrets in output that comes in any pieces, while holding little of it.

use std::borrow::Cow;

use super::edits::{Edit, MASK, merged};
use super::key_tail;
use super::redactor::{OpenState, Redactor};
use super::scan::Hit;
use super::text::{is_in_token, run_end};
use super::values::PART_BYTES;

/// When part of a long line is handed on, this much stays, since a secret may have begun in it.
const KEPT_BYTES: usize = 2 * PART_BYTES;
/// A secret's end is waited for this long. Then it is hidden so far, and the rest as it comes.
const MAX_TOKEN_LEN: usize = 32 << 10;

/// How many bytes before a name or a prefix can matter: a quote, or the rest of a word.
const LOOKBEHIND: usize = 16;
/// Up to this much is quicker to copy than to hand on in two parts.
const COPIED_BYTES: usize = 4 << 10;

/// Hands on what it takes, each part with its edits. It cuts no character of UTF-8 in two.
#[derive(Debug, Clone)]
pub(super) struct Window {
    /// What the parts that have been handed on have left open.
    pub carried: OpenState,
    /// What has not been handed on: the start of a line, after any whole lines that may turn out to
    /// be the end of a private key.
    begun: Vec<u8>,
    /// How much of that is whole lines.
    held: usize,
    /// How much of it is the rest of a secret whose start has been handed on.
    spilled: usize,
    /// The spilled secret may go on past `spilled`.
    runs_on: bool,
    /// How much of a line to gather before handing some of it on, and when that is next due.
    gathered_bytes: usize,
    due: usize,
}

impl Window {
    /// It holds about `line_bytes` of a line at most.
    pub(super) fn new(line_bytes: usize) -> Window {
        let gathered_bytes = line_bytes.clamp(KEPT_BYTES, 64 << 10);
        Window {
            carried: OpenState::default(),
            begun: Vec::new(),
            held: 0,
            spilled: 0,
            runs_on: false,
            gathered_bytes,
            due: gathered_bytes,
        }
    }

    pub(super) fn push(
        &mut self,
        redactor: &Redactor,
        text: &[u8],
        mut pass: impl FnMut(&[u8], Vec<Edit>),
    ) {
        let after = |newline: Option<usize>| newline.map_or(0, |at| at + 1);
        let (mut lines, rest) = text.split_at(after(memchr::memrchr(b'\n', text)));
        // With the line begun out of the way, the others need no copy.
        if !self.begun.is_empty() && lines.len() > COPIED_BYTES {
            let first;
            (first, lines) = lines.split_at(after(memchr::memchr(b'\n', lines)));
            self.push_lines(redactor, first, &mut pass);
        }
        if !lines.is_empty() {
            self.push_lines(redactor, lines, &mut pass);
        }
        self.begun.extend_from_slice(rest);
        if self.begun.len() - self.held >= self.due {
            self.pass_start_of_line(redactor, pass);
            self.due = self.begun.len() + self.gathered_bytes;
        }
    }

    fn push_lines(
        &mut self,
        redactor: &Redactor,
        lines: &[u8],
        pass: &mut impl FnMut(&[u8], Vec<Edit>),
    ) {
        let mut lines = Cow::from(lines);
        if !self.begun.is_empty() {
            self.begun.extend_from_slice(&lines);
            lines = std::mem::take(&mut self.begun).into();
        }
        let (ready, held) = lines.split_at(key_tail::start(&lines));
        if !ready.is_empty() {
            let edits = redactor.edits(ready, &mut self.carried);
            pass(ready, self.with_spilled(ready, edits));
            (self.spilled, self.runs_on) = (0, false);
        }
        (self.begun, self.held, self.due) = (held.to_owned(), held.len(), self.gathered_bytes);
    }

    /// Adds the edit for the secret that began before `text`.
    pub(super) fn with_spilled(&self, text: &[u8], mut edits: Vec<Edit>) -> Vec<Edit> {
        let belongs = |byte| self.runs_on && (is_in_token(byte) || byte == b'%');
        edits.push((0..run_end(text, self.spilled.min(text.len()), belongs), MASK));
        edits
    }

    /// Hands on as much of the line begun as need not wait.
    fn pass_start_of_line(&mut self, redactor: &Redactor, mut pass: impl FnMut(&[u8], Vec<Edit>)) {
        let mut carried = self.carried.clone();
        let hits = redactor.hits(&self.begun, &mut carried);
        let (cut, was_closed) =
            (cut(&self.begun, &hits), hits.is_empty() && self.carried.is_closed());
        let begun_before = hits.into_iter().filter(|hit| hit.sure && hit.from < cut);
        let edits = begun_before.map(|hit| (hit.secret, MASK)).collect();
        let mut edits = self.with_spilled(&self.begun, edits);
        let end = edits.iter().map(|(range, _)| range.end).fold(cut, usize::max);
        (self.spilled, self.runs_on) = (end - cut, end == self.begun.len());
        self.held = self.held.saturating_sub(cut);
        for (range, _) in &mut edits {
            range.end = range.end.min(cut);
        }
        // Where the whole has no secret and leaves nothing open, its start need not be searched again.
        if !(was_closed && carried.is_closed()) {
            redactor.hits(&self.begun[..cut], &mut self.carried);
        }
        pass(&self.begun[..cut], edits);
        self.begun.drain(..cut);
    }

    /// What has not been handed on.
    pub(super) fn begun(&self) -> &[u8] {
        &self.begun
    }

    /// The edits for the end of the output, which starts with [`Window::begun`]. If the program was
    /// `cut_short`, so may a secret be.
    pub(super) fn last(&mut self, redactor: &Redactor, text: &[u8], cut_short: bool) -> Vec<Edit> {
        let (stops, carried) = ([(text.len(), true)], std::mem::take(&mut self.carried));
        let edits = redactor.open_edits(text, carried, &stops[..usize::from(cut_short)]);
        let edits = self.with_spilled(text, edits);
        *self = Window::new(self.gathered_bytes);
        edits
    }
}

/// The start of the character that has the byte `at`.
fn start_of_character(text: &[u8], at: usize) -> usize {
    let is_start = |&at: &usize| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    (at.saturating_sub(3)..=at).rfind(is_start).unwrap_or(at)
}

/// A place near the end of an unfinished `line` that is inside no secret. Where secrets run on for
/// too long to allow that, it is before each that has yet to end.
fn cut(line: &[u8], hits: &[Hit]) -> usize {
    let latest = start_of_character(line, line.len().saturating_sub(KEPT_BYTES));
    let spans = || hits.iter().map(|hit| hit.from.saturating_sub(LOOKBEHIND)..hit.secret.end + 1);
    let joined = merged(spans().map(|span| (span, "")).collect()).into_iter().map(|(span, _)| span);
    let around =
        joined.chain(spans()).filter(|span| span.contains(&latest) && span.len() <= MAX_TOKEN_LEN);
    start_of_character(line, around.map(|span| span.start).fold(latest, usize::min))
}
