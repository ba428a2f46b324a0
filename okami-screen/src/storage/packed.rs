//! A row as UTF-8 with style runs.

use super::bytes::Bytes;
use crate::cell::{BLANK, Cell, JOIN, TAB_FILL};
use crate::link::{LinkedCell, MAX_URL_BYTES, Url};
use crate::scan::first_char;
use crate::style::Style;
use crate::width::char_width;

/// A change of style. Coloured history holds several for each row, so it has no padding.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C, packed(2))]
pub(super) struct StyleRun {
    /// The byte of the row at which it starts. The widest row has at most 36,000.
    pub(super) start: u16,
    pub(super) style: Style,
}

/// The byte of a row from which its text links to this address, or to none.
pub(super) type LinkRun = (usize, Option<Url>);

/// A row that can only be added to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Packed {
    pub(super) bytes: Bytes,
    pub(super) runs: Vec<StyleRun>,
    pub(super) links: Vec<LinkRun>,
    /// The style of the last byte.
    pub(super) style: Style,
    /// Whether `bytes` may hold a blank, a tab's fill or a join. If not, they are the text as printed.
    pub(super) has_codes: bool,
}

impl Packed {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.runs.clear();
        self.style = Style::PLAIN;
        self.has_codes = false;
        if !self.links.is_empty() {
            self.drop_links();
        }
    }

    #[cold]
    fn drop_links(&mut self) {
        self.links.clear();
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

    /// Adds the characters of `cell`, in the style that is set.
    pub(super) fn push_cell(&mut self, cell: &Cell, link: Option<&Url>) {
        if link != self.links.last().and_then(|(_, url)| url.as_ref()) {
            self.links.push((self.bytes.len(), link.cloned()));
        }
        self.push_char(first_char(cell.stored()).0);
        let is_cluster = cell.is_cluster();
        for mark in cell.marks() {
            self.bytes.push_repeated(JOIN, is_cluster.into());
            self.push_char(mark);
        }
    }

    /// Drops the links past [`MAX_URL_BYTES`], which an edit can reach by cutting one in pieces.
    pub(super) fn limit_links(&mut self) {
        let mut bytes = 0;
        for (_, url) in &mut self.links {
            bytes += url.as_deref().map_or(0, str::len);
            url.take_if(|_| bytes > MAX_URL_BYTES);
        }
    }

    pub(super) fn push_gap(&mut self, gap: u8, count: usize, style: Style) {
        self.set_style(style);
        self.bytes.push_repeated(gap, count);
        self.has_codes = true;
    }

    #[inline(always)]
    pub(super) fn has_text(&self) -> bool {
        if self.has_codes { !self.text().trimmed().is_empty() } else { self.bytes.len() != 0 }
    }

    #[inline]
    pub(crate) fn text(&self) -> Text<'_> {
        Text { bytes: self.bytes.as_slice(), runs: &self.runs, links: &self.links }
    }
}

/// The styled text of one row, on the screen or in history.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Text<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) runs: &'a [StyleRun],
    pub(super) links: &'a [LinkRun],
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
        while let Some(at) = memchr::memchr3(BLANK, TAB_FILL, JOIN, rest) {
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
    pub(crate) fn padded_cells(self, cols: usize) -> Vec<LinkedCell> {
        let mut cells: Vec<LinkedCell> = self.linked_cells().collect();
        let covered: usize = cells.iter().map(|(cell, _)| cell.columns()).sum();
        cells.resize(cells.len() + cols.saturating_sub(covered), (Cell::blank(), None));
        cells
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> + use<'a> {
        self.linked_cells().map(|(cell, _)| cell)
    }

    pub(crate) fn linked_cells(self) -> impl Iterator<Item = LinkedCell> + use<'a> {
        let Text { bytes, mut runs, mut links } = self;
        let (mut at, mut style, mut link) = (0, Style::PLAIN, &None);
        let char_at = move |at: usize| (at < bytes.len()).then(|| first_char(&bytes[at..]));
        std::iter::from_fn(move || {
            let (c, len) = char_at(at)?;
            while let [run, later @ ..] = runs
                && usize::from(run.start) <= at
            {
                (style, runs) = (run.style, later);
            }
            if let [(start, url), later @ ..] = links
                && *start <= at
            {
                (link, links) = (url, later);
            }
            let mut cell = Cell::new(c, char_width(c).unwrap_or(1), style);
            at += len;
            loop {
                let is_joined = bytes.get(at) == Some(&JOIN);
                if is_joined {
                    cell.widen();
                    at += 1;
                }
                match char_at(at) {
                    Some((mark, len)) if is_joined || char_width(mark) == Some(0) => {
                        cell.push(mark);
                        at += len;
                    }
                    _ => return Some((cell, link.clone())),
                }
            }
        })
    }
}
