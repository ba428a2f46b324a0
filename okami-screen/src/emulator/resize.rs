//! Changes the size: the primary screen reflows, and the alternate one is cropped.

use std::mem;

use super::state::{Emulator, Page};
use crate::storage::{Grid, Position, Row, Scrollback, reflow};

/// A change of size.
#[derive(Clone, Copy)]
struct Resize {
    old_cols: usize,
    cols: usize,
    rows: usize,
}

pub(crate) fn resize(vt: &mut Emulator, cols: usize, rows: usize) {
    if (cols, rows) == (vt.cols, vt.rows) {
        return;
    }
    let resize = Resize { old_cols: vt.cols, cols, rows };
    vt.cursor = vt.place();
    if vt.modes.alternate_screen {
        resize.rewrap(&mut vt.hidden, &mut vt.parked, &mut vt.scrollback);
        resize.crop(&mut vt.shown, &mut vt.cursor);
    } else {
        resize.rewrap(&mut vt.shown, &mut vt.cursor, &mut vt.scrollback);
        resize.crop(&mut vt.hidden, &mut Position::default());
    }
    (vt.cols, vt.rows) = (cols, rows);
    vt.clear_margins();
    vt.tabs.resize(cols);
}

impl Resize {
    fn rewrap(self, page: &mut Page, cursor: &mut Position, scrollback: &mut Scrollback) {
        let mut rows = mem::take(&mut page.grid).into_rows();
        let mut places = [*cursor, page.saved.position];
        if self.cols != self.old_cols {
            rows = reflow(&rows, self.old_cols, self.cols, &mut places);
        }
        // Empty rows below the cursor make way first, then rows at the top.
        let last = rows.iter().rposition(Row::has_text).unwrap_or(0).max(places[0].y);
        let needed = last + 1 + rows[last..].iter().take_while(|row| row.wrapped).count();
        let excess = needed.saturating_sub(self.rows);
        rows.drain(..excess).for_each(|mut row| scrollback.push(&mut row));
        self.fill(page, rows);
        [*cursor, page.saved.position] = places.map(|place| self.raise(place, excess));
    }

    fn crop(self, page: &mut Page, cursor: &mut Position) {
        let excess = (cursor.y + 1).saturating_sub(self.rows);
        let mut rows = mem::take(&mut page.grid).into_rows().split_off(excess);
        let mut places = [*cursor, page.saved.position];
        if self.cols != self.old_cols {
            for row in &mut rows {
                row.crop(self.cols);
            }
            places.iter_mut().for_each(|place| place.x = place.x.min(self.cols - 1));
        }
        self.fill(page, rows);
        [*cursor, page.saved.position] = places.map(|place| self.raise(place, excess));
    }

    fn fill(self, page: &mut Page, rows: Vec<Row>) {
        page.grid = Grid::new(rows, self.rows);
        page.grid[self.rows - 1].wrapped = false;
    }

    /// Where `place` is once `count` rows have left the top. If its own row has, that is home.
    fn raise(self, place: Position, count: usize) -> Position {
        let y = place.y.checked_sub(count);
        y.map_or(Position::default(), |y| Position { x: place.x, y: y.min(self.rows - 1) })
    }
}
