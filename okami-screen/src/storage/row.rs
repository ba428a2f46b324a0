//! One row of a screen, in whichever form suits what has been done to it.

use std::borrow::Cow;
use std::ops::Range;

use super::columns::Columns;
use super::packed::Packed;
use crate::cell::{BLANK, Cell, TAB, TAB_FILL};
use crate::link::{LinkedCell, Url};
use crate::scan::{Extent, chars_backward};
use crate::style::Style;
use crate::width::{MAX_MARKS, char_width};

/// A row. It holds on to the memory of both forms, so a screen in use allocates nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    packed: Packed,
    /// The columns that `packed` covers.
    width: usize,
    /// Whether the contents are in `columns`, and `packed` is stale.
    spread: bool,
    columns: Columns,
    /// Whether the line goes on in the next row.
    pub(crate) wrapped: bool,
}

impl Row {
    /// Makes the row `cols` blanks in `style`.
    #[inline(always)]
    pub(crate) fn clear(&mut self, cols: usize, style: Style) {
        self.empty();
        self.wrapped = false;
        if style != Style::PLAIN {
            self.packed.push_gap(BLANK, cols, style);
            self.width = cols;
        }
    }

    #[inline(always)]
    fn empty(&mut self) {
        self.packed.clear();
        (self.width, self.spread) = (0, false);
    }

    /// Whether nothing has been done to the row since it was cleared with no colour.
    #[inline(always)]
    pub(crate) fn is_untouched(&self) -> bool {
        self.can_append(0) && !self.wrapped
    }

