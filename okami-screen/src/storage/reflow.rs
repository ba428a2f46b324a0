//! Wraps the lines of a screen again at a new width.

use super::grid::Position;
use super::row::Row;
use crate::cell::{BLANK, Cell, TAB_FILL};
use crate::link::LinkedCell;

/// Lays `rows`, which are `old_cols` wide, out in rows of `cols`. Each of `places` moves with the
/// character that it is on.
pub(crate) fn reflow(
    rows: &[Row],
    old_cols: usize,
    cols: usize,
    places: &mut [Position],
) -> Vec<Row> {
    let old_places = places.to_vec();
    let mut laid_out = Vec::new();
    let mut top = 0;
    for rows in rows.split_inclusive(|row| !row.wrapped) {
        let line = Unwrapped::join(rows, old_cols);
        let starts = line.lay_out(cols, &mut laid_out);
        for (old, place) in old_places.iter().zip(&mut *places) {
            if (top..top + rows.len()).contains(&old.y) {
                *place = line.locate(Position { x: old.x, y: old.y - top }, &starts, cols);
            }
        }
        top += rows.len();
    }
    laid_out
}

/// The cells of one line, with where each was.
struct Unwrapped {
    cells: Vec<LinkedCell>,
    /// The old place of each cell, counted from the line's first row, and then of the line's end.
    origins: Vec<Position>,
    /// The blanks after the text, which may have a background.
    padding: Vec<LinkedCell>,
}

impl Unwrapped {
    fn join(rows: &[Row], old_cols: usize) -> Unwrapped {
        let mut line = Unwrapped { cells: Vec::new(), origins: Vec::new(), padding: Vec::new() };
        let mut end = Position::default();
        for (y, row) in rows.iter().enumerate() {
            let mut cells: Vec<LinkedCell> = row.contents().text().linked_cells().collect();
            let text = cells.iter().rposition(|(cell, _)| !cell.is(BLANK)).map_or(0, |at| at + 1);
            line.padding = cells.split_off(text);
            end = Position { x: 0, y };
            for (cell, link) in cells {
                // As a blank it would drop out of the text if it came to end a row.
                let kept = if cell.is(BLANK) { Cell::new(' ', 1, cell.style()) } else { cell };
                line.cells.push((kept, link));
                line.origins.push(end);
                end.x += cell.columns().min(old_cols);
            }
        }
        line.origins.push(end);
        line
    }

    /// Adds the line to `rows`, and returns the new place of each cell and then of the line's end.
    fn lay_out(&self, cols: usize, rows: &mut Vec<Row>) -> Vec<Position> {
        let mut starts = Vec::with_capacity(self.origins.len());
        let mut row = Row::default();
        let mut x = 0;
        for (cell, link) in &self.cells {
            let width = cell.columns().min(cols);
            if x + width > cols && cell.is(TAB_FILL) {
                // A tab stops at the margin.
                starts.push(Position { x, y: rows.len() });
                continue;
            }
            if x + width > cols {
                row.wrapped = true;
                rows.push(std::mem::take(&mut row));
                x = 0;
            }
            starts.push(Position { x, y: rows.len() });
            row.write_cell(x, cell, width, link.as_ref());
            x += width;
        }
        starts.push(Position { x, y: rows.len() });
        (x..cols).zip(&self.padding).for_each(|(x, (blank, _))| row.write_cell(x, blank, 1, None));
        rows.push(row);
        starts
    }

    fn locate(&self, old: Position, starts: &[Position], cols: usize) -> Position {
        // The first cell that starts at the place or after it.
        let index = self.origins.partition_point(|origin| (origin.y, origin.x) < (old.y, old.x));
        if let Some(&start) = starts.get(index) {
            return start;
        }
        let (old_end, end) = (self.origins[index - 1], starts[index - 1]);
        Position { x: (end.x + old.x - old_end.x).min(cols - 1).max(end.x), y: end.y }
    }
}
