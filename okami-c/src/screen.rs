//! The terminal emulator alone: bytes in, views out.

use okami_core::operations::Handle;
use serde_json::Value;

use crate::args::{Data, Text};
use crate::boundary::answer;
use crate::bytes::Bytes;
use crate::call::{call, fields, library, object};
use crate::error::{Error, Fallible};
use crate::result::Json;

/// A terminal emulator with no process: bytes in, text and cells out.
pub struct Screen(Handle);

object!(Screen, "screen");

/// `what` is "row" or "line", and `parts` is "cells" or "links".
fn parts_of(
    screen: Option<&Screen>,
    what: &str,
    number: u64,
    parts: &str,
) -> Fallible<Option<Value>> {
    let found = call(screen, &format!("{what}_{parts}")).value(what, number).get_optional()?;
    let missing = || Error::new("not_found", format!("the screen has no {what} {number}"));
    found.ok_or_else(missing).map(Some)
}

/// A blank screen that keeps `history` lines, which may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_new(
    cols: u32,
    rows: u32,
    history: usize,
    out: Option<&mut *mut Screen>,
) -> Option<Box<Error>> {
    library("screen").size(cols, rows).value("history", history).give(out)
}

/// Takes a program's output. A chunk may end anywhere, even within a character.
///
/// # Safety
///
/// `data` has `len` bytes, which need not be UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_screen_feed(
    screen: Option<&Screen>,
    data: Data,
    len: usize,
) -> Option<Box<Error>> {
    // SAFETY: the caller's promise.
    call(screen, "feed").bytes(unsafe { data.slice(len) }).run()
}

/// Shows what is held back of a frame that the program has begun with mode 2026. Call it when the
/// `frame` of `okami_screen_info` has been the same number for a second, and when the output ends.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_end_frame(screen: Option<&Screen>) -> Option<Box<Error>> {
    call(screen, "end_frame").run()
}

/// Changes the size, and wraps the lines again.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_resize(
    screen: Option<&Screen>,
    cols: u32,
    rows: u32,
) -> Option<Box<Error>> {
    call(screen, "resize").size(cols, rows).run()
}

/// What shows now: one line a row, with trailing blanks trimmed.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_text(
    screen: Option<&Screen>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(screen, "text").give(out)
}

/// The last `lines` lines of history and the screen, as they were printed.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_tail(
    screen: Option<&Screen>,
    lines: usize,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(screen, "tail").value("lines", lines).give(out)
}

/// Up to `limit` of those lines, from number `offset`: `text`, `offset`, `next_offset`,
/// `total_lines` and `dropped_lines`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_buffer(
    screen: Option<&Screen>,
    offset: u64,
    limit: usize,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(screen, "buffer").value("offset", offset).value("limit", limit).answer(out)
}

/// Its `cols`, `rows` and `title`; the number of its open `frame`, or null; its `cursor`, with `row`,
/// `col`, `visible` and `style`; and its `modes`:
/// `alternate_screen`, `application_cursor`, `application_keypad`, `bracketed_paste`,
/// `focus_reports`, `reverse_video`, `mouse_tracking`, `mouse_encoding` and `modify_other_keys`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_info(
    screen: Option<&Screen>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        fields(screen, Value::Null, &["cols", "rows", "title", "frame", "cursor", "modes"])
    })
}

/// An array of the cells of a row, from 0 at the top. Each has `text` and `width`, and only where
/// set: `foreground` and `background` (an index, or an array of red, green and blue), `underline`,
/// `bold`, `dim`, `italic`, `blink`, `inverse`, `hidden`, `strikethrough` and `overline`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_row_cells(
    screen: Option<&Screen>,
    row: u32,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || parts_of(screen, "row", row.into(), "cells"))
}

/// The same for a line, as `okami_screen_buffer` numbers it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_line_cells(
    screen: Option<&Screen>,
    line: u64,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || parts_of(screen, "line", line, "cells"))
}

/// An array of the hyperlinks among the cells of a row. Each has its `url`, and the index of its
/// first cell and of that after its last, as `start` and `end`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_row_links(
    screen: Option<&Screen>,
    row: u32,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || parts_of(screen, "row", row.into(), "links"))
}

/// The same for a line.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_line_links(
    screen: Option<&Screen>,
    line: u64,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || parts_of(screen, "line", line, "links"))
}

/// An array of the rows that look different than at the last call; all of them at first.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_take_changed_rows(
    screen: Option<&Screen>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(screen, "take_changed_rows").answer(out)
}

/// An image of what shows now. `format` is "png" or "svg", and NULL is "png".
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_screenshot(
    screen: Option<&Screen>,
    format: Text,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(screen, "screenshot").optional("format", &format).give(out)
}

/// Takes the answers to the program's queries, for the host to write to its input.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_take_replies(
    screen: Option<&Screen>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(screen, "take_replies").give(out)
}

/// Bytes that bring a terminal of the same size to this state, less the history.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_dump(
    screen: Option<&Screen>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(screen, "dump").give(out)
}

/// Frees a screen.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_free(screen: Option<Box<Screen>>) {
    drop(screen);
}
