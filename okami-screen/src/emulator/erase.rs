//! Erases characters, rows and the screen.

use std::ops::Range;

use super::Emulator;
use crate::scan::Extent;
use crate::storage::{Position, Row};
use crate::style::Style;

impl Emulator {
    /// EL.
    ///
    /// A pending wrap stays, and nothing is after the cursor then. xterm erases the last column,
    /// which drops characters from the output of `grep` and `gcc`: they send EL after each colour.
    #[inline]
    pub(super) fn erase_in_line(&mut self, part: u16) {
        let Position { x, y } = self.cursor;
        match part {
            // The line above stays joined: zsh sends this in a row that it has just wrapped into.
            0 if x < self.cols => self.shown.grid[y].erase_from(x, self.cols, self.pen.erased()),
            1 => self.shown.grid[y].erase(0..self.cols.min(x + 1), self.pen.erased()),
            2 => self.clear_rows(y..y + 1),
            _ => {}
        }
    }

    /// ED.
    pub(super) fn erase_in_display(&mut self, part: u16) {
        let Position { x, y } = self.cursor;
        match part {
            // A progress bar gets here by a relative move, and only when it is on the top row.
            0 if self.addressed && (x, y) == (0, 0) => self.clear_screen(),
            0 if x == 0 => self.clear_rows(y..self.rows),
            0 => {
                self.erase_in_line(0);
                self.clear_rows(y + 1..self.rows);
            }
            1 => {
                self.clear_rows(0..y);
                self.erase_in_line(1);
            }
            2 => {
                self.cursor.x = self.column();
                self.clear_screen();
            }
            3 => self.scrollback.clear_history(),
            _ => {}
        }
    }

    /// ECH.
    pub(super) fn erase_characters(&mut self, count: usize) {
        self.cursor.x = self.column();
        let columns = self.cursor.x..self.cols.min(self.cursor.x + count);
        self.shown.grid[self.cursor.y].erase(columns, self.pen.erased());
    }

    /// DECSEL for the cursor's row, and DECSED for all: erases what DECSCA does not protect.
    pub(super) fn erase_selectively(&mut self, rows: Range<usize>, part: u16) {
        let (x, y) = (self.column(), self.cursor.y);
        let (rows, own_columns) = match part {
            0 => (y..rows.end, x..self.cols),
            1 => (rows.start..y + 1, 0..x + 1),
            2 => (rows, 0..self.cols),
            _ => return,
        };
        self.cursor.x = x;
        for row in rows {
            let columns = if row == y { own_columns.clone() } else { 0..self.cols };
            self.shown.grid[row].erase_unprotected(columns, self.pen.erased());
        }
    }

    pub(super) fn clear_rows(&mut self, rows: Range<usize>) {
        if !rows.is_empty() {
            self.break_line_above(rows.start);
        }
        for y in rows {
            self.shown.grid[y].clear(self.cols, self.pen.erased());
        }
    }

    /// Clears every row. The text of the primary screen goes to the scrollback first.
    pub(super) fn clear_screen(&mut self) {
        if !self.modes.alternate_screen {
            let used = self.shown.grid.iter().rposition(Row::has_ink).map_or(0, |y| y + 1);
            (0..used).for_each(|y| self.scrollback.push(&mut self.shown.grid[y]));
        }
        self.clear_rows(0..self.rows);
    }

    /// DECALN: fills the screen with `E`.
    pub(super) fn alignment_test(&mut self) {
        let letters = vec![b'E'; self.cols];
        self.break_line_above(0);
        for y in 0..self.rows {
            let row = &mut self.shown.grid[y];
            row.clear(self.cols, Style::PLAIN);
            row.write_text(0, &letters, Extent::ascii(self.cols), Style::PLAIN);
        }
        self.region = 0..self.rows;
        self.move_to(0, 0);
    }
}
