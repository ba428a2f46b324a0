//! A row spread out by column, so that any part of it can be edited.

use std::ops::Range;

use super::extras::Extras;
use super::packed::Packed;
use super::slots::Slots;
use crate::cell::{self, Cell};
use crate::link::{LinkedCell, Url};
use crate::scan::{first_char, line_code};
use crate::style::{Attribute, Style};
use crate::width::{MAX_MARKS, char_width};

const BLANK: char = cell::BLANK as char;
const TAB: char = cell::TAB as char;
const TAB_FILL: char = cell::TAB_FILL as char;
/// The second column of a wide character. The packed form leaves it out.
const WIDE_FILL: char = '\x02';

/// The columns of a row.
///
/// A fill always follows its wide character or tab: an edit that cuts through one blanks it whole.
#[derive(Debug, Clone, Default)]
pub(super) struct Columns {
    slots: Slots,
    extras: Extras,
}

impl Columns {
    /// Replaces the contents with those of `packed`, which covers `width` columns and has no
    /// cluster or link.
    pub(super) fn unpack(&mut self, packed: &Packed, width: usize) {
        self.slots.clear();
        self.extras.clear();
        let (mut start, mut style) = (0, Style::PLAIN);
        let ends = packed.runs.iter().map(|run| (usize::from(run.start), run.style));
        let is_ascii = packed.bytes.as_slice().is_ascii();
        for (end, next) in ends.chain([(packed.bytes.len(), Style::PLAIN)]) {
            let (x, text) = (self.width(), packed.bytes.padded_from(start));
            match is_ascii {
                true => self.slots.write_ascii(x, text, end - start, style),
                false => self.decode(x, &text[..end - start], style),
            }
            (start, style) = (end, next);
        }
        // On a screen of one column, a wide character has no room for its fill.
        self.slots.truncate(width);
    }

    pub(super) fn pack(&self, packed: &mut Packed) {
        packed.clear();
        let is_simple = self.extras.is_empty() && self.slots.is_ascii();
        for (range, style) in self.slots.runs() {
            packed.set_style(style);
            if is_simple {
                packed.bytes.extend(self.slots.ascii(range));
            } else {
                range.for_each(|x| self.pack_column(x, packed));
            }
        }
        packed.limit_links();
        let bytes = packed.bytes.as_slice().iter();
        packed.has_codes = bytes.fold(false, |found, &byte| found | (byte < cell::TAB));
    }

    fn pack_column(&self, x: usize, packed: &mut Packed) {
        match self.slots.char(x) {
            WIDE_FILL => {}
            c if self.extras.is_empty() => packed.push_char(c),
            _ => packed.push_cell(&self.cell(x), self.extras.link(x)),
        }
    }

