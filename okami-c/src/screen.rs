//! The terminal emulator alone: bytes in, views out.

use std::sync::{Mutex, MutexGuard, PoisonError};

use okami_core::Cell;
use serde_json::{Value, json};

use crate::args::{Data, cells, need};
use crate::boundary::{answer, compute, give};
use crate::bytes::Bytes;
use crate::error::{Error, Fallible};
use crate::result::Json;

/// A terminal emulator with no process: bytes in, text and cells out.
pub struct Screen(pub(crate) Mutex<okami_core::Screen>);

fn locked(screen: Option<&Screen>) -> Fallible<MutexGuard<'_, okami_core::Screen>> {
    Ok(need(screen, "screen")?.0.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Each cell has only the attributes that are set.
fn described(cells: Option<Vec<Cell>>, what: &str, number: u64) -> Fallible<Value> {
    let missing = || Error::new("not_found", format!("the screen has no {what} {number}"));
    let mut cells = json!(cells.ok_or_else(missing)?);
    for cell in cells.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        cell.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
    }
    Ok(cells)
}

/// A blank screen that keeps `history` lines, which may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_new(
    cols: u32,
    rows: u32,
    history: usize,
    out: Option<&mut *mut Screen>,
) -> Option<Box<Error>> {
    give(out, || {
        Ok(Screen(okami_core::Screen::with_history(cells(cols), cells(rows), history)?.into()))
    })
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
    compute(|| {
        // SAFETY: the caller's promise.
        locked(screen)?.feed(unsafe { data.slice(len) }?);
        Ok(())
    })
}

/// Changes the size, and wraps the lines again.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_resize(
    screen: Option<&Screen>,
    cols: u32,
    rows: u32,
) -> Option<Box<Error>> {
    compute(|| Ok(locked(screen)?.resize(cells(cols), cells(rows))?))
}

/// What shows now: one line a row, with trailing blanks trimmed.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_text(
    screen: Option<&Screen>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(locked(screen)?.text())))
}

/// The last `lines` lines of history and the screen, as they were printed.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_tail(
    screen: Option<&Screen>,
    lines: usize,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(locked(screen)?.tail(lines))))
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
    answer(out, || Ok(locked(screen)?.buffer(offset, limit)))
}

/// Its `cols`, `rows` and `title`; its `cursor`, with `row`, `col`, `visible` and `style`; and its
/// `modes`: `alternate_screen`, `application_cursor`, `application_keypad`, `bracketed_paste`,
/// `focus_reports`, `reverse_video`, `mouse_tracking`, `mouse_encoding` and `modify_other_keys`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_info(
    screen: Option<&Screen>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let screen = locked(screen)?;
        Ok(json!({
            "cols": screen.cols(),
            "rows": screen.rows(),
            "title": screen.title(),
            "cursor": screen.cursor(),
            "modes": screen.modes(),
        }))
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
    answer(out, || described(locked(screen)?.row_cells(cells(row)), "row", row.into()))
}

/// The same for a line, as `okami_screen_buffer` numbers it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_line_cells(
    screen: Option<&Screen>,
    line: u64,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || described(locked(screen)?.line_cells(line), "line", line))
}

/// Takes the answers to the program's queries, for the host to write to its input.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_take_replies(
    screen: Option<&Screen>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(locked(screen)?.take_replies())))
}

/// Bytes that bring a terminal of the same size to this state, less the history.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_dump(
    screen: Option<&Screen>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(locked(screen)?.dump())))
}

/// Frees a screen.
#[unsafe(no_mangle)]
pub extern "C" fn okami_screen_free(screen: Option<Box<Screen>>) {
    drop(screen);
}
