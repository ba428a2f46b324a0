//! Redacting output as it comes, in any pieces.

use std::borrow::Cow;

use super::values::PART_BYTES;
use super::{Edit, Hit, KeyBlock, MASK, Redactor, apply, merged};

/// When part of a long line is handed on, this much stays, since a secret may have begun in it.
const KEPT_BYTES: usize = 2 * PART_BYTES;
/// No token is longer. What passes for one at this length is hidden so far, and not waited for.
const LONGEST_TOKEN: usize = 32 << 10;

/// Takes text that will not change again, and hands it on redacted.
#[derive(Debug)]
pub(crate) struct Stream {
    pub redactor: Redactor,
    pub(super) block: KeyBlock,
    /// The start of a line, as it came.
    pub(super) begun: String,
    /// How much of that is the rest of a secret whose start has been handed on.
    spilled: usize,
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
            block: KeyBlock::default(),
            begun: String::new(),
            spilled: 0,
            patience,
            due: patience,
        }
    }

    pub(crate) fn push(&mut self, mut text: &str, mut pass: impl FnMut(&str)) {
        if let Some(first) = memchr::memchr(b'\n', text.as_bytes()) {
            if !self.begun.is_empty() {
                let line = std::mem::take(&mut self.begun) + &text[..=first];
                pass(&self.redact(&line));
                text = &text[first + 1..];
            }
            let end = memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |last| last + 1);
            pass(&self.redact(&text[..end]));
            (text, self.due) = (&text[end..], self.patience);
        }
        self.begun.push_str(text);
        if self.begun.len() >= self.due {
            pass(&self.start_of_line());
            self.due = self.begun.len() + self.patience;
        }
    }

    fn redact<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let edits = self.redactor.edits(text, &mut self.block);
        let edits = self.with_spilled(edits);
        self.spilled = 0;
        apply(text, edits)
    }

    fn with_spilled(&self, mut edits: Vec<Edit>) -> Vec<Edit> {
        edits.extend((self.spilled > 0).then_some((0..self.spilled, MASK)));
        edits
    }

    /// Takes as much of the line begun as need not wait, redacted.
    fn start_of_line(&mut self) -> String {
        let hits = self.redactor.hits(&self.begun, &mut self.block.clone());
        let cut = cut(&self.begun, &hits);
        let begun_before = hits.into_iter().filter(|hit| hit.sure && hit.from < cut);
        let mut edits = self.with_spilled(begun_before.map(|hit| (hit.secret, MASK)).collect());
        let end = edits.iter().map(|(range, _)| range.end).fold(cut, usize::max);
        self.spilled = end - cut;
        for (range, _) in &mut edits {
            range.end = range.end.min(cut);
        }
        let rest = self.begun.split_off(cut);
        let start = std::mem::replace(&mut self.begun, rest);
        self.redactor.hits(&start, &mut self.block);
        apply(&start, edits).into_owned()
    }

    /// The start of a line that has not been handed on, unredacted.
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
        let edits = self.redactor.open_edits(text, self.block.clone(), &stops);
        let edits = merged(self.with_spilled(edits));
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
        let block = std::mem::take(&mut self.block);
        let edits = self.redactor.open_edits(text, block, &stops[..usize::from(cut_short)]);
        let edits = self.with_spilled(edits);
        self.spilled = 0;
        apply(text, edits)
    }
}

/// A place near the end of an unfinished `line` that is inside no secret. Where secrets run on for
/// too long to allow that, it is before each that has yet to end.
fn cut(line: &str, hits: &[Hit]) -> usize {
    let latest = line.floor_char_boundary(line.len().saturating_sub(KEPT_BYTES));
    let spans = || hits.iter().map(|hit| hit.from..hit.secret.end + 1);
    let joined = merged(spans().map(|span| (span, "")).collect()).into_iter().map(|(span, _)| span);
    let around =
        joined.chain(spans()).filter(|span| span.contains(&latest) && span.len() <= LONGEST_TOKEN);
    line.floor_char_boundary(around.map(|span| span.start).fold(latest, usize::min))
}
