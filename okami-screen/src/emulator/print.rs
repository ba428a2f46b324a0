//! Puts text at the cursor: a character at a time, or a run at once where that does the same.

use super::scroll;
use super::state::Emulator;
use crate::scan::{self, Extent};
use crate::width::char_width;

/// On a screen with fewer cells, REP still repeats this many times in full.
const MIN_REPEAT_LIMIT: usize = 1024;

/// Prints one character. The other ways to print must give what this gives.
pub(crate) fn print(vt: &mut Emulator, c: char) {
    let Some(width) = char_width(c) else {
        vt.last_printed = None;
        return;
    };
    let c = if vt.charsets.translating() { vt.charsets.translate(c) } else { c };
    if width > 0 {
        return put(vt, c, width);
    }
    vt.last_printed = None;
    if vt.cursor.x > 0 {
        vt.shown.grid[vt.cursor.y].combine(vt.cursor.x, c);
    }
}

#[inline]
fn put(vt: &mut Emulator, c: char, width: usize) {
    let width = width.min(vt.cols);
    if vt.cursor.x + width > vt.cols {
        make_room(vt, width);
    }
    let (x, row) = (vt.cursor.x, &mut vt.shown.grid[vt.cursor.y]);
    if vt.modes.insert {
        row.insert(x..x + width, vt.cols, vt.pen.erased());
    }
    row.write(x, c, width, vt.pen);
    vt.cursor.x += width;
    vt.last_printed = Some(c);
}

/// Wraps, or without autowrap steps back, for a character that does not fit in the row.
#[inline(never)]
fn make_room(vt: &mut Emulator, width: usize) {
    if !vt.modes.autowrap {
        vt.cursor.x = vt.cols - width;
        return;
    }
    // Below the region, the last row has no next one to go on in.
    let y = vt.cursor.y;
    vt.shown.grid[y].wrapped = y + 1 < vt.rows || y + 1 == vt.region.end;
    scroll::next_line(vt);
}

#[inline(always)]
fn prints_verbatim(vt: &Emulator) -> bool {
    !(vt.modes.insert | vt.charsets.translating())
}

/// Prints the first `len` bytes of `text`, which are printable ASCII, and at least one.
#[inline(always)]
pub(crate) fn print_ascii(vt: &mut Emulator, text: &[u8], len: usize) {
    let x = vt.cursor.x;
    if x + len > vt.cols || !prints_verbatim(vt) {
        return print_ascii_in_pieces(vt, text, len);
    }
    vt.shown.grid[vt.cursor.y].write_text(x, text, Extent::ascii(len), vt.pen);
    vt.cursor.x = x + len;
    vt.last_printed = Some(text[len - 1].into());
}

#[inline(never)]
fn print_ascii_in_pieces(vt: &mut Emulator, mut text: &[u8], mut len: usize) {
    if !prints_verbatim(vt) {
        return text[..len].iter().for_each(|&byte| print(vt, byte.into()));
    }
    while len > 0 {
        if vt.cursor.x == vt.cols {
            make_room(vt, 1);
        }
        let piece = len.min(vt.cols - vt.cursor.x);
        let row = &mut vt.shown.grid[vt.cursor.y];
        row.write_text(vt.cursor.x, text, Extent::ascii(piece), vt.pen);
        vt.cursor.x += piece;
        vt.last_printed = Some(text[piece - 1].into());
        (text, len) = (&text[piece..], len - piece);
    }
}

/// Prints from the valid UTF-8 `text`, which starts with a multi-byte character, and returns
/// the bytes used: at least that character.
#[inline(never)]
pub(crate) fn print_utf8(vt: &mut Emulator, text: &[u8]) -> usize {
    let (x, y) = (vt.cursor.x, vt.cursor.y);
    if prints_verbatim(vt) {
        let size = scan::fit(text, vt.cols - x);
        if size.bytes > 0 {
            vt.shown.grid[y].write_text(x, text, size, vt.pen);
            vt.cursor.x += size.columns;
            let last = scan::chars_backward(&text[..size.bytes]).next();
            vt.last_printed = last.filter(|&c| char_width(c) != Some(0));
            return size.bytes;
        }
    }
    let (c, len) = scan::first_char(text);
    print(vt, c);
    len
}

/// REP. Of a count that would fill the screen and more, whole rows are left out: the screen
/// ends up the same, and a few bytes cannot ask for unbounded work.
pub(super) fn repeat(vt: &mut Emulator, c: char, mut count: usize) {
    let width = char_width(c).unwrap_or(1).min(vt.cols);
    let limit = (vt.cols * (vt.rows + 1)).max(MIN_REPEAT_LIMIT);
    if count > limit {
        count = limit + (count - limit) % (vt.cols / width);
    }
    (0..count).for_each(|_| put(vt, c, width));
    vt.last_printed = None;
}
