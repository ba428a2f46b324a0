//! Redacting output as it comes, in any pieces.

use std::borrow::Cow;

use super::edits::{Edit, MASK, apply, merged};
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

/// One row of a screen.
#[derive(Debug)]
pub(crate) struct Row {
    pub text: String,
    /// The terminal went on in the next row.
    pub wrapped: bool,
    /// Its text reaches the edge. An editor or a pager breaks or cuts a line there by itself.
    pub full: bool,
}

/// Takes text that will not change again, and hands it on redacted.
#[derive(Debug)]
pub(crate) struct Stream {
    pub redactor: Redactor,
    carried: OpenState,
    /// What has not been handed on, as it came: the start of a line, after any whole lines that
    /// may turn out to be the end of a private key.
    begun: String,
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

impl Stream {
    /// It holds about `line_bytes` of a line at most.
    pub(crate) fn new(redactor: Redactor, line_bytes: usize) -> Stream {
        let gathered_bytes = line_bytes.clamp(KEPT_BYTES, 64 << 10);
        Stream {
            redactor,
            carried: OpenState::default(),
            begun: String::new(),
            held: 0,
            spilled: 0,
            runs_on: false,
            gathered_bytes,
            due: gathered_bytes,
        }
    }

    pub(crate) fn push(&mut self, text: &str, mut pass: impl FnMut(&str)) {
        let after = |newline: Option<usize>| newline.map_or(0, |at| at + 1);
        let (mut lines, rest) = text.split_at(after(memchr::memrchr(b'\n', text.as_bytes())));
        // With the line begun out of the way, the others need no copy.
        if !self.begun.is_empty() && lines.len() > COPIED_BYTES {
            let first;
            (first, lines) = lines.split_at(after(memchr::memchr(b'\n', lines.as_bytes())));
            self.push_lines(first, &mut pass);
        }
        if !lines.is_empty() {
            self.push_lines(lines, &mut pass);
        }
        self.begun.push_str(rest);
        if self.begun.len() - self.held >= self.due {
            pass(&self.start_of_line());
            self.due = self.begun.len() + self.gathered_bytes;
        }
    }

    fn push_lines(&mut self, lines: &str, pass: &mut impl FnMut(&str)) {
        let lines = match std::mem::take(&mut self.begun) {
            begun if begun.is_empty() => Cow::from(lines),
            begun => Cow::from(begun + lines),
        };
        let (ready, held) = lines.split_at(key_tail::start(lines.as_bytes()));
        if !ready.is_empty() {
            pass(&self.redact(ready));
        }
        (self.begun, self.held, self.due) = (held.to_owned(), held.len(), self.gathered_bytes);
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

    fn with_spilled(&self, text: &str, mut edits: Vec<Edit>) -> Vec<Edit> {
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

    /// Redacts the end of the output. If the program was `cut_short`, so may a secret be.
    pub(crate) fn last<'a>(&mut self, text: &'a str, cut_short: bool) -> Cow<'a, str> {
        self.begun.clear();
        let stops = [(text.len(), true)];
        let carried = std::mem::take(&mut self.carried);
        let edits = self.redactor.open_edits(text, carried, &stops[..usize::from(cut_short)]);
        let edits = self.with_spilled(text, edits);
        (self.held, self.spilled, self.runs_on) = (0, 0, false);
        apply(text, edits)
    }

    /// The rows as lines. The `cursor` is a row and a byte in it. If the screen `follows` the text
    /// that has been pushed, a secret can have begun above it.
    pub(crate) fn rows(&self, rows: &[Row], cursor: (usize, usize), follows: bool) -> Vec<String> {
        let (above, carried) =
            if follows { (&*self.begun, self.carried.clone()) } else { ("", OpenState::default()) };
        let mut edits: Vec<Vec<Edit>> = vec![Vec::new(); rows.len()];
        for joins_full in [false, true] {
            let (mut text, mut starts, mut stops) = (above.to_owned(), Vec::new(), Vec::new());
            for (index, row) in rows.iter().enumerate() {
                starts.push(text.len());
                if index == cursor.0 {
                    stops.push((text.len() + row.text.floor_char_boundary(cursor.1), false));
                }
                text += &row.text;
                if !(row.wrapped || (row.full && joins_full)) {
                    stops.extend(row.full.then_some((text.len(), true)));
                    text.push('\n');
                }
            }
            let mut found = self.redactor.open_edits(&text, carried.clone(), &stops);
            if follows {
                found = self.with_spilled(&text, found);
            }
            // A pager can begin a page in the middle of a line.
            found.extend(
                self.redactor
                    .values
                    .ending(text.as_bytes())
                    .filter(|_| !follows)
                    .map(|end| (0..end, MASK)),
            );
            for (range, shown) in merged(found) {
                let first = starts.partition_point(|&start| start <= range.start).saturating_sub(1);
                for index in (first..rows.len()).take_while(|&index| starts[index] < range.end) {
                    let within =
                        |at: usize| at.saturating_sub(starts[index]).min(rows[index].text.len());
                    let shown = if index == first { shown } else { "" };
                    edits[index].push((within(range.start)..within(range.end), shown));
                }
            }
        }
        let lines = rows
            .iter()
            .zip(edits)
            .map(|(row, edits)| apply(&row.text, edits).trim_end_matches(' ').to_owned());
        lines.collect()
    }
}

/// A place near the end of an unfinished `line` that is inside no secret. Where secrets run on for
/// too long to allow that, it is before each that has yet to end.
fn cut(line: &str, hits: &[Hit]) -> usize {
    let latest = line.floor_char_boundary(line.len().saturating_sub(KEPT_BYTES));
    let spans = || hits.iter().map(|hit| hit.from.saturating_sub(LOOKBEHIND)..hit.secret.end + 1);
    let joined = merged(spans().map(|span| (span, "")).collect()).into_iter().map(|(span, _)| span);
    let around =
        joined.chain(spans()).filter(|span| span.contains(&latest) && span.len() <= MAX_TOKEN_LEN);
    line.floor_char_boundary(around.map(|span| span.start).fold(latest, usize::min))
}
