//! Moves, saves and restores the cursor.

use std::ops::Range;

use super::{Charsets, Emulator};
use crate::storage::Position;
use crate::style::Style;

/// What DECSC keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SavedCursor {
    pub(crate) position: Position,
    pub(crate) pen: Style,
    pub(crate) charsets: Charsets,
    pub(crate) origin: bool,
}

impl Emulator {
    /// The rows that the cursor can be sent to.
    #[inline]
    fn addressable(&self) -> Range<usize> {
        if self.modes.origin { self.region.clone() } else { 0..self.rows }
    }

    /// The cursor's row as a program counts it: in origin mode, from the top of the region.
    pub(super) fn relative_row(&self) -> usize {
        self.cursor.y - self.addressable().start
    }

    #[inline]
    pub(super) fn move_to(&mut self, x: usize, relative_row: usize) {
        let rows = self.addressable();
        self.cursor.y = (rows.start + relative_row).min(rows.end - 1);
        self.move_to_column(x);
    }

    #[inline]
    pub(super) fn move_to_column(&mut self, x: usize) {
        self.addressed = false;
        self.cursor.x = x.min(self.cols - 1);
    }

    pub(super) fn move_up(&mut self, count: usize) {
        self.addressed = false;
        let top = if self.cursor.y >= self.region.start { self.region.start } else { 0 };
        self.cursor =
            Position { x: self.column(), y: self.cursor.y.saturating_sub(count).max(top) };
    }

    pub(super) fn move_down(&mut self, count: usize) {
        let end = if self.cursor.y < self.region.end { self.region.end } else { self.rows };
        self.cursor = Position { x: self.column(), y: (self.cursor.y + count).min(end - 1) };
    }

    /// BS and CUB. With reverse wrap they follow a wrapped line back into the rows above.
    pub(super) fn move_left(&mut self, mut count: usize) {
        self.addressed = false;
        if !(self.modes.reverse_wrap && self.modes.autowrap) {
            self.cursor.x = self.column().saturating_sub(count);
            return;
        }
        let top = self.addressable().start;
        let Position { mut x, mut y } = self.cursor;
        while count > x && y > top && self.shown.grid[y - 1].wrapped {
            count -= x;
            (x, y) = (self.cols, y - 1);
        }
        self.cursor = Position { x: x.saturating_sub(count), y };
    }

    /// The cursor with all that DECSC would keep of it.
    pub(crate) fn cursor_state(&self) -> SavedCursor {
        SavedCursor {
            position: self.cursor,
            pen: self.pen,
            charsets: self.charsets,
            origin: self.modes.origin,
        }
    }

    pub(super) fn save_cursor(&mut self) {
        self.shown.saved = self.cursor_state();
    }

    /// DECRC. It is a move like any other, so no wrap is pending after it.
    pub(super) fn restore_cursor(&mut self) {
        self.resume_cursor();
        self.cursor.x = self.column();
    }

    /// Goes on exactly where the cursor was saved.
    pub(super) fn resume_cursor(&mut self) {
        self.addressed = false;
        let SavedCursor { position, pen, charsets, origin } = self.shown.saved;
        (self.pen, self.charsets, self.modes.origin) = (pen, charsets, origin);
        let rows = self.addressable();
        self.cursor = Position { x: position.x, y: position.y.clamp(rows.start, rows.end - 1) };
    }
}
