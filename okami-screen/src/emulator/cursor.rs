//! Moves, saves and restores the cursor.

use std::ops::Range;

use super::state::{Emulator, SavedCursor};
use crate::storage::Position;

/// The columns and the rows that the cursor can be sent to.
#[inline(always)]
fn addressable(vt: &Emulator) -> (Range<usize>, Range<usize>) {
    if vt.modes.origin { (vt.margins.clone(), vt.region.clone()) } else { (0..vt.cols, 0..vt.rows) }
}

/// The cursor's place as a program counts it: in origin mode, from the corner of the margins.
pub(super) fn relative(vt: &Emulator) -> Position {
    let (columns, rows) = addressable(vt);
    Position { x: vt.column().saturating_sub(columns.start), y: vt.cursor.y - rows.start }
}

/// Goes to a [`relative`] place, or as near as it can.
#[inline(always)]
pub(super) fn move_to(vt: &mut Emulator, x: usize, y: usize) {
    let (columns, rows) = addressable(vt);
    vt.addressed = false;
    vt.cursor.x = (columns.start + x).min(columns.end - 1);
    vt.cursor.y = (rows.start + y).min(rows.end - 1);
}

/// CUP and HVP, which count from 1.
#[inline(always)]
pub(crate) fn address(vt: &mut Emulator, row: u16, column: u16) {
    move_to(vt, column.saturating_sub(1).into(), row.saturating_sub(1).into());
    (vt.addressed, vt.last_printed) = (true, None);
}

/// CR.
#[inline(always)]
pub(super) fn carriage_return(vt: &mut Emulator) {
    (vt.cursor.x, vt.addressed) = (vt.left_edge(), false);
}

pub(super) fn move_up(vt: &mut Emulator, count: usize) {
    vt.addressed = false;
    let top = if vt.cursor.y >= vt.region.start { vt.region.start } else { 0 };
    vt.cursor = Position { x: vt.column(), y: vt.cursor.y.saturating_sub(count).max(top) };
}

pub(super) fn move_down(vt: &mut Emulator, count: usize) {
    let end = if vt.cursor.y < vt.region.end { vt.region.end } else { vt.rows };
    vt.cursor = Position { x: vt.column(), y: (vt.cursor.y + count).min(end - 1) };
}

pub(super) fn move_right(vt: &mut Emulator, count: usize) {
    vt.addressed = false;
    vt.cursor.x = (vt.column() + count).min(vt.right_edge() - 1);
}

/// BS and CUB. With reverse wrap they go on at the end of the row above, and from the top at the
/// bottom.
pub(super) fn move_left(vt: &mut Emulator, count: usize) {
    vt.addressed = false;
    let left = vt.left_edge();
    if !(vt.modes.reverse_wrap && vt.modes.autowrap) {
        // After a wide character, two steps lead to its start at the margin as they do elsewhere.
        let after = vt.column_after();
        let is_after_wide = vt.cursor.x >= vt.cols
            && vt.shown.grid[vt.cursor.y]
                .cell_before(after)
                .is_some_and(|(cell, _)| cell.width() > 1);
        let from = if is_after_wide { after } else { vt.column() };
        vt.cursor.x = from.saturating_sub(count).max(left);
        return;
    }
    let (width, rows) = (vt.right_edge() - left, addressable(vt).1);
    let cells = width * rows.len();
    let from = (vt.cursor.y - rows.start) * width + vt.column_after() - left;
    let to = (from + cells - count % cells) % cells;
    vt.cursor = Position { x: left + to % width, y: rows.start + to / width };
}

pub(super) fn save_cursor(vt: &mut Emulator) {
    vt.shown.saved = vt.cursor_state();
}

/// DECRC. It is a move like any other, so no wrap is pending after it.
pub(super) fn restore_cursor(vt: &mut Emulator) {
    resume_cursor(vt);
    vt.cursor.x = vt.column();
}

/// Goes on exactly where the cursor was saved.
pub(super) fn resume_cursor(vt: &mut Emulator) {
    vt.addressed = false;
    let SavedCursor { position, pen, charsets, origin } = vt.shown.saved;
    (vt.pen, vt.charsets, vt.modes.origin) = (pen, charsets, origin);
    let (columns, rows) = addressable(vt);
    let last = if columns.end == vt.cols { vt.cols } else { columns.end - 1 };
    vt.cursor.x = position.x.clamp(columns.start, last);
    vt.cursor.y = position.y.clamp(rows.start, rows.end - 1);
}

/// HT and CHT. In the last column they do nothing, and a pending wrap stays.
pub(super) fn tab_forward(vt: &mut Emulator, count: usize) {
    let last = vt.right_edge() - 1;
    for _ in 0..count {
        let from = vt.cursor.x;
        if from >= last {
            break;
        }
        vt.cursor.x = (from + 1..last).find(|&x| vt.tabs.is_stop(x)).unwrap_or(last);
        vt.shown.grid[vt.cursor.y].tab(from..vt.cursor.x);
    }
}

/// CBT. As in xterm, a pending wrap stays.
pub(super) fn tab_backward(vt: &mut Emulator, count: usize) {
    let first = addressable(vt).0.start;
    let stop = (first..vt.column()).rev().filter(|&x| vt.tabs.is_stop(x)).nth(count - 1);
    let x = stop.unwrap_or(first);
    vt.cursor.x = if vt.cursor.x < vt.cols { x } else { vt.wrap_pending_in(x) };
}
