//! A row as UTF-8 with style runs.

use super::bytes::Bytes;
use crate::cell::{BLANK, Cell, TAB_FILL};
use crate::scan::first_char;
use crate::style::Style;
use crate::width::char_width;

/// A change of style. Coloured history holds several for each row, so it has no padding.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C, packed(2))]
pub(super) struct StyleRun {
    /// The byte of the row at which it starts. The widest row, full of marks, has 36,000.
    pub(super) start: u16,
    pub(super) style: Style,
}

/// A row that can only be added to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Packed {
    pub(super) bytes: Bytes,
    pub(super) runs: Vec<StyleRun>,
    /// The style of the last byte.
    pub(super) style: Style,
    /// Whether `bytes` may hold a blank or a tab's fill. If not, they are the text as printed.
    pub(super) has_gaps: bool,
}

impl Packed {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.runs.clear();
        self.style = Style::PLAIN;
        self.has_gaps = false;
    }

    /// Sets the style of the bytes that are added next.
    #[inline(always)]
    pub(super) fn set_style(&mut self, style: Style) {
        if style != self.style {
            self.runs.push(StyleRun { start: self.bytes.len() as u16, style });
            self.style = style;
        }
    }

    #[inline]
    pub(super) fn push_char(&mut self, c: char) {
        match u8::try_from(c) {
            Ok(byte @ ..0x80) => self.bytes.push(byte),
            _ => {
                let mut encoded = [0; 32];
                let len = c.encode_utf8(&mut encoded).len();
                self.bytes.push_start(&encoded, len);
            }
        }
    }

    pub(super) fn push_gap(&mut self, gap: u8, count: usize, style: Style) {
        self.set_style(style);
        self.bytes.push_repeated(gap, count);
        self.has_gaps = true;
    }

    #[inline(always)]
    pub(super) fn has_text(&self) -> bool {
        if self.has_gaps { !self.text().trimmed().is_empty() } else { self.bytes.len() != 0 }
    }

    #[inline]
    pub(crate) fn text(&self) -> Text<'_> {
        Text { bytes: self.bytes.as_slice(), runs: &self.runs }
    }
}

/// The styled text of one row, on the screen or in history.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Text<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) runs: &'a [StyleRun],
}

impl<'a> Text<'a> {
    /// The row without the blanks at its end.
    pub(crate) fn without_blanks(self) -> Text<'a> {
        Text { bytes: self.trimmed(), ..self }
    }

    fn trimmed(self) -> &'a [u8] {
        &self.bytes[..self.bytes.iter().rposition(|&byte| byte != BLANK).map_or(0, |at| at + 1)]
    }

    /// Passes on the text as it was printed, in pieces: tabs as tabs, blanks within it as spaces.
    #[inline]
    pub(crate) fn printed(self, mut write: impl FnMut(&[u8])) {
        let mut rest = self.trimmed();
        while let Some(at) = memchr::memchr2(BLANK, TAB_FILL, rest) {
            write(&rest[..at]);
            let gap = rest[at..].iter().take_while(|&&byte| byte == rest[at]).count();
            if rest[at] == BLANK {
                (0..gap).for_each(|_| write(b" "));
            }
            rest = &rest[at + gap..];
        }
        write(rest);
    }

    /// The cells, and blanks after them up to `cols` columns.
    pub(crate) fn padded_cells(self, cols: usize) -> Vec<Cell> {
        let mut cells: Vec<Cell> = self.cells().collect();
        let covered: usize = cells.iter().map(Cell::columns).sum();
        cells.resize(cells.len() + cols.saturating_sub(covered), Cell::blank());
        cells
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> + use<'a> {
        let Text { bytes, mut runs } = self;
        let (mut at, mut style) = (0, Style::PLAIN);
        let char_at = move |at: usize| (at < bytes.len()).then(|| first_char(&bytes[at..]));
        std::iter::from_fn(move || {
            let (c, len) = char_at(at)?;
            while let [run, later @ ..] = runs
                && usize::from(run.start) <= at
            {
                (style, runs) = (run.style, later);
            }
            let mut cell = Cell::new(c, char_width(c).unwrap_or(1), style);
            at += len;
            while let Some((mark, len)) = char_at(at)
                && char_width(mark) == Some(0)
            {
                cell.push(mark);
                at += len;
            }
            Some(cell)
        })
    }
}
