//! Reads the screen and its history as text and as cells.

use serde::{Deserialize, Serialize};

use super::cell::TAB_FILL;
use super::emulator::Emulator;
use super::link::LinkedCell;
use super::storage::{Row, Text};

/// Some lines of history and the primary screen, from [`Screen::buffer`](super::Screen::buffer).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BufferPage {
    /// The lines, joined by `\n`, with none after the last.
    pub text: String,
    /// The number of the first line: the one asked for, or the nearest that is kept.
    pub offset: u64,
    /// The number of the line after the last, where the next page starts.
    pub next_offset: u64,
    /// The number of lines up to the last that has text, dropped ones included.
    pub total_lines: u64,
    /// The number of lines at the start that are no longer kept.
    pub dropped_lines: u64,
}

pub(crate) fn screen_text(emulator: &Emulator) -> String {
    let rows = emulator.shown.grid.iter().map(|row| {
        let mut text = String::new();
        row.contents().text().cells().for_each(|cell| text += cell.text());
        text.truncate(text.trim_end_matches(' ').len());
        text
    });
    rows.collect::<Vec<_>>().join("\n")
}

/// What shows, with enough about it to follow a line of text from row to row.
pub struct Shown {
    /// Each row's text, whether it wrapped, and whether its text reaches the edge.
    pub rows: Vec<(String, bool, bool)>,
    /// This many of them, at the start, have scrolled off the alternate screen.
    pub above: usize,
    /// The index of the cursor's row, and its byte offset there.
    pub cursor: (usize, usize),
    /// The first row comes right after what the spool has had.
    pub follows_spool: bool,
}

pub(crate) fn shown(emulator: &Emulator, cells_above: usize) -> Shown {
    let held = emulator.held_back();
    let above = held.unwrap_or_default();
    let above = &above[above.len().saturating_sub(cells_above / emulator.cols)..];
    let mut cursor = (above.len() + emulator.cursor.y, 0);
    let rows = above.iter().chain(emulator.shown.grid.iter()).enumerate().map(|(index, row)| {
        let (mut text, mut column) = (String::new(), 0);
        for cell in row.contents().text().without_blanks().cells() {
            text += cell.text();
            if index == cursor.0 && column < emulator.column_after() {
                cursor.1 = text.len();
            }
            column += cell.columns();
        }
        let full = column >= emulator.cols && !text.ends_with(' ');
        (text, row.wrapped, full)
    });
    Shown { rows: rows.collect(), above: above.len(), cursor, follows_spool: held.is_none() }
}

pub(crate) fn total_lines(emulator: &Emulator) -> u64 {
    let (scrollback, (grid, _)) = (&emulator.scrollback, emulator.primary());
    match grid.used().checked_sub(1) {
        Some(last) => {
            let ended = grid.iter().take(last).filter(|row| !row.wrapped).count();
            scrollback.top_line() + ended as u64 + 1
        }
        None => scrollback.lines_with_text().max(scrollback.oldest_line()),
    }
}

pub(crate) fn page(emulator: &Emulator, offset: u64, limit: usize) -> BufferPage {
    let (dropped_lines, total_lines) = (emulator.scrollback.oldest_line(), total_lines(emulator));
    let offset = offset.clamp(dropped_lines, total_lines);
    let next_offset = offset.saturating_add(limit as u64).min(total_lines);
    let mut text = Vec::new();
    let mut current = offset;
    each_row(emulator, offset..next_offset, |line, row| {
        if std::mem::replace(&mut current, line) != line {
            text.push(b'\n');
        }
        row.printed(|piece| text.extend_from_slice(piece));
    });
    BufferPage { text: into_string(text), offset, next_offset, total_lines, dropped_lines }
}

pub(crate) fn row_cells(emulator: &Emulator, row: u16) -> Option<Vec<LinkedCell>> {
    let y = usize::from(row);
    (y < emulator.rows).then(|| emulator.shown.grid[y].cells(emulator.cols))
}

pub(crate) fn line_cells(emulator: &Emulator, line: u64) -> Option<Vec<LinkedCell>> {
    let mut cells: Option<Vec<LinkedCell>> = None;
    let mut text_len = 0;
    each_row(emulator, line..line.saturating_add(1), |_, row| {
        // Blanks at the end of a row are part of the line only in its last row.
        let cells = cells.get_or_insert_default();
        cells.truncate(text_len);
        text_len += row.without_blanks().cells().count();
        cells.extend(row.linked_cells());
    });
    cells
}

/// Visits each kept row of `lines`, in history and on the primary screen, with its line's number.
fn each_row(emulator: &Emulator, lines: std::ops::Range<u64>, mut visit: impl FnMut(u64, Text)) {
    let history = emulator.scrollback.rows_from(lines.start);
    history.take_while(|(line, _)| *line < lines.end).for_each(|(line, row)| visit(line, row));
    let mut line = emulator.scrollback.top_line();
    for row in emulator.primary().0.iter() {
        if lines.contains(&line) {
            visit(line, row.contents().text());
        }
        line += u64::from(!row.wrapped);
    }
}

/// The primary screen as the spool would have it, and the cursor's offset in that.
pub(crate) fn live_text(emulator: &Emulator) -> (String, usize) {
    let (grid, cursor) = emulator.primary();
    let last = grid.used().saturating_sub(1).max(cursor.y);
    let mut text = Vec::new();
    let mut offset = 0;
    for (y, row) in grid.iter().enumerate() {
        let start = text.len();
        row.contents().text().printed(|piece| text.extend_from_slice(piece));
        if y == cursor.y {
            offset = text.len().min(start + printed_len_before(row, cursor.x));
        }
        match (row.wrapped, y < last) {
            (true, _) => {}
            (false, true) => text.push(b'\n'),
            (false, false) => break,
        }
    }
    (into_string(text), offset)
}

/// The bytes that the cells which start before column `x` come to as printed text.
fn printed_len_before(row: &Row, x: usize) -> usize {
    let (mut column, mut len) = (0, 0);
    for cell in row.contents().text().cells() {
        if column >= x {
            break;
        }
        column += cell.columns();
        len += if cell.is(TAB_FILL) { 0 } else { cell.stored().len() };
    }
    len
}

fn into_string(text: Vec<u8>) -> String {
    String::from_utf8(text).expect("rows hold whole characters")
}
