//! The operations of a screen.

use parking_lot::Mutex;

use super::handle::{Bytes, Cells, New, Object, Optional};
use super::image::Screenshot;
use super::operation::operations;
use crate::pending::blocking;
use crate::transcript::Picture;
use crate::{BufferPage, Cursor, Link, Modes, Result, Screen};

impl Object for Mutex<Screen> {
    const KIND: &str = "screen";
}

pub(super) fn new_screen(picture: Picture) -> Result<New<Mutex<Screen>>> {
    picture.into_screen().map(|screen| New(Mutex::new(screen)))
}

operations! {
    OPERATIONS on screen: Mutex<Screen>;

    /// Take a program's output. It may end anywhere, even within a character.
    Computes fn feed() bytes(data) -> () {
        screen.lock().feed(data);
        Ok(())
    }

    /// Get the number of the frame that the program has begun with mode 2026 and not ended, if any.
    ///
    /// Its output is held back. End it if it stays open for a second, or the output ends.
    Computes fn frame() -> Option<u64> { Ok(screen.lock().frame()) }

    /// Show what is held back of an open frame.
    Computes fn end_frame() -> () {
        screen.lock().end_frame();
        Ok(())
    }

    /// Change the size. Lines wrap again at the new width.
    Computes fn resize(cols: u16, rows: u16) -> () { screen.lock().resize(cols, rows) }

    /// Its width.
    Computes fn cols() -> u16 { Ok(screen.lock().cols()) }

    /// Its height.
    Computes fn rows() -> u16 { Ok(screen.lock().rows()) }

    /// The window title that the program set.
    Computes fn title() -> String { Ok(screen.lock().title().to_owned()) }

    /// Where the cursor is and how it looks.
    Computes fn cursor() -> Cursor { Ok(screen.lock().cursor()) }

    /// The modes that the program set.
    Computes fn modes() -> Modes { Ok(screen.lock().modes()) }

    /// Get what shows now: one line a row, with trailing blanks trimmed.
    Computes fn text() -> String { Ok(screen.lock().text()) }

    /// Get the last lines of the history and the primary screen, as they were printed.
    Computes fn tail(lines: usize = 50) -> String { Ok(screen.lock().tail(lines)) }

    /// Get up to limit of those lines, from the one numbered offset.
    Computes fn buffer(offset: u64 = 0, limit: Option<usize>) -> BufferPage {
        Ok(screen.lock().buffer(offset, limit.unwrap_or(usize::MAX)))
    }

    /// Get the cells of a row that shows now, counted from 0 at the top, if there is such a row.
    Computes fn row_cells(row: u16) -> Optional<Cells> {
        Ok(Optional(screen.lock().row_cells(row).map(Cells)))
    }

    /// Take the rows that look different than at the last call; all of them at first.
    Computes fn take_changed_rows() -> Vec<u16> { Ok(screen.lock().take_changed_rows()) }

    /// Get an image of what shows now.
    Reads fn screenshot() with(screenshot: Screenshot) -> Bytes {
        blocking(move || screenshot.of_screen(&screen.lock()))
    }

    /// Get the cells of a line as the buffer numbers it, if there is such a line.
    Computes fn line_cells(line: u64) -> Optional<Cells> {
        Ok(Optional(screen.lock().line_cells(line).map(Cells)))
    }

    /// Get the hyperlinks among the cells of a row, if there is such a row.
    Computes fn row_links(row: u16) -> Option<Vec<Link>> { Ok(screen.lock().row_links(row)) }

    /// Get the hyperlinks among the cells of a line, if there is such a line.
    Computes fn line_links(line: u64) -> Option<Vec<Link>> { Ok(screen.lock().line_links(line)) }

    /// Take the answers to the program's queries, for the host to write to its input.
    Computes fn take_replies() -> Bytes { Ok(Bytes(screen.lock().take_replies())) }

    /// Get bytes that bring a terminal of the same size to this state, less the history.
    Computes fn dump() -> Bytes { Ok(Bytes(screen.lock().dump())) }
}
