//! Keeps, for a log, the output that goes to an alternate screen which a dead program left up.
//!
//! Byte for byte, that output is a pager's scrolling. What tells them apart comes later: a pager
//! leaves the screen. So the rows are held back until it is known.

use std::mem;

use super::state::{Emulator, Scrolled};
use crate::storage::{Position, Row};

/// With more rows than this held back, they are taken for output.
const MAX_HELD: usize = 1000;

pub(super) fn spools_alternate(vt: &Emulator) -> bool {
    vt.modes.alternate_screen && vt.scrollback.spools()
}

/// Keeps the row that a line feed is about to scroll off the alternate screen.
#[inline(never)]
pub(super) fn keep_top_row(vt: &mut Emulator) {
    // An editor scrolls a region, to spare its status line.
    if spools_alternate(vt) && vt.region.len() == vt.rows && !vt.is_narrowed() {
        let row = &mut vt.shown.grid[0];
        match &mut vt.scrolled {
            Scrolled::Logged => vt.scrollback.push(row),
            Scrolled::Held(rows) => {
                rows.push(mem::take(row));
                if rows.len() > MAX_HELD {
                    log_held(vt);
                }
            }
        }
    }
}

/// The primary screen goes first, because its lines have their numbers already.
fn log_held(vt: &mut Emulator) {
    let Scrolled::Held(held) = mem::replace(&mut vt.scrolled, Scrolled::Logged) else {
        return;
    };
    for y in 0..vt.hidden.grid.used().max(vt.parked.y) {
        vt.scrollback.push(&mut mem::take(&mut vt.hidden.grid[y]));
    }
    vt.scrollback.end_line();
    (vt.parked, vt.hidden.saved.position) = (Position::default(), Position::default());
    // The cursor came to the alternate screen in the row that it had on the primary one.
    let rows = held.into_iter().skip_while(|row| !row.has_text());
    rows.for_each(|mut row| vt.scrollback.push(&mut row));
}

pub(super) fn log_alternate(vt: &mut Emulator) {
    let is_first = matches!(&vt.scrolled, Scrolled::Held(rows) if !rows.iter().any(Row::has_text));
    let blank = vt.shown.grid.iter().take_while(|row| is_first && !row.has_text()).count();
    log_held(vt);
    for y in blank..vt.shown.grid.used() {
        vt.scrollback.push(&mut mem::take(&mut vt.shown.grid[y]));
    }
    vt.scrollback.end_line();
}

/// The program gives the alternate screen back, so what is held back was its own.
pub(super) fn release_alternate(vt: &mut Emulator) {
    if matches!(vt.scrolled, Scrolled::Logged) {
        log_alternate(vt);
    }
    vt.scrolled = Scrolled::default();
}
