//! The operations of a screen.

use parking_lot::Mutex;

use super::handle::{Bytes, Cells, Object, Optional};
use super::operation::operations;
use crate::{BufferPage, Cursor, Modes, Screen};

impl Object for Mutex<Screen> {
    const KIND: &str = "screen";
}

operations! {
    OPERATIONS on screen: Mutex<Screen>;

    /// Take a program's output. It may end anywhere, even within a character.
    Computes fn feed() bytes(data) -> () {
        screen.lock().feed(data);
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

    /// Get the cells of a line as the buffer numbers it, if there is such a line.
    Computes fn line_cells(line: u64) -> Optional<Cells> {
        Ok(Optional(screen.lock().line_cells(line).map(Cells)))
    }

    /// Take the answers to the program's queries, for the host to write to its input.
    Computes fn take_replies() -> Bytes { Ok(Bytes(screen.lock().take_replies())) }

    /// Get bytes that bring a terminal of the same size to this state, less the history.
    Computes fn dump() -> Bytes { Ok(Bytes(screen.lock().dump())) }
}
