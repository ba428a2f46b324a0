//! Line feeds, the margins, and rows and columns that move.

use std::mem;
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
    } else if vt.region.start == 0 && !(vt.modes.alternate_screen | vt.modes.side_margins) {
        // What `scroll_up` does, cut down to the case that every line of a log takes.
        let row = &mut vt.shown.grid[0];
        vt.scrollback.push(row);
        row.clear(vt.cols, vt.pen.erased());
        vt.shown.grid.rotate_up(0..below, 1);
    } else if vt.margins.contains(&vt.cursor.x) {
        stranded::keep_top_row(vt);
        scroll_up(vt, vt.region.clone(), 1);
    }
}

/// NEL. Unlike CR LF, it scrolls nothing from outside the side margins.
pub(super) fn index_and_return(vt: &mut Emulator) {
    index(vt);
    cursor::carriage_return(vt);
}

/// What CR LF comes to.
#[inline(always)]
pub(crate) fn next_line(vt: &mut Emulator) {
    vt.last_printed = None;
    cursor::carriage_return(vt);
    index(vt);
}

/// RI.
pub(super) fn reverse_index(vt: &mut Emulator) {
    vt.cursor.x = vt.column();
    if vt.cursor.y != vt.region.start {
        cursor::move_up(vt, 1);
    } else if vt.margins.contains(&vt.cursor.x) {
        scroll_down(vt, vt.region.clone(), 1);
    }
}

/// DECBI: left a column, or at the left margin, moves the text right.
pub(super) fn back_index(vt: &mut Emulator) {
    match vt.column() {
        x if x == vt.margins.start => insert_columns(vt, vt.region.clone(), x, 1),
        x => vt.cursor.x = x.saturating_sub(1),
    }
}

/// DECFI: right a column, or at the right margin, moves the text left.
pub(super) fn forward_index(vt: &mut Emulator) {
    match vt.column() + 1 == vt.margins.end {
        true => delete_columns(vt, vt.region.clone(), vt.margins.start, 1),
        false => cursor::move_right(vt, 1),
    }
}

/// Moves `rows` up. What leaves the top of the primary screen whole goes to the scrollback.
#[inline(never)]
pub(super) fn scroll_up(vt: &mut Emulator, rows: Range<usize>, count: usize) {
    let count = count.min(rows.len());
    if vt.is_narrowed() {
        vt.break_line_above(rows.start);
        return scroll_within_margins(vt, rows, count);
    }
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
    if vt.is_narrowed() {
        vt.break_line_above(rows.start);
        scroll_within_margins(vt, rows.clone().rev(), count);
    } else {
        vt.shown.grid.rotate_up(rows.clone(), rows.len() - count);
        erase::clear_rows(vt, rows.start..rows.start + count);
    }
    vt.break_line_above(rows.end);
}

/// Moves the text between the side margins `count` rows towards the first of `rows`.
#[cold]
fn scroll_within_margins(
    vt: &mut Emulator,
    rows: impl Iterator<Item = usize> + Clone,
    count: usize,
) {
    let (grid, mut sources) = (&mut vt.shown.grid, rows.clone().skip(count));
    for y in rows {
        let mut row = mem::take(&mut grid[y]);
        let source = sources.next();
        row.wrapped = vt.margins.start == 0 && source.is_some_and(|source| grid[source].wrapped);
        match source {
            Some(source) => row.take_from(&mut grid[source], vt.margins.clone()),
            None => row.erase(vt.margins.clone(), vt.pen.erased()),
        }
        grid[y] = row;
    }
}

fn is_inside(vt: &Emulator, rows: &Range<usize>) -> bool {
    rows.contains(&vt.cursor.y) && vt.margins.contains(&vt.column())
}

/// IL.
pub(super) fn insert_lines(vt: &mut Emulator, count: usize) {
    if is_inside(vt, &vt.region) {
        scroll_down(vt, vt.cursor.y..vt.region.end, count);
        vt.cursor.x = vt.margins.start;
    }
}

/// DL.
pub(super) fn delete_lines(vt: &mut Emulator, count: usize) {
    if is_inside(vt, &vt.region) {
        scroll_up(vt, vt.cursor.y..vt.region.end, count);
        vt.cursor.x = vt.margins.start;
    }
}

/// ICH for one row; DECIC and SR for the region.
pub(super) fn insert_columns(vt: &mut Emulator, rows: Range<usize>, x: usize, count: usize) {
    vt.cursor.x = vt.column();
    if is_inside(vt, &rows) {
        rows.for_each(|y| vt.shown.grid[y].insert(x..vt.margins.end, count, vt.pen.erased()));
    }
}

/// DCH for one row; DECDC and SL for the region.
pub(super) fn delete_columns(vt: &mut Emulator, rows: Range<usize>, x: usize, count: usize) {
    vt.cursor.x = vt.column();
    if is_inside(vt, &rows) {
        rows.for_each(|y| vt.shown.grid[y].delete(x..vt.margins.end, count, vt.pen.erased()));
    }
}

/// DECSTBM.
pub(super) fn set_region(vt: &mut Emulator, top: usize, bottom: usize) {
    if let Some(rows) = span(top, bottom, vt.rows) {
        vt.region = rows;
        cursor::move_to(vt, 0, 0);
    }
}

/// DECSLRM.
pub(super) fn set_margins(vt: &mut Emulator, left: usize, right: usize) {
    if let Some(columns) = span(left, right, vt.cols).filter(|_| !vt.is_logged()) {
        vt.margins = columns;
        cursor::move_to(vt, 0, 0);
    }
}

/// `first` to `last` of `size`, which count from 1, if that is two or more. A `last` of 0 is the end.
fn span(first: usize, last: usize, size: usize) -> Option<Range<usize>> {
    let last = if last == 0 { size } else { last.min(size) };
    (first < last).then_some(first - 1..last)
}
