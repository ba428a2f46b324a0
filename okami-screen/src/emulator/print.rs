//! Puts text at the cursor: a character at a time, or a run at once where that does the same.

use unicode_segmentation::GraphemeCursor;
use unicode_width::UnicodeWidthStr;

use super::scroll;
use super::state::Emulator;
use crate::cell::Cell;
use crate::scan::{self, Extent};
use crate::style::Style;
use crate::width::char_width;

/// On a screen with fewer cells, REP still repeats this many times in full.
const MIN_REPEAT_LIMIT: usize = 1024;

/// Prints one character. The other ways to print must give what this gives.
pub(crate) fn print(vt: &mut Emulator, c: char) {
    vt.last_printed = None;
    let Some(width) = char_width(c) else { return };
    let c = if vt.charsets.translating() { vt.charsets.translate(c) } else { c };
    if vt.modes.graphemes && !c.is_ascii() && join_cluster(vt, c, width) {
        return;
    }
    if width > 0 {
        put(vt, &Cell::new(c, width, vt.pen));
        vt.last_printed = Some(c);
    } else if vt.cursor.x > 0 {
        let x = vt.column_after();
        vt.shown.grid[vt.cursor.y].combine(x, c);
    }
}

/// Adds `c` to the cell before the cursor, if the two are one grapheme cluster.
fn join_cluster(vt: &mut Emulator, c: char, width: usize) -> bool {
    let (end, y) = (vt.column_after(), vt.cursor.y);
    let Some((old, link)) = vt.shown.grid[y].cell_before(end) else { return false };
    let mut cell = old;
    cell.push(c);
    let mut boundaries = GraphemeCursor::new(old.text().len(), cell.text().len(), true);
    if width > 0 && boundaries.is_boundary(cell.text(), 0) != Ok(false) {
        return false;
    }
    if width > 0 || cell.text().width() > 1 {
        cell.widen();
    }
    if cell.is_too_long() {
        // Only a mark is dropped.
        return width == 0;
    }
    let (row, columns) = (&mut vt.shown.grid[y], old.columns().min(vt.cols));
    if cell.columns().min(vt.cols) == columns {
        row.write_cell(end - columns, &cell, columns, link.as_ref());
        return true;
    }
    // It has grown, and may no longer fit in the row.
    match vt.modes.insert {
        true => row.delete(end - 1..vt.cols, 1, Style::PLAIN),
        false => row.erase(end - 1..end, old.style().erased()),
    }
    vt.cursor.x = end - 1;
    put(vt, &cell);
    true
}

fn put(vt: &mut Emulator, cell: &Cell) {
    let width = cell.columns().min(vt.cols);
    if vt.cursor.x + width > vt.right_edge() {
        make_room(vt, width);
    }
    let (x, right) = (vt.cursor.x, vt.right_edge());
    let row = &mut vt.shown.grid[vt.cursor.y];
    if vt.modes.insert {
        row.insert(x..right, width, vt.pen.erased());
    }
    row.write_cell(x, cell, width, vt.link.as_ref());
    vt.cursor.x = if x + width < right { x + width } else { vt.wrap_pending_in(right - 1) };
}

/// Wraps, or without autowrap steps back, for a character that does not fit in the row.
#[inline(never)]
fn make_room(vt: &mut Emulator, width: usize) {
    if !vt.modes.autowrap {
        vt.cursor.x = vt.column().min(vt.right_edge() - width);
        return;
    }
    // Below the region, the last row has no next one to go on in.
    let y = vt.cursor.y;
    vt.shown.grid[y].wrapped = (y + 1 < vt.rows || y + 1 == vt.region.end) && vt.margins.start == 0;
    scroll::next_line(vt);
}

/// Whether text only has to be copied.
#[inline(always)]
fn prints_verbatim(vt: &Emulator) -> bool {
    !(vt.modes.insert | vt.modes.side_margins | vt.charsets.translating() | vt.link.is_some())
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
        if vt.cursor.x >= vt.cols {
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

/// Whether plain lines that come now would only scroll the whole screen into the scrollback, and
/// are worth looking for since the last was one.
#[inline(always)]
pub(crate) fn takes_lines(vt: &Emulator) -> bool {
    vt.pen == Style::PLAIN
        && !vt.modes.alternate_screen
        && (vt.cursor.x, vt.cursor.y + 1) == (0, vt.rows)
        && vt.region == (0..vt.rows)
        && vt.modes.autowrap
        && prints_verbatim(vt)
        && vt.shown.grid[vt.cursor.y].is_untouched()
        && vt.shown.grid[vt.cursor.y.saturating_sub(1)].is_plain()
}

/// Prints lines of ASCII whose CR LF are at `ends` in `text`, while the screen [`takes_lines`].
/// Those that the later ones would scroll away are never put on it. Returns the bytes used.
#[inline(never)]
pub(crate) fn print_lines(vt: &mut Emulator, text: &[u8], ends: &[u16]) -> usize {
    let (passing, staying) = ends.split_at(ends.len().saturating_sub(vt.rows - 1));
    let mut start = 0;
    if !passing.is_empty() {
        scroll::scroll_up(vt, 0..vt.rows, vt.rows - 1);
        vt.cursor.y = 0;
        start = vt.scrollback.push_lines(text, passing, vt.cols);
    }
    for end in staying.iter().map(|&end| usize::from(end)) {
        loop {
            let len = (end - start).min(vt.cols);
            vt.shown.grid[vt.cursor.y].set_plain(&text[start..], len, start + len < end);
            scroll::index(vt);
            start += len;
            if start == end {
                break;
            }
        }
        start = end + 2;
    }
    start
}

/// Prints from the valid UTF-8 `text`, which starts with no control character of ASCII, and returns
/// the bytes used: at least one character.
#[inline(never)]
pub(crate) fn print_utf8(vt: &mut Emulator, text: &[u8]) -> usize {
    let (x, y) = (vt.cursor.x, vt.cursor.y);
    if x < vt.cols && prints_verbatim(vt) && !vt.modes.graphemes {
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
    let cell = Cell::new(c, char_width(c).unwrap_or(1), vt.pen);
    let limit = (vt.cols + vt.margins.len() * vt.rows).max(MIN_REPEAT_LIMIT);
    if count > limit {
        count = limit + (count - limit) % (vt.margins.len() / cell.columns()).max(1);
    }
    (0..count).for_each(|_| put(vt, &cell));
}
