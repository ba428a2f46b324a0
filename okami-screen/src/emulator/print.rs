//! Puts text at the cursor: a character at a time, or a run at once where that does the same.

use super::Emulator;
use crate::scan::{self, Extent};
use crate::width::char_width;

/// On a screen with fewer cells, REP still repeats this many times in full.
const MIN_REPEAT_LIMIT: usize = 1024;

impl Emulator {
    /// Prints one character. The other ways to print must give what this gives.
    pub(crate) fn print(&mut self, c: char) {
        let Some(width) = char_width(c) else {
            self.last_printed = None;
            return;
        };
        let c = if self.charsets.translating() { self.charsets.translate(c) } else { c };
        if width > 0 {
            return self.put(c, width);
        }
        self.last_printed = None;
        if self.cursor.x > 0 {
            self.shown.grid[self.cursor.y].combine(self.cursor.x, c);
        }
    }

    #[inline]
    fn put(&mut self, c: char, width: usize) {
        let width = width.min(self.cols);
        if self.cursor.x + width > self.cols {
            self.make_room(width);
        }
        let (x, row) = (self.cursor.x, &mut self.shown.grid[self.cursor.y]);
        if self.modes.insert {
            row.insert(x..x + width, self.cols, self.pen.erased());
        }
        row.write(x, c, width, self.pen);
        self.cursor.x += width;
        self.last_printed = Some(c);
    }

    /// Wraps, or without autowrap steps back, for a character that does not fit in the row.
    #[inline(never)]
    fn make_room(&mut self, width: usize) {
        if !self.modes.autowrap {
            self.cursor.x = self.cols - width;
            return;
        }
        // Below the region, the last row has no next one to go on in.
        let y = self.cursor.y;
        self.shown.grid[y].wrapped = y + 1 < self.rows || y + 1 == self.region.end;
        self.next_line();
    }

    #[inline(always)]
    fn prints_verbatim(&self) -> bool {
        !(self.modes.insert | self.charsets.translating())
    }

    /// Prints the first `len` bytes of `text`, which are printable ASCII, and at least one.
    #[inline(always)]
    pub(crate) fn print_ascii(&mut self, text: &[u8], len: usize) {
        let x = self.cursor.x;
        if x + len > self.cols || !self.prints_verbatim() {
            return self.print_ascii_in_pieces(text, len);
        }
        self.shown.grid[self.cursor.y].write_text(x, text, Extent::ascii(len), self.pen);
        self.cursor.x = x + len;
        self.last_printed = Some(text[len - 1].into());
    }

    #[inline(never)]
    fn print_ascii_in_pieces(&mut self, mut text: &[u8], mut len: usize) {
        if !self.prints_verbatim() {
            return text[..len].iter().for_each(|&byte| self.print(byte.into()));
        }
        while len > 0 {
            if self.cursor.x == self.cols {
                self.make_room(1);
            }
            let piece = len.min(self.cols - self.cursor.x);
            let row = &mut self.shown.grid[self.cursor.y];
            row.write_text(self.cursor.x, text, Extent::ascii(piece), self.pen);
            self.cursor.x += piece;
            self.last_printed = Some(text[piece - 1].into());
            (text, len) = (&text[piece..], len - piece);
        }
    }

    /// Prints from the valid UTF-8 `text`, which starts with a multi-byte character, and returns
    /// the bytes used: at least that character.
    #[inline(never)]
    pub(crate) fn print_utf8(&mut self, text: &[u8]) -> usize {
        let (x, y) = (self.cursor.x, self.cursor.y);
        if self.prints_verbatim() {
            let size = scan::fit(text, self.cols - x);
            if size.bytes > 0 {
                self.shown.grid[y].write_text(x, text, size, self.pen);
                self.cursor.x += size.columns;
                let last = scan::chars_backward(&text[..size.bytes]).next();
                self.last_printed = last.filter(|&c| char_width(c) != Some(0));
                return size.bytes;
            }
        }
        let (c, len) = scan::first_char(text);
        self.print(c);
        len
    }

    /// REP. Of a count that would fill the screen and more, whole rows are left out: the screen
    /// ends up the same, and a few bytes cannot ask for unbounded work.
    pub(super) fn repeat(&mut self, c: char, mut count: usize) {
        let width = char_width(c).unwrap_or(1).min(self.cols);
        let limit = (self.cols * (self.rows + 1)).max(MIN_REPEAT_LIMIT);
        if count > limit {
            count = limit + (count - limit) % (self.cols / width);
        }
        (0..count).for_each(|_| self.put(c, width));
        self.last_printed = None;
    }
}