    /// The columns up to the last that was touched. Those after it are plain blanks.
    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.slots.width()
    }

    /// The cell that starts in column `x`.
    fn cell(&self, x: usize) -> Cell {
        let width = 1 + usize::from(self.slots.char(x + 1) == WIDE_FILL);
        let mut cell = Cell::new(self.slots.char(x), width, self.slots.style(x));
        self.extras.marks(x).for_each(|mark| cell.push(mark));
        cell
    }

    /// The cell whose last column is the one before `x`, if it has a character.
    pub(super) fn cell_before(&self, x: usize) -> Option<LinkedCell> {
        let last = x.checked_sub(1).filter(|_| self.slots.char(x) != WIDE_FILL)?;
        let x = self.start_of(last);
        Some((self.cell(x), self.extras.link(x).cloned())).filter(|(cell, _)| !cell.is_gap())
    }

    fn start_of(&self, x: usize) -> usize {
        x - usize::from(self.slots.char(x) == WIDE_FILL)
    }

    /// Puts the first `len` bytes of `text`, which are printable ASCII, at column `x`.
    #[inline(always)]
    pub(super) fn write_ascii(&mut self, x: usize, text: &[u8], len: usize, style: Style) {
        self.claim(x..x + len);
        self.slots.write_ascii(x, text, len, style);
    }

    /// Puts `text`, which covers `columns` and does not start with a mark, at column `x`.
    pub(super) fn write_text(&mut self, x: usize, text: &[u8], columns: usize, style: Style) {
        self.claim(x..x + columns);
        self.decode(x, text, style);
    }

    /// Fills claimed columns from `x` on with the characters of `text`.
    #[inline(never)]
    fn decode(&mut self, mut x: usize, mut text: &[u8], style: Style) {
        let mut pen = self.slots.writer(x + text.len(), style);
        let mut base = x;
        while !text.is_empty() {
            let ascii =
                pen.set_each(x, text.iter().map_while(|&c| c.is_ascii().then_some(c.into())));
            let triples = text[ascii..].as_chunks().0.iter();
            let lines = pen.set_each(x + ascii, triples.map_while(|&bytes| line_code(bytes)));
            if ascii + lines > 0 {
                (x, text) = (x + ascii + lines, &text[ascii + 3 * lines..]);
                base = x - 1;
                continue;
            }
            let (c, len) = first_char(text);
            text = &text[len..];
            match char_width(c).unwrap_or(1) {
                0 => self.extras.add_mark(base, c),
                width => {
                    let codes = [c, WIDE_FILL].into_iter().take(width).map(u32::from);
                    (base, x) = (x, x + pen.set_each(x, codes));
                }
            }
        }
        self.slots.extend_to(x);
    }

    pub(super) fn write(&mut self, x: usize, c: char, width: usize, style: Style) {
        self.claim(x..x + width);
        self.slots.fill(x + 1..x + width, WIDE_FILL, style);
        self.slots.fill(x..x + 1, c, style);
    }

    /// Puts `cell` in `width` columns from `x` on.
    pub(super) fn write_cell(&mut self, x: usize, cell: &Cell, width: usize, link: Option<&Url>) {
        self.write(x, first_char(cell.stored()).0, width, cell.style());
        cell.marks().for_each(|mark| self.extras.add_mark(x, mark));
        if let Some(url) = link {
            self.extras.add_link(x, url);
        }
    }

    /// Adds a combining mark to the character before column `x`.
    pub(super) fn combine(&mut self, x: usize, mark: char) {
        let x = self.start_of(x - 1);
        if self.slots.char(x) < ' ' {
            self.write(x, ' ', 1, self.slots.style(x));
        }
        if self.extras.marks(x).count() < MAX_MARKS {
            self.extras.add_mark(x, mark);
        }
    }

    /// Notes that a tab skipped `range`, if nothing is there.
    pub(super) fn tab(&mut self, range: Range<usize>) {
        self.slots.extend_to(range.end);
        if range.clone().all(|x| self.slots.char(x) == BLANK) {
            for x in range.clone() {
                let gap = if x == range.start { TAB } else { TAB_FILL };
                self.slots.fill(x..x + 1, gap, self.slots.style(x));
            }
        }
    }

    pub(super) fn erase(&mut self, range: Range<usize>, style: Style) {
        self.claim(range.clone());
        self.slots.fill(range, BLANK, style);
    }

    pub(super) fn erase_unprotected(&mut self, range: Range<usize>, style: Style) {
        self.slots.extend_to(range.end);
        for x in range {
            if !self.slots.style(x).has(Attribute::Protected) {
                self.erase(x..x + 1, style);
            }
        }
    }

    pub(super) fn truncate(&mut self, x: usize) {
        self.claim(x..self.width().max(x));
        self.slots.truncate(x);
    }

    /// Opens `count` blanks at the start of `range`. What that pushes past its end is lost.
    /// A wide character that lies across the start stays where it is.
    pub(super) fn insert(&mut self, range: Range<usize>, count: usize, style: Style) {
        let x = range.start + usize::from(self.slots.char(range.start) == WIDE_FILL);
        let end = range.end.min(self.width().max(x) + count);
        let count = count.min(end - x);
        self.erase(end - count..end, style);
        self.cut(x);
        self.rotate(x..end, end - x - count);
    }

    /// Closes `count` columns at the start of `range`. Blanks come in at its end.
    pub(super) fn delete(&mut self, range: Range<usize>, count: usize, style: Style) {
        let (x, count) = (range.start, count.min(range.len()));
        self.erase(x..x + count, style);
        let shrinks = style == Style::PLAIN && self.width() <= range.end;
        let end = if shrinks { self.width() } else { range.end };
        self.cut(end);
        self.rotate(x..end, count);
        if shrinks {
            self.slots.truncate(end - count);
        }
    }

    /// Moves the first `count` columns of `range` to its end. They, or else the others, are blank.
    fn rotate(&mut self, range: Range<usize>, count: usize) {
        self.extras.rotate(range.clone(), count);
        self.slots.rotate(range, count);
    }

    /// Takes what `other` has in `range`. It must be overwritten there afterwards.
    pub(super) fn take_from(&mut self, other: &mut Columns, range: Range<usize>) {
        other.cut(range.start);
        other.cut(range.end);
        self.claim(range.clone());
        self.slots.copy_from(&other.slots, range.clone());
        self.extras.copy_from(&other.extras, range);
    }

    /// Readies `range` to be overwritten.
    #[inline(always)]
    fn claim(&mut self, range: Range<usize>) {
        self.cut(range.start);
        self.cut(range.end);
        if !self.extras.is_empty() {
            self.extras.remove(range);
        }
    }

    /// Makes sure that nothing lies across the left edge of column `x`.
    #[inline(always)]
    fn cut(&mut self, x: usize) {
        if self.is_fill(x) {
            self.blank_around(x);
        }
    }

    #[cold]
    fn blank_around(&mut self, x: usize) {
        let start = (0..x).rfind(|&x| !self.is_fill(x)).unwrap_or(0);
        let end = x + (x..).take_while(|&x| self.is_fill(x)).count();
        (start..end).for_each(|x| self.slots.fill(x..x + 1, BLANK, self.slots.style(x).erased()));
        self.extras.remove(start..end);
    }

    #[inline(always)]
    fn is_fill(&self, x: usize) -> bool {
        self.slots.is_any(x, [TAB_FILL, WIDE_FILL])
    }
}
