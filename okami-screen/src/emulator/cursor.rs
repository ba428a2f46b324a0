//! Moves, saves and restores the cursor.

use std::ops::Range;

use super::state::{Emulator, SavedCursor};
use crate::storage::Position;

/// The rows that the cursor can be sent to.
#[inline]
fn addressable(vt: &Emulator) -> Range<usize> {
    if vt.modes.origin { vt.region.clone() } else { 0..vt.rows }
}

/// The cursor's row as a program counts it: in origin mode, from the top of the region.
pub(super) fn relative_row(vt: &Emulator) -> usize {
    vt.cursor.y - addressable(vt).start
}

#[inline]
pub(super) fn move_to(vt: &mut Emulator, x: usize, relative_row: usize) {
    let rows = addressable(vt);
    vt.cursor.y = (rows.start + relative_row).min(rows.end - 1);
    move_to_column(vt, x);
}

#[inline]
pub(super) fn move_to_column(vt: &mut Emulator, x: usize) {
    vt.addressed = false;
    vt.cursor.x = x.min(vt.cols - 1);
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

/// BS and CUB. With reverse wrap they follow a wrapped line back into the rows above.
pub(super) fn move_left(vt: &mut Emulator, mut count: usize) {
    vt.addressed = false;
    if !(vt.modes.reverse_wrap && vt.modes.autowrap) {
        vt.cursor.x = vt.column().saturating_sub(count);
        return;
    }
    let top = addressable(vt).start;
    let Position { mut x, mut y } = vt.cursor;
    while count > x && y > top && vt.shown.grid[y - 1].wrapped {
        count -= x;
        (x, y) = (vt.cols, y - 1);
    }
    vt.cursor = Position { x: x.saturating_sub(count), y };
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
    let rows = addressable(vt);
    vt.cursor = Position { x: position.x, y: position.y.clamp(rows.start, rows.end - 1) };
}

/// HT and CHT. In the last column they do nothing, and a pending wrap stays.
pub(super) fn tab_forward(vt: &mut Emulator, count: usize) {
    let last = vt.cols - 1;
    for _ in 0..count {
        let from = vt.cursor.x;
        if from >= last {
            break;
        }
        vt.cursor.x = (from + 1..last).find(|&x| vt.tabs.is_stop(x)).unwrap_or(last);
        vt.shown.grid[vt.cursor.y].tab(from..vt.cursor.x);
    }
}

/// CBT.
pub(super) fn tab_backward(vt: &mut Emulator, count: usize) {
    let stop = (0..vt.column()).rev().filter(|&x| vt.tabs.is_stop(x)).nth(count - 1);
    vt.cursor.x = stop.unwrap_or(0);
}