    /// Whether the row was printed from left to right, in ASCII and with no style.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        !self.spread && self.packed.bytes.len() == self.width && self.packed.runs.is_empty()
    }

    /// Whether text at column `x` would come after all that the row holds.
    #[inline(always)]
    fn can_append(&self, x: usize) -> bool {
        !self.spread && x >= self.width
    }

    /// Puts the start of `text`, which is printable and begins with no mark, at column `x`.
    #[inline(always)]
    pub(crate) fn write_text(&mut self, x: usize, text: &[u8], size: Extent, pen: Style) {
        if self.can_append(x) {
            self.append(x, text, size, pen);
        } else {
            self.overwrite(x, text, size, pen);
        }
    }

    #[inline(always)]
    fn append(&mut self, x: usize, text: &[u8], size: Extent, style: Style) {
        self.skip_to(x);
        self.packed.set_style(style);
        self.packed.bytes.push_start(text, size.bytes);
        self.width = x + size.columns;
    }

    #[inline(never)]
    fn overwrite(&mut self, x: usize, text: &[u8], size: Extent, style: Style) {
        let width = if self.spread { self.columns.width() } else { self.width };
        if x == 0 && size.columns >= width {
            // Nothing of the old row is left, as when a status line is printed again after CR.
            self.empty();
            self.append(0, text, size, style);
        } else if size.bytes == size.columns {
            // Any other character than one of ASCII has more bytes than columns.
            self.columns().write_ascii(x, text, size.bytes, style);
        } else {
            self.columns().write_text(x, &text[..size.bytes], size.columns, style);
        }
    }

    /// Makes an untouched row the first `len` bytes of `text`, which are printable ASCII.
    #[inline(always)]
    pub(crate) fn set_plain(&mut self, text: &[u8], len: usize, wrapped: bool) {
        self.packed.bytes.push_row(text, len);
        (self.width, self.wrapped) = (len, wrapped);
    }

    /// Puts `cell` in `columns` columns from `x` on.
    pub(crate) fn write_cell(&mut self, x: usize, cell: &Cell, columns: usize, link: Option<&Url>) {
        if self.can_append(x) && link.is_none() && !cell.is_cluster() {
            self.packed.has_codes |= cell.is_gap();
            let size = Extent { bytes: cell.stored().len(), columns };
            self.append(x, cell.padded(), size, cell.style());
        } else {
            self.columns().write_cell(x, cell, columns, link);
        }
    }

    /// The cell whose last column is the one before `x`, if it has a character.
    pub(crate) fn cell_before(&mut self, x: usize) -> Option<LinkedCell> {
        self.columns().cell_before(x)
    }

    /// Adds a combining mark to the character that ends before column `x`.
    pub(crate) fn combine(&mut self, x: usize, mark: char) {
        let bytes = self.packed.bytes.as_slice();
        if self.spread || x != self.width || bytes.last().is_none_or(|&last| last < b' ') {
            return self.columns().combine(x, mark);
        }
        if chars_backward(bytes).take_while(|&c| char_width(c) == Some(0)).count() < MAX_MARKS {
            self.packed.push_char(mark);
        }
    }

    /// Notes that a tab skipped `range`, if nothing is there.
    pub(crate) fn tab(&mut self, range: Range<usize>) {
        if !self.can_append(range.start) {
            return self.columns().tab(range);
        }
        self.skip_to(range.start);
        self.packed.push_gap(TAB, 1, Style::PLAIN);
        self.packed.push_gap(TAB_FILL, range.len() - 1, Style::PLAIN);
        self.width = range.end;
    }

    /// Erases from column `x` to the margin at `cols`, which also ends the line here.
    #[inline]
    pub(crate) fn erase_from(&mut self, x: usize, cols: usize, style: Style) {
        self.wrapped = false;
        if x == 0 {
            self.clear(cols, style);
        } else if style != Style::PLAIN {
            self.erase(x..cols, style);
        } else if !self.can_append(x) {
            self.columns().truncate(x);
        }
    }

    pub(crate) fn erase(&mut self, range: Range<usize>, style: Style) {
        self.columns().erase(range, style);
    }

    pub(crate) fn erase_unprotected(&mut self, range: Range<usize>, style: Style) {
        self.columns().erase_unprotected(range, style);
    }

    /// Opens `count` blanks at the start of `range`. What that pushes past its end is lost.
    pub(crate) fn insert(&mut self, range: Range<usize>, count: usize, style: Style) {
        self.columns().insert(range, count, style);
    }

    /// Closes `count` columns at the start of `range`. Blanks come in at its end.
    pub(crate) fn delete(&mut self, range: Range<usize>, count: usize, style: Style) {
        self.columns().delete(range, count, style);
    }

    /// Takes what `other` has in `range`. It must be overwritten there afterwards.
    pub(crate) fn take_from(&mut self, other: &mut Row, range: Range<usize>) {
        self.columns().take_from(other.columns(), range);
    }

    /// Keeps the cells that fit in `cols` columns, as a line of their own.
    pub(crate) fn crop(&mut self, cols: usize) {
        let (old, mut x) = (std::mem::take(self), 0);
        for (cell, link) in old.contents().text().linked_cells() {
            if x + cell.columns() > cols {
                break;
            }
            self.write_cell(x, &cell, cell.columns(), link.as_ref());
            x += cell.columns();
        }
    }

    /// The contents, to read.
    pub(crate) fn contents(&self) -> Cow<'_, Packed> {
        if !self.spread {
            return Cow::Borrowed(&self.packed);
        }
        let mut packed = Packed::default();
        self.columns.pack(&mut packed);
        Cow::Owned(packed)
    }

    /// As [`Row::contents`], in the row's own memory.
    #[inline(always)]
    pub(super) fn pack(&mut self) -> &Packed {
        if self.spread {
            self.columns.pack(&mut self.packed);
        }
        &self.packed
    }

    /// The cells that cover `cols` columns.
    pub(crate) fn cells(&self, cols: usize) -> Vec<LinkedCell> {
        self.contents().text().padded_cells(cols)
    }

    /// Whether anything is printed here, if only a space.
    pub(crate) fn has_text(&self) -> bool {
        self.contents().has_text()
    }

    /// Whether there is anything here but white space.
    pub(crate) fn has_ink(&self) -> bool {
        self.contents().bytes.as_slice().iter().any(|&byte| byte > b' ')
    }

    #[inline(always)]
    fn skip_to(&mut self, x: usize) {
        if x > self.width {
            self.packed.push_gap(BLANK, x - self.width, Style::PLAIN);
        }
    }

    #[inline(always)]
    fn columns(&mut self) -> &mut Columns {
        if !self.spread {
            self.columns.unpack(&self.packed, self.width);
            self.spread = true;
        }
        &mut self.columns
    }
}
