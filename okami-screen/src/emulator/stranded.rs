//! Keeps, for a log, the output that goes to an alternate screen which a dead program left up.
//!
//! Byte for byte, that output is a pager's scrolling. What tells them apart comes later: a pager
//! leaves the screen. So the rows are held back until it is known.

use std::mem;

use super::Emulator;
use crate::storage::{Position, Row};

/// With more rows than this held back, they are taken for output.
const MAX_HELD: usize = 1000;

/// What becomes of the rows that scroll off the alternate screen.
#[derive(Debug)]
pub(super) enum Scrolled {
    Held(Vec<Row>),
    Logged,
}

impl Default for Scrolled {
    fn default() -> Scrolled {
        Scrolled::Held(Vec::new())
    }
}

impl Emulator {
    fn spools_alternate(&self) -> bool {
        self.modes.alternate_screen && self.scrollback.spools()
    }

    /// The rows that have scrolled off the alternate screen, while those do not go to the spool.
    pub(crate) fn held_back(&self) -> Option<&[Row]> {
        match &self.scrolled {
            Scrolled::Held(rows) if self.modes.alternate_screen => Some(rows),
            _ => None,
        }
    }

    /// Scrolls the region for a line feed, where that is not the primary screen's top.
    #[inline(never)]
    pub(super) fn scroll_for_line_feed(&mut self) {
        // An editor scrolls a region, to spare its status line.
        if self.spools_alternate() && self.region.len() == self.rows {
            let row = &mut self.shown.grid[0];
            match &mut self.scrolled {
                Scrolled::Logged => self.scrollback.push(row),
                Scrolled::Held(rows) => {
                    rows.push(mem::take(row));
                    if rows.len() > MAX_HELD {
                        self.log_held();
                    }
                }
            }
        }
        self.scroll_up(self.region.clone(), 1);
    }

    /// The primary screen goes first, because its lines have their numbers already.
    fn log_held(&mut self) {
        let Scrolled::Held(held) = mem::replace(&mut self.scrolled, Scrolled::Logged) else {
            return;
        };
        for y in 0..self.hidden.grid.used().max(self.parked.y) {
            self.scrollback.push(&mut mem::take(&mut self.hidden.grid[y]));
        }
        self.scrollback.end_line();
        (self.parked, self.hidden.saved.position) = (Position::default(), Position::default());
        // The cursor came to the alternate screen in the row that it had on the primary one.
        let rows = held.into_iter().skip_while(|row| !row.has_text());
        rows.for_each(|mut row| self.scrollback.push(&mut row));
    }

    fn log_alternate(&mut self) {
        let is_first =
            matches!(&self.scrolled, Scrolled::Held(rows) if !rows.iter().any(Row::has_text));
        let blank = self.shown.grid.iter().take_while(|row| is_first && !row.has_text()).count();
        self.log_held();
        for y in blank..self.shown.grid.used() {
            self.scrollback.push(&mut mem::take(&mut self.shown.grid[y]));
        }
        self.scrollback.end_line();
    }

    /// The program gives the alternate screen back, so what is held back was its own.
    pub(super) fn release_alternate(&mut self) {
        if matches!(self.scrolled, Scrolled::Logged) {
            self.log_alternate();
        }
        self.scrolled = Scrolled::default();
    }

    /// Nobody will give the alternate screen back: logs all that it had, and leaves it.
    pub(crate) fn abandon_alternate(&mut self) {
        if self.spools_alternate() {
            self.log_alternate();
            self.show_alternate(false);
            self.cursor = Position::default();
        }
    }
}
