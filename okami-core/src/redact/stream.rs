//! Redacting output as it comes, in any pieces.

use std::borrow::Cow;

use super::values::PART_BYTES;
use super::{Carried, Edit, Hit, MASK, Redactor, apply, is_in_token, key_tail, merged, run_end};

/// When part of a long line is handed on, this much stays, since a secret may have begun in it.
const KEPT_BYTES: usize = 2 * PART_BYTES;
/// A secret's end is waited for this long. Then it is hidden so far, and the rest as it comes.
const LONGEST_TOKEN: usize = 32 << 10;

/// So much before a name or a prefix can bear on it: a quote, or the rest of a word.
const LOOKED_BACK: usize = 16;

/// Takes text that will not change again, and hands it on redacted.
#[derive(Debug)]
pub(crate) struct Stream {
    pub redactor: Redactor,
    pub(super) carried: Carried,
    /// What has not been handed on, as it came: the start of a line, after any whole lines that
    /// may turn out to be the end of a private key.
    pub(super) begun: String,
    /// How much of that is whole lines.
    held: usize,
    /// How much of it is the rest of a secret whose start has been handed on.
    spilled: usize,
    /// That secret had not ended there.
    runs_on: bool,
    /// How much of a line to gather before handing some of it on, and when that is next due.
    patience: usize,
    due: usize,
}

impl Stream {
    /// It holds about `line_bytes` of a line at most.
    pub(crate) fn new(redactor: Redactor, line_bytes: usize) -> Stream {
        let patience = line_bytes.clamp(KEPT_BYTES, 64 << 10);
        Stream {
            redactor,
            carried: Carried::default(),
            begun: String::new(),
            held: 0,
            spilled: 0,
            runs_on: false,
            patience,
            due: patience,
        }
    }

    pub(crate) fn push(&mut self, mut text: &str, mut pass: impl FnMut(&str)) {
        if let Some(last) = memchr::memrchr(b'\n', text.as_bytes()) {
            let lines = match std::mem::take(&mut self.begun) {
                begun if begun.is_empty() => Cow::from(&text[..=last]),
                begun => Cow::from(begun + &text[..=last]),
            };
            let (ready, held) = lines.split_at(key_tail::start(lines.as_bytes()));
            if !ready.is_empty() {
                pass(&self.redact(ready));
            }
            (self.begun, self.held) = (held.to_owned(), held.len());
            (text, self.due) = (&text[last + 1..], self.patience);
        }
        self.begun.push_str(text);
        if self.begun.len() - self.held >= self.due {
            pass(&self.start_of_line());
            self.due = self.begun.len() + self.patience;
        }
    }

    fn redact<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let edits = self.redactor.edits(text, &mut self.carried);
        let edits = self.with_spilled(text, edits);
        (self.spilled, self.runs_on) = (0, false);
        apply(text, edits)
    }

    /// Where the secret that began before `text` ends in it.
    fn spilled_in(&self, text: &str) -> usize {
        let belongs = |byte| self.runs_on && (is_in_token(byte) || byte == b'%');
        run_end(text.as_bytes(), self.spilled.min(text.len()), belongs)
    }

    pub(super) fn with_spilled(&self, text: &str, mut edits: Vec<Edit>) -> Vec<Edit> {
        edits.push((0..self.spilled_in(text), MASK));
        edits
    }

    /// Takes as much of the line begun as need not wait, redacted.
    fn start_of_line(&mut self) -> String {
        let hits = self.redactor.hits(&self.begun, &mut self.carried.clone());
        let cut = cut(&self.begun, &hits);
        let begun_before = hits.into_iter().filter(|hit| hit.sure && hit.from < cut);
        let edits = begun_before.map(|hit| (hit.secret, MASK)).collect();
        let mut edits = self.with_spilled(&self.begun, edits);
        let end = edits.iter().map(|(range, _)| range.end).fold(cut, usize::max);
        (self.spilled, self.runs_on) = (end - cut, end == self.begun.len());
        self.held = self.held.saturating_sub(cut);
        for (range, _) in &mut edits {
            range.end = range.end.min(cut);
        }
        let rest = self.begun.split_off(cut);
        let start = std::mem::replace(&mut self.begun, rest);
        self.redactor.hits(&start, &mut self.carried);
        apply(&start, edits).into_owned()
    }

    /// What has not been handed on, unredacted.
    pub(crate) fn begun(&self) -> &str {
        &self.begun
    }

    /// Redacts what follows the text handed on, while it can still change. `text` starts with
    /// [`Stream::begun`], and the `cursor` in it is moved along.
    pub(crate) fn live<'a>(&self, text: &'a str, cursor: &mut usize) -> Cow<'a, str> {
        let at = text.floor_char_boundary(*cursor);
        let line_ends = text[at..].match_indices('\n').map(|(end, _)| at + end);
        let mut stops: Vec<_> = [at]
            .into_iter()
            .chain(line_ends)
            .chain([text.len()])
            .map(|stop| (stop, false))
            .collect();
        stops.dedup();
        let edits = self.redactor.open_edits(text, self.carried.clone(), &stops);
        let edits = merged(self.with_spilled(text, edits));
        let before = edits.iter().filter(|(range, _)| range.start < at);
        *cursor = before.fold(at, |cursor, (range, shown)| {
            cursor + shown.len() - (range.end.min(at) - range.start)
        });
        apply(text, edits)
    }

    /// The same for the last text of all. If the program was `cut_short`, so may a secret be.
    pub(crate) fn last<'a>(&mut self, text: &'a str, cut_short: bool) -> Cow<'a, str> {
        self.begun.clear();
        let stops = [(text.len(), true)];
        let carried = std::mem::take(&mut self.carried);
        let edits = self.redactor.open_edits(text, carried, &stops[..usize::from(cut_short)]);
        let edits = self.with_spilled(text, edits);
        (self.held, self.spilled, self.runs_on) = (0, 0, false);
        apply(text, edits)
    }
}

/// A place near the end of an unfinished `line` that is inside no secret. Where secrets run on for
/// too long to allow that, it is before each that has yet to end.
fn cut(line: &str, hits: &[Hit]) -> usize {
    let latest = line.floor_char_boundary(line.len().saturating_sub(KEPT_BYTES));
    let spans = || hits.iter().map(|hit| hit.from.saturating_sub(LOOKED_BACK)..hit.secret.end + 1);
    let joined = merged(spans().map(|span| (span, "")).collect()).into_iter().map(|(span, _)| span);
    let around =
        joined.chain(spans()).filter(|span| span.contains(&latest) && span.len() <= LONGEST_TOKEN);
    line.floor_char_boundary(around.map(|span| span.start).fold(latest, usize::min))
}
