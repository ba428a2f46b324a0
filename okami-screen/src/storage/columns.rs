//! A row spread out by column, so that any part of it can be edited.

use std::ops::Range;

use super::packed::Packed;
use crate::cell::{self, MAX_MARKS};
use crate::scan::first_char;
use crate::style::{Attribute, Style};
use crate::width::char_width;

const BLANK: char = cell::BLANK as char;
const TAB: char = cell::TAB as char;
const TAB_FILL: char = cell::TAB_FILL as char;
/// The second column of a wide character. The packed form leaves it out.
const WIDE_FILL: char = '\x02';

/// The columns of a row up to the last that was touched. Those after it are plain blanks.
///
/// A fill always follows its wide character or tab: an edit that cuts through one blanks it whole.
#[derive(Debug, Clone, Default)]
pub(super) struct Columns {
    chars: Vec<char>,
    styles: Vec<Style>,
    /// Combining marks with their columns, in order.
    marks: Vec<(usize, char)>,
}

impl Columns {
    /// Replaces the contents with those of `packed`, which covers `width` columns.
    pub(super) fn unpack(&mut self, packed: &Packed, width: usize) {
        self.chars.clear();
        self.styles.clear();
        self.marks.clear();
        let bytes = packed.bytes.as_slice();
        let (mut start, mut style) = (0, Style::PLAIN);
        for run in &packed.runs {
            self.push_run(&bytes[start..usize::from(run.start)], style);
            (start, style) = (usize::from(run.start), run.style);
        }
        self.push_run(&bytes[start..], style);
        // On a screen of one column, a wide character has no room for its fill.
        self.chars.truncate(width);
        self.styles.truncate(width);
    }

    fn push_run(&mut self, mut text: &[u8], style: Style) {
        if text.is_ascii() {
            self.chars.extend(text.iter().map(|&byte| char::from(byte)));
            text = &[];
        }
        let mut column = 0;
        while !text.is_empty() {
            let (c, len) = first_char(text);
            text = &text[len..];
            let width = char_width(c).unwrap_or(1);
            if width == 0 {
                self.marks.push((column, c));
            } else {
                column = self.chars.len();
                self.chars.extend(&[c, WIDE_FILL][..width]);
            }
        }
        self.styles.resize(self.chars.len(), style);
    }

    pub(super) fn pack(&self, packed: &mut Packed) {
        packed.clear();
        packed.has_gaps =
            self.chars.iter().fold(false, |gaps, &c| gaps | matches!(c, BLANK | TAB_FILL));
        let ascii = self.chars.iter().fold(true, |ascii, c| ascii & c.is_ascii());
        let mut marks = self.marks.iter().peekable();
        let mut x = 0;
        for run in self.styles.chunk_by(Style::eq) {
            packed.set_style(run[0]);
            let chars = &self.chars[x..x + run.len()];
            if ascii && self.marks.is_empty() {
                packed.bytes.extend(chars.iter().map(|&c| c as u8));
            } else {
                for (column, &c) in (x..).zip(chars).filter(|(_, c)| **c != WIDE_FILL) {
                    packed.push_char(c);
                    while let Some(&(_, mark)) = marks.next_if(|mark| mark.0 == column) {
                        packed.push_char(mark);
                    }
                }
            }
            x += run.len();
        }
    }

    pub(super) fn width(&self) -> usize {
        self.chars.len()
    }

    /// Puts `text`, which covers `columns` and does not start with a mark, at column `x`.
    #[inline]
    pub(super) fn write_text(&mut self, x: usize, text: &[u8], columns: usize, style: Style) {
        let chars = self.claim(x..x + columns, style);
        // Any other character has more bytes than columns.
        if text.len() == columns {
            chars.iter_mut().zip(text).for_each(|(c, &byte)| *c = byte.into());
        } else {
            self.decode(x, text);
        }
    }

    /// Fills claimed columns from `x` on with the characters of `text`.
    #[inline(never)]
    fn decode(&mut self, mut x: usize, mut text: &[u8]) {
        let mut base = x;
        while !text.is_empty() {
            let (c, len) = first_char(text);
            text = &text[len..];
            match char_width(c).unwrap_or(1) {
                0 => self.marks.insert(self.marks_in(base..x).end, (base, c)),
                width => {
                    self.chars[x + width - 1] = WIDE_FILL;
                    self.chars[x] = c;
                    (base, x) = (x, x + width);
                }
            }
        }
    }

