//! Redacting output as it comes, in any pieces.

use std::borrow::Cow;

use super::edits::{Edit, MASK, apply, merged};
use super::panes::{self, Piece, Row};
use super::redactor::{OpenState, Redactor};
use super::window::Window;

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
            let (mut text, mut pieces, mut stops) = (above.to_owned(), Vec::new(), Vec::new());
            for (index, row) in rows.iter().enumerate() {
                pieces.push((text.len(), (index, 0..row.text.len())));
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
            share_out(found, &pieces, &mut edits);
        }
        self.add_broken(rows, &mut edits);
        edits.into_iter().map(merged).collect()
    }

    /// Adds the secrets that a program has cut or broken within a pane, or around a margin.
    fn add_broken(&self, rows: &[Row], edits: &mut [Vec<Edit>]) {
        let mut add = |line: &[Piece], is_cut: bool| {
            let (mut text, mut pieces) = (String::new(), Vec::new());
            for (index, range) in line {
                pieces.push((text.len(), (*index, range.clone())));
                text += &rows[*index].text[range.clone()];
            }
            let stops = &[(text.len(), true)][..usize::from(is_cut)];
            let found = self.redactor.open_edits(text.as_bytes(), OpenState::default(), stops);
            share_out(found, &pieces, edits);
        };
        for (line, is_cut) in panes::broken_lines(rows) {
            line[..line.len() - usize::from(!is_cut)].chunks(1).for_each(|piece| add(piece, true));
            if let [first, later @ ..] = &*line
                && !later.is_empty()
            {
                add(&line, is_cut);
                let later = later.iter().map(|piece| panes::after_margin(rows, piece));
                let bare = Vec::from_iter([first.clone()].into_iter().chain(later));
                if bare != line {
                    add(&bare, is_cut);
                }
            }
        }
    }
}

/// Gives each row its part of what was `found` in a text. Each of `pieces` has its start in that.
fn share_out(found: Vec<Edit>, pieces: &[(usize, Piece)], edits: &mut [Vec<Edit>]) {
    for (range, shown) in merged(found) {
        let first = pieces.partition_point(|(start, _)| *start <= range.start).saturating_sub(1);
        let touched = pieces[first..].iter().take_while(|(start, _)| *start < range.end);
        for (count, (start, (index, bytes))) in touched.enumerate() {
            let within = |at: usize| bytes.start + at.saturating_sub(*start).min(bytes.len());
            edits[*index].push((
                within(range.start)..within(range.end),
                if count == 0 { shown } else { "" },
            ));
        }
    }
}
