//! Erases characters, rows and the screen.

use std::ops::Range;

use super::cursor;
use super::state::Emulator;
use crate::scan::Extent;
use crate::storage::{Position, Row};
use crate::style::Style;

/// EL.
///
/// A pending wrap stays, and nothing is after the cursor then. xterm erases the last column,
/// which drops characters from the output of `grep` and `gcc`: they send EL after each colour.
#[inline]
pub(super) fn erase_in_line(vt: &mut Emulator, part: u16) {
    let (x, y) = (vt.column_after(), vt.cursor.y);
    match part {
        // The line above stays joined: zsh sends this in a row that it has just wrapped into.
        0 if x < vt.cols => vt.shown.grid[y].erase_from(x, vt.cols, vt.pen.erased()),
        1 => {
            let end = vt.column() + 1;
            vt.shown.grid[y].erase(0..end, vt.pen.erased());
        }
        2 => clear_rows(vt, y..y + 1),
        _ => {}
    }
}

/// ED.
pub(super) fn erase_in_display(vt: &mut Emulator, part: u16) {
    let Position { x, y } = vt.cursor;
    match part {
        // A progress bar gets here by a relative move, and only when it is on the top row.
        0 if vt.addressed && (x, y) == (0, 0) => clear_screen(vt),
        0 if x == 0 => clear_rows(vt, y..vt.rows),
        0 => {
            erase_in_line(vt, 0);
            clear_rows(vt, y + 1..vt.rows);
        }
        1 => {
            clear_rows(vt, 0..y);
            erase_in_line(vt, 1);
        }
        2 => {
            vt.cursor.x = vt.column();
            clear_screen(vt);
        }
        3 => vt.scrollback.clear_history(),
        _ => {}
    }
}

/// ECH.
pub(super) fn erase_characters(vt: &mut Emulator, count: usize) {
    vt.cursor.x = vt.column();
    let columns = vt.cursor.x..vt.cols.min(vt.cursor.x + count);
    vt.shown.grid[vt.cursor.y].erase(columns, vt.pen.erased());
}

/// DECSEL for the cursor's row, and DECSED for all: erases what DECSCA does not protect.
pub(super) fn erase_selectively(vt: &mut Emulator, rows: Range<usize>, part: u16) {
    let (x, y) = (vt.column(), vt.cursor.y);
    let (rows, own_columns) = match part {
        0 => (y..rows.end, x..vt.cols),
        1 => (rows.start..y + 1, 0..x + 1),
        2 => (rows, 0..vt.cols),
        _ => return,
    };
    vt.cursor.x = x;
    for row in rows {
        let columns = if row == y { own_columns.clone() } else { 0..vt.cols };
        vt.shown.grid[row].erase_unprotected(columns, vt.pen.erased());
    }
}

pub(super) fn clear_rows(vt: &mut Emulator, rows: Range<usize>) {
    if !rows.is_empty() {
        vt.break_line_above(rows.start);
    }
    for y in rows {
        vt.shown.grid[y].clear(vt.cols, vt.pen.erased());
    }
}

/// Clears every row. The text of the primary screen goes to the scrollback first.
pub(super) fn clear_screen(vt: &mut Emulator) {
    if !vt.modes.alternate_screen {
        let used = vt.shown.grid.iter().rposition(Row::has_ink).map_or(0, |y| y + 1);
        (0..used).for_each(|y| vt.scrollback.push(&mut vt.shown.grid[y]));
    }
    clear_rows(vt, 0..vt.rows);
}

/// DECALN: fills the screen with `E`.
pub(super) fn alignment_test(vt: &mut Emulator) {
    let letters = vec![b'E'; vt.cols];
    vt.break_line_above(0);
    for y in 0..vt.rows {
        let row = &mut vt.shown.grid[y];
        row.clear(vt.cols, Style::PLAIN);
        row.write_text(0, &letters, Extent::ascii(vt.cols), Style::PLAIN);
    }
    vt.clear_margins();
    cursor::move_to(vt, 0, 0);
}
