//! Tells which rows have changed, by comparing them when asked, so that output costs no more.

use super::emulator::Emulator;
use super::storage::Packed;

/// The screen as it was when the host last asked.
#[derive(Default)]
pub(crate) struct Seen {
    rows: Vec<Packed>,
    cols: usize,
    reverse_video: bool,
}

impl Seen {
    /// Catches up with `emulator`, and returns the rows that look different.
    pub(crate) fn update(&mut self, emulator: &Emulator) -> Vec<u16> {
        let (cols, reverse_video) = (emulator.cols, emulator.modes.reverse_video);
        let all = (cols, emulator.rows, reverse_video)
            != (self.cols, self.rows.len(), self.reverse_video);
        (self.cols, self.reverse_video) = (cols, reverse_video);
        self.rows.resize_with(emulator.rows, Packed::default);
        let mut changed = Vec::new();
        for ((y, row), seen) in (0..).zip(emulator.shown.grid.iter()).zip(&mut self.rows) {
            let now = row.contents();
            if all || now.text() != seen.text() {
                if all || now.text().padded_cells(cols) != seen.text().padded_cells(cols) {
                    changed.push(y);
                }
                *seen = now.into_owned();
            }
        }
        changed
    }
}
