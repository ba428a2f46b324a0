//! A few words that one viewer has over blank cells of the screen.

use crate::{Screen, Style};

/// It is erased before any output and drawn again after it, so it never scrolls or covers text.
#[derive(Debug, Default)]
pub(super) struct Notice {
    text: String,
    /// The viewer has yet to be sent a change.
    pub is_due: bool,
    /// What erases it from where it was last drawn.
    erase: String,
}

impl Notice {
    /// Returns whether that is a change. It has no control characters, and is empty for none.
    pub(super) fn set(&mut self, text: &str) -> bool {
        let has_changed = self.text != text;
        if has_changed {
            (self.text, self.is_due) = (text.to_owned(), true);
        }
        has_changed
    }

    /// The `output` that brings a viewer of this many `cols` up to `screen`, with the notice.
    pub(super) fn around(
        &mut self,
        output: Vec<u8>,
        screen: Option<&Screen>,
        cols: u16,
    ) -> Vec<u8> {
        self.is_due = false;
        if self.text.is_empty() && self.erase.is_empty() {
            return output;
        }
        let (erase, mut draw) = (std::mem::take(&mut self.erase), String::new());
        let width: usize = self.text.chars().map(|one| if one.is_ascii() { 1 } else { 2 }).sum();
        if let Some((row, column)) = screen.and_then(|screen| blank_corner(screen, cols, width)) {
            let go = format!("\x1b7\x1b[{};{}H", row + 1, column + 1);
            draw = format!("{go}\x1b[0;7;33m{}\x1b8", self.text);
            self.erase = format!("{go}\x1b[m\x1b[{width}X\x1b8");
        }
        [erase.as_bytes(), &output, draw.as_bytes()].concat()
    }
}

/// The highest place at the right with so many blank cells, clear of the cursor's row.
fn blank_corner(screen: &Screen, cols: u16, width: usize) -> Option<(u16, usize)> {
    let column = usize::from(cols).checked_sub(width + 1).filter(|_| width > 0)?;
    let is_blank = |row: &u16| {
        let mut end = 0;
        screen.row_cells(*row).unwrap_or_default().iter().all(|cell| {
            end += usize::from(cell.width());
            end < column || (cell.text().trim().is_empty() && cell.style() == Style::default())
        })
    };
    let mut rows = (0..screen.rows()).filter(|&row| row != screen.cursor().row);
    Some((rows.find(is_blank)?, column))
}
