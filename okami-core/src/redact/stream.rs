//! Redacting output as it comes, in any pieces.

use std::borrow::Cow;

use super::edits::{Edit, MASK, apply, merged};
use super::redactor::{OpenState, Redactor};
use super::window::Window;

/// One row of a screen.
#[derive(Debug)]
pub(crate) struct Row {
    pub text: String,
    /// The terminal went on in the next row.
    pub wrapped: bool,
    /// Its text reaches the edge. An editor or a pager breaks or cuts a line there by itself.
    pub full: bool,
}

impl Row {
    /// Its text with `edits` made, and no blanks at its end.
    pub(crate) fn edited(&self, edits: &[Edit]) -> String {
        apply(&self.text, edits.to_vec()).trim_end_matches(' ').to_owned()
    }
}

/// Takes text that will not change again, and hands it on redacted.
#[derive(Debug)]
pub(crate) struct Stream {
    pub redactor: Redactor,
    window: Window,
}

/// A window that is given text cuts it only between characters.
fn as_text(bytes: &[u8]) -> &str {
    simdutf8::basic::from_utf8(bytes).unwrap_or("\u{fffd}")
}

impl Stream {
    /// It holds about `line_bytes` of a line at most.
    pub(crate) fn new(redactor: Redactor, line_bytes: usize) -> Stream {
        Stream { redactor, window: Window::new(line_bytes) }
    }

    pub(crate) fn push(&mut self, text: &str, mut pass: impl FnMut(&str)) {
        let pass = |part: &[u8], edits| pass(&apply(as_text(part), edits));
        self.window.push(&self.redactor, text.as_bytes(), pass);
    }

    /// What has not been handed on, unredacted.
    pub(crate) fn begun(&self) -> &str {
        as_text(self.window.begun())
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
        let edits = self.redactor.open_edits(text.as_bytes(), self.window.carried.clone(), &stops);
        let edits = merged(self.window.with_spilled(text.as_bytes(), edits));
        let before = edits.iter().filter(|(range, _)| range.start < at);
        *cursor = before.fold(at, |cursor, (range, shown)| {
            cursor + shown.len() - (range.end.min(at) - range.start)
        });
        apply(text, edits)
    }

    /// Redacts the end of the output. If the program was `cut_short`, so may a secret be.
    pub(crate) fn last<'a>(&mut self, text: &'a str, cut_short: bool) -> Cow<'a, str> {
        apply(text, self.window.last(&self.redactor, text.as_bytes(), cut_short))
    }

    /// The edits for each row, in order. The `cursor` is a row and a byte in it. If the screen
    /// `follows` the text that has been pushed, a secret can have begun above it.
    pub(crate) fn rows(
        &self,
        rows: &[Row],
        cursor: (usize, usize),
        follows: bool,
    ) -> Vec<Vec<Edit>> {
        let (above, carried) = if follows {
            (self.begun(), self.window.carried.clone())
        } else {
            ("", OpenState::default())
        };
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
            let mut found = self.redactor.open_edits(text.as_bytes(), carried.clone(), &stops);
            if follows {
                found = self.window.with_spilled(text.as_bytes(), found);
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
        edits.into_iter().map(merged).collect()
    }
}
