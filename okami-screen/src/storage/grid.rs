//! The rows of one screen, as a ring.

use std::ops::{Index, IndexMut, Range};

use super::row::Row;

/// A place on a grid. An `x` equal to the width is the last column with a wrap pending, and one
/// past that by `n` is the column `n` before the last with a wrap pending.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) x: usize,
    pub(crate) y: usize,
}

/// Rows, indexed from the top. Scrolling all of them moves nothing, and a region only pointers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Grid {
    rows: Box<[Box<Row>]>,
    /// Where in `rows` the top row is.
    first: usize,
}

impl Grid {
    /// A grid of `height` rows: these, and then empty ones.
    pub(crate) fn new(rows: impl IntoIterator<Item = Row>, height: usize) -> Grid {
        let rows = rows.into_iter().chain(std::iter::repeat_with(Row::default));
        Grid { rows: rows.take(height).map(Box::new).collect(), first: 0 }
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Row> + ExactSizeIterator {
        (0..self.rows.len()).map(|y| &self[y])
    }

    pub(crate) fn into_rows(mut self) -> Vec<Row> {
        self.straighten();
        self.rows.into_iter().map(|row| *row).collect()
    }

    /// The number of rows down to the last that has text.
    pub(crate) fn used(&self) -> usize {
        self.iter().rposition(Row::has_text).map_or(0, |y| y + 1)
    }

    /// Moves the first `count` rows of `region` to its end.
    #[inline(always)]
    pub(crate) fn rotate_up(&mut self, region: Range<usize>, count: usize) {
        if region.len() == self.rows.len() {
            self.first = self.slot(count);
        } else {
            self.rotate_part(region, count);
        }
    }

    #[inline(never)]
    fn rotate_part(&mut self, region: Range<usize>, count: usize) {
        self.straighten();
        self.rows[region].rotate_left(count);
    }

    fn straighten(&mut self) {
        self.rows.rotate_left(std::mem::take(&mut self.first));
    }

    #[inline(always)]
    fn slot(&self, y: usize) -> usize {
        let slot = self.first + y;
        if slot >= self.rows.len() { slot - self.rows.len() } else { slot }
    }
}

impl Index<usize> for Grid {
    type Output = Row;

    #[inline(always)]
    fn index(&self, y: usize) -> &Row {
        &self.rows[self.slot(y)]
    }
}

impl IndexMut<usize> for Grid {
    #[inline(always)]
    fn index_mut(&mut self, y: usize) -> &mut Row {
        &mut self.rows[self.slot(y)]
    }
}