    #[inline]
    pub(super) fn write(&mut self, x: usize, c: char, width: usize, style: Style) {
        let chars = self.claim(x..x + width, style);
        chars[width - 1] = WIDE_FILL;
        chars[0] = c;
    }

    /// Adds a combining mark to the character that covers column `x`.
    pub(super) fn combine(&mut self, mut x: usize, mark: char) {
        self.extend_to(x + 1);
        match self.chars[x] {
            WIDE_FILL => x -= 1,
            BLANK | TAB | TAB_FILL => self.write(x, ' ', 1, self.styles[x]),
            _ => {}
        }
        let own = self.marks_in(x..x + 1);
        if own.len() < MAX_MARKS {
            self.marks.insert(own.end, (x, mark));
        }
    }

    /// Notes that a tab skipped `range`, if nothing is there.
    pub(super) fn tab(&mut self, range: Range<usize>) {
        self.extend_to(range.end);
        let skipped = &mut self.chars[range];
        if skipped.iter().all(|&c| c == BLANK) {
            skipped.fill(TAB_FILL);
            skipped[0] = TAB;
        }
    }

    pub(super) fn erase(&mut self, range: Range<usize>, style: Style) {
        self.claim(range, style).fill(BLANK);
    }

    pub(super) fn erase_unprotected(&mut self, range: Range<usize>, style: Style) {
        self.extend_to(range.end);
        for x in range {
            if !self.styles[x].has(Attribute::Protected) {
                self.erase(x..x + 1, style);
            }
        }
    }

    pub(super) fn truncate(&mut self, x: usize) {
        self.cut(x);
        self.chars.truncate(x);
        self.styles.truncate(x);
        self.marks.truncate(self.marks_in(0..x).end);
    }

    /// Opens `range` as blanks. What that pushes past `cols` is lost.
    pub(super) fn insert(&mut self, range: Range<usize>, cols: usize, style: Style) {
        let (x, count) = (range.start, range.len());
        self.truncate(cols - count);
        self.extend_to(x);
        self.cut(x);
        self.chars.splice(x..x, std::iter::repeat_n(BLANK, count));
        self.styles.splice(x..x, std::iter::repeat_n(style, count));
        self.marks.iter_mut().filter(|mark| mark.0 >= x).for_each(|mark| mark.0 += count);
    }

    /// Closes `range`. Blanks come in from the right, at `cols`.
    pub(super) fn delete(&mut self, range: Range<usize>, cols: usize, style: Style) {
        let (x, count) = (range.start, range.len());
        self.claim(range.clone(), style);
        self.chars.drain(range.clone());
        self.styles.drain(range);
        self.marks.iter_mut().filter(|mark| mark.0 >= x).for_each(|mark| mark.0 -= count);
        if style != Style::PLAIN {
            self.erase(cols - count..cols, style);
        }
    }

    /// Readies `range` to be overwritten in `style`, and returns its characters.
    #[inline(always)]
    fn claim(&mut self, range: Range<usize>, style: Style) -> &mut [char] {
        self.extend_to(range.end);
        self.cut(range.start);
        self.cut(range.end);
        if !self.marks.is_empty() {
            self.drop_marks(range.clone());
        }
        self.styles[range.clone()].fill(style);
        &mut self.chars[range]
    }

    #[inline(always)]
    fn extend_to(&mut self, width: usize) {
        if width > self.chars.len() {
            self.chars.resize(width, BLANK);
            self.styles.resize(width, Style::PLAIN);
        }
    }

    /// Makes sure that nothing lies across the left edge of column `x`.
    #[inline(always)]
    fn cut(&mut self, x: usize) {
        if self.chars.get(x).is_some_and(is_fill) {
            self.blank_around(x);
        }
    }

    #[cold]
    fn blank_around(&mut self, x: usize) {
        let start = x - 1 - self.chars[..x].iter().rev().take_while(|c| is_fill(c)).count();
        let end = x + self.chars[x..].iter().take_while(|c| is_fill(c)).count();
        self.chars[start..end].fill(BLANK);
        self.styles[start..end].iter_mut().for_each(|style| *style = style.erased());
        self.drop_marks(start..end);
    }

    #[cold]
    fn drop_marks(&mut self, range: Range<usize>) {
        self.marks.drain(self.marks_in(range));
    }

    fn marks_in(&self, range: Range<usize>) -> Range<usize> {
        let before = |x| self.marks.partition_point(|mark| mark.0 < x);
        before(range.start)..before(range.end)
    }
}

#[inline(always)]
fn is_fill(c: &char) -> bool {
    matches!(*c, WIDE_FILL | TAB_FILL)
}
