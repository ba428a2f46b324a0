//! A copy of a screen's cells, in which secrets can be hidden with every column left in its place.

use std::ops::Range;

use crate::redact::{Edit, is_bar};
use crate::{Cursor, Modes, Screen, Style};

/// What a screen showed at one moment. It has no links, since a URL may hold a secret.
pub(super) struct Grid {
    pub cols: u16,
    pub rows: Vec<Row>,
    pub cursor: Cursor,
    pub modes: Modes,
}

/// It covers the screen's whole width.
#[derive(Default)]
pub(super) struct Row {
    text: String,
    /// The bytes that each cell has of the text, its columns and its style.
    cells: Vec<(u16, u16, Style)>,
}

/// A character, or what stands for a secret over all the columns that it had.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub col: u16,
    pub width: u16,
    pub style: Style,
}

impl Grid {
    pub(super) fn of(screen: &Screen) -> Grid {
        let rows = (0..screen.rows()).filter_map(|row| screen.row_cells(row)).map(|cells| {
            let mut row = Row::default();
            cells.iter().for_each(|cell| row.push(cell.text(), cell.width(), cell.style()));
            row
        });
        let (cols, cursor, modes) = (screen.cols(), screen.cursor(), screen.modes());
        Grid { cols, rows: rows.collect(), cursor, modes }
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        self.rows.iter().map(|row| row.text.len() + size_of_val(&*row.cells)).sum()
    }

    /// With each row's `edits` made, and with blanks for text that the program has hidden.
    pub(super) fn redacted(&self, edits: &[Vec<Edit>]) -> Grid {
        let rows = self.rows.iter().zip(edits).map(|(row, edits)| row.redacted(edits));
        Grid { rows: rows.collect(), ..*self }
    }
}

impl Row {
    fn push(&mut self, text: &str, width: u16, style: Style) {
        self.text += text;
        self.cells.push((text.len() as u16, width, style));
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.cells.iter().scan((&*self.text, 0), |(rest, next), &(bytes, width, style)| {
            let (text, col) = (&rest[..bytes.into()], *next);
            (*rest, *next) = (&rest[text.len()..], col + width);
            Some(Cell { text, col, width, style })
        })
    }

    /// The column after its text.
    pub(super) fn end(&self) -> u16 {
        self.cells().filter(|cell| !cell.is_blank()).last().map_or(0, |cell| cell.col + cell.width)
    }

    /// The column and the bytes of each cell that may be part of a pane's border.
    pub(super) fn bars(&self) -> Vec<(u16, Range<usize>)> {
        let mut end = 0;
        let bars = self.cells().filter_map(|Cell { text, col, .. }| {
            end += text.len();
            is_bar(text).then_some((col, end - text.len()..end))
        });
        bars.collect()
    }

    /// A secret gets the style of its first cell, or a search's colours would tell of the rest.
    fn redacted(&self, edits: &[Edit]) -> Row {
        let (mut row, mut edits) = (Row::default(), edits.iter().peekable());
        let (mut end, mut secret_end) = (0, 0);
        for Cell { text, width, style, .. } in self.cells() {
            let (is_rest, mut shown) = (end < secret_end, None);
            end += text.len();
            while let Some((range, mask)) = edits.next_if(|(range, _)| range.start < end) {
                (shown, secret_end) = (shown.max(Some(*mask)), range.end);
            }
            match (row.cells.last_mut(), shown) {
                (Some((_, columns, _)), _) if is_rest => *columns += width,
                _ if style.hidden() => (0..width).for_each(|_| row.push(" ", 1, style)),
                (_, shown) => row.push(shown.unwrap_or(text), width, style),
            }
        }
        row
    }
}

impl Cell<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}
