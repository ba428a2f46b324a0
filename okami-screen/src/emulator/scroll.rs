//! Line feeds, the scroll region, and rows and columns that move.

use std::ops::Range;

use super::state::Emulator;
use super::{cursor, erase, stranded};

/// IND: down a row, or at the bottom of the region, scrolls it.
#[inline(always)]
pub(super) fn index(vt: &mut Emulator) {
    vt.cursor.x = vt.column();
    let below = vt.cursor.y + 1;
    if below != vt.region.end {
        vt.cursor.y = below.min(vt.rows - 1);
    } else if vt.region.start == 0 && !vt.modes.alternate_screen {
        // What `scroll_up` does, cut down to the case that every line of a log takes.
        let row = &mut vt.shown.grid[0];
        vt.scrollback.push(row);
        row.clear(vt.cols, vt.pen.erased());
        vt.shown.grid.rotate_up(0..below, 1);
    } else {
        stranded::keep_top_row(vt);
        scroll_up(vt, vt.region.clone(), 1);
    }
}

/// NEL, and what CR LF comes to.
#[inline(always)]
pub(crate) fn next_line(vt: &mut Emulator) {
    (vt.last_printed, vt.addressed) = (None, false);
    vt.cursor.x = 0;
    index(vt);
}

/// RI.
pub(super) fn reverse_index(vt: &mut Emulator) {
    vt.cursor.x = vt.column();
    if vt.cursor.y == vt.region.start {
        scroll_down(vt, vt.region.clone(), 1);
    } else {
        cursor::move_up(vt, 1);
    }
}

/// Moves `rows` up. What leaves the top of the primary screen goes to the scrollback.
#[inline(never)]
pub(super) fn scroll_up(vt: &mut Emulator, rows: Range<usize>, count: usize) {
    let count = count.min(rows.len());
    let keep = rows.start == 0 && !vt.modes.alternate_screen;
    if !keep {
        vt.break_line_above(rows.start);
    }
    for y in rows.start..rows.start + count {
        let row = &mut vt.shown.grid[y];
        if keep {
            vt.scrollback.push(row);
        }
        row.clear(vt.cols, vt.pen.erased());
    }
    vt.shown.grid.rotate_up(rows, count);
}

pub(super) fn scroll_down(vt: &mut Emulator, rows: Range<usize>, count: usize) {
    let count = count.min(rows.len());
    vt.shown.grid.rotate_up(rows.clone(), rows.len() - count);
    erase::clear_rows(vt, rows.start..rows.start + count);
    vt.break_line_above(rows.end);
}

/// IL.
pub(super) fn insert_lines(vt: &mut Emulator, count: usize) {
    if vt.region.contains(&vt.cursor.y) {
        scroll_down(vt, vt.cursor.y..vt.region.end, count);
        vt.cursor.x = 0;
    }
}

/// DL.
pub(super) fn delete_lines(vt: &mut Emulator, count: usize) {
    if vt.region.contains(&vt.cursor.y) {
        scroll_up(vt, vt.cursor.y..vt.region.end, count);
        vt.cursor.x = 0;
    }
}

/// ICH for one row; DECIC and SR for the region.
pub(super) fn insert_columns(vt: &mut Emulator, rows: Range<usize>, x: usize, count: usize) {
    let columns = x..vt.cols.min(x + count);
    vt.cursor.x = vt.column();
    if rows.contains(&vt.cursor.y) {
        for y in rows {
            vt.shown.grid[y].insert(columns.clone(), vt.cols, vt.pen.erased());
        }
    }
}

/// DCH for one row; DECDC and SL for the region.
pub(super) fn delete_columns(vt: &mut Emulator, rows: Range<usize>, x: usize, count: usize) {
    let columns = x..vt.cols.min(x + count);
    vt.cursor.x = vt.column();
    if rows.contains(&vt.cursor.y) {
        for y in rows {
            vt.shown.grid[y].delete(columns.clone(), vt.cols, vt.pen.erased());
        }
    }
}

/// DECSTBM, with rows from 1. A `bottom` of 0 is the last row.
pub(super) fn set_region(vt: &mut Emulator, top: usize, bottom: usize) {
    let bottom = if bottom == 0 { vt.rows } else { bottom.min(vt.rows) };
    if top < bottom {
        vt.region = top - 1..bottom;
        cursor::move_to(vt, 0, 0);
    }
}
