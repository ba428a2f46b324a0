//! Line feeds, the scroll region, and rows and columns that move.

use std::ops::Range;

use super::Emulator;

impl Emulator {
    /// IND: down a row, or at the bottom of the region, scrolls it.
    #[inline(always)]
    pub(super) fn index(&mut self) {
        self.cursor.x = self.column();
        let below = self.cursor.y + 1;
        if below != self.region.end {
            self.cursor.y = below.min(self.rows - 1);
        } else if self.region.start == 0 && !self.modes.alternate_screen {
            // What `scroll_up` does, cut down to the case that every line of a log takes.
            let row = &mut self.shown.grid[0];
            self.scrollback.push(row);
            row.clear(self.cols, self.pen.erased());
            self.shown.grid.rotate_up(0..below, 1);
        } else {
            self.scroll_for_line_feed();
        }
    }

    /// NEL, and what CR LF comes to.
    #[inline(always)]
    pub(crate) fn next_line(&mut self) {
        (self.last_printed, self.addressed) = (None, false);
        self.cursor.x = 0;
        self.index();
    }

    /// RI.
    pub(super) fn reverse_index(&mut self) {
        self.cursor.x = self.column();
        if self.cursor.y == self.region.start {
            self.scroll_down(self.region.clone(), 1);
        } else {
            self.move_up(1);
        }
    }

    /// Moves `rows` up. What leaves the top of the primary screen goes to the scrollback.
    #[inline(never)]
    pub(super) fn scroll_up(&mut self, rows: Range<usize>, count: usize) {
        let count = count.min(rows.len());
        let keep = rows.start == 0 && !self.modes.alternate_screen;
        if !keep {
            self.break_line_above(rows.start);
        }
        for y in rows.start..rows.start + count {
            let row = &mut self.shown.grid[y];
            if keep {
                self.scrollback.push(row);
            }
            row.clear(self.cols, self.pen.erased());
        }
        self.shown.grid.rotate_up(rows, count);
    }

    pub(super) fn scroll_down(&mut self, rows: Range<usize>, count: usize) {
        let count = count.min(rows.len());
        self.shown.grid.rotate_up(rows.clone(), rows.len() - count);
        self.clear_rows(rows.start..rows.start + count);
        self.break_line_above(rows.end);
    }

    /// Makes row `y` the start of a line, since what the row above wrapped into is gone.
    pub(super) fn break_line_above(&mut self, y: usize) {
        if y > 0 {
            self.shown.grid[y - 1].wrapped = false;
        } else if !self.modes.alternate_screen {
            self.scrollback.end_line();
        }
    }

    /// IL.
    pub(super) fn insert_lines(&mut self, count: usize) {
        if self.region.contains(&self.cursor.y) {
            self.scroll_down(self.cursor.y..self.region.end, count);
            self.cursor.x = 0;
        }
    }

    /// DL.
    pub(super) fn delete_lines(&mut self, count: usize) {
        if self.region.contains(&self.cursor.y) {
            self.scroll_up(self.cursor.y..self.region.end, count);
            self.cursor.x = 0;
        }
    }

    /// ICH for one row; DECIC and SR for the region.
    pub(super) fn insert_columns(&mut self, rows: Range<usize>, x: usize, count: usize) {
        let columns = x..self.cols.min(x + count);
        self.cursor.x = self.column();
        if rows.contains(&self.cursor.y) {
            for y in rows {
                self.shown.grid[y].insert(columns.clone(), self.cols, self.pen.erased());
            }
        }
    }

    /// DCH for one row; DECDC and SL for the region.
    pub(super) fn delete_columns(&mut self, rows: Range<usize>, x: usize, count: usize) {
        let columns = x..self.cols.min(x + count);
        self.cursor.x = self.column();
        if rows.contains(&self.cursor.y) {
            for y in rows {
                self.shown.grid[y].delete(columns.clone(), self.cols, self.pen.erased());
            }
        }
    }

    /// DECSTBM, with rows from 1. A `bottom` of 0 is the last row.
    pub(super) fn set_region(&mut self, top: usize, bottom: usize) {
        let bottom = if bottom == 0 { self.rows } else { bottom.min(self.rows) };
        if top < bottom {
            self.region = top - 1..bottom;
            self.move_to(0, 0);
        }
    }
}
