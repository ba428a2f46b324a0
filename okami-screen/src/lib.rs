//! An xterm-compatible screen: bytes in, views out. It has no threads, no clock and no I/O.
//!
//! Imports point one way: `parser`, `view`, `changes` and `dump` use `emulator`, which uses `storage`, and
//! all of them use the values in `cell`, `link`, `style`, `modes`, `width` and `scan`.

mod cell;
mod changes;
mod dump;
mod emulator;
mod link;
mod modes;
mod palette;
mod parser;
mod scan;
mod storage;
mod style;
#[cfg(test)]
mod tests;
mod view;
mod width;

use std::fmt;

pub use cell::Cell;
use changes::Seen;
use emulator::Emulator;
pub use link::Link;
pub use modes::{Cursor, CursorStyle, Modes, MouseEncoding, MouseTracking};
pub use okami_error::{Error, ErrorCode, Result};
pub use palette::palette;
use parser::Parser;
use storage::Scrollback;
pub use style::{Color, Style, Underline};
pub use view::BufferPage;
#[doc(hidden)]
pub use view::Shown;

const MAX_SIZE: u16 = 1000;
const DEFAULT_HISTORY: usize = 10_000;

/// What a terminal would show for the bytes that a program wrote.
///
/// No input makes it panic, hang or grow without bound, and how the input is cut into chunks
/// makes no difference.
///
/// ```
/// use okami_screen::{Color, Screen};
///
/// let mut screen = Screen::new(10, 3)?;
/// screen.feed(b"10%\r\x1b[K\x1b[32mok\x1b[m\r\na line that wraps");
///
/// assert_eq!(screen.text(), "ok\na line tha\nt wraps");
/// assert_eq!(screen.tail(1), "a line that wraps");
/// assert_eq!(screen.row_cells(0).unwrap()[0].style().foreground(), Color::Indexed(2));
/// # Ok::<(), okami_screen::Error>(())
/// ```
pub struct Screen {
    parser: Parser,
    emulator: Emulator,
    seen: Seen,
}

impl Screen {
    /// A blank screen with 10,000 lines of history.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a size of 0, and `limit_exceeded` for one above 1,000.
    pub fn new(cols: u16, rows: u16) -> Result<Screen> {
        Screen::with_history(cols, rows, DEFAULT_HISTORY)
    }

    /// A blank screen with `lines` lines of history, which may be 0. A line that wrapped counts
    /// once for each row that it took.
    ///
    /// # Errors
    ///
    /// As for [`Screen::new`].
    pub fn with_history(cols: u16, rows: u16, lines: usize) -> Result<Screen> {
        check_size(cols, rows)?;
        let emulator = Emulator::new(cols.into(), rows.into(), Scrollback::new(lines));
        Ok(Screen { parser: Parser::default(), emulator, seen: Seen::default() })
    }

    /// Takes a program's output. A chunk may end anywhere, even within a character.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.emulator, bytes);
    }

    /// The number of the frame that the program has begun with mode 2026 and not yet ended.
    ///
    /// A frame's output is held back until its end, so no view has half of it. The screen has no
    /// clock: call [`Screen::end_frame`] if one frame stays open for a second, or output ends.
    pub fn frame(&self) -> Option<u64> {
        self.parser.open_frame(&self.emulator)
    }

    /// Shows what is held back of an open frame, as if the program had ended it.
    pub fn end_frame(&mut self) {
        self.parser.end_frame(&mut self.emulator, &[]);
    }

    /// Changes the size. The lines of the primary screen wrap again at the new width, and rows
    /// that no longer fit go to history. Growing never brings rows back.
    ///
    /// # Errors
    ///
    /// As for [`Screen::new`]. The screen is then unchanged.
    pub fn resize(&mut self, cols: u16, rows: u16) -> Result<()> {
        check_size(cols, rows)?;
        self.end_frame();
        emulator::resize(&mut self.emulator, cols.into(), rows.into());
        Ok(())
    }

    /// The width.
    pub fn cols(&self) -> u16 {
        self.emulator.cols as u16
    }

    /// The height.
    pub fn rows(&self) -> u16 {
        self.emulator.rows as u16
    }

    /// What shows now: one line a row, joined by `\n`, with trailing blanks trimmed.
    pub fn text(&self) -> String {
        view::screen_text(&self.emulator)
    }

    /// The last `lines` lines of [`Screen::buffer`].
    pub fn tail(&self, lines: usize) -> String {
        self.buffer(view::total_lines(&self.emulator).saturating_sub(lines as u64), lines).text
    }

    /// Up to `limit` lines of history and the primary screen, from the line numbered `offset`.
    ///
    /// The lines are as they were printed: wrapped rows are joined and tabs are tabs. Empty lines
    /// at the end are left out. Numbers count from 0, and neither dropping old lines, clearing,
    /// resizing nor a reset changes them.
    pub fn buffer(&self, offset: u64, limit: usize) -> BufferPage {
        view::page(&self.emulator, offset, limit)
    }

    /// The cells of a row that shows now, from 0 at the top, or `None` below the last.
    ///
    /// They cover the whole width. A wide character is one cell of width 2.
    pub fn row_cells(&self, row: u16) -> Option<Vec<Cell>> {
        view::row_cells(&self.emulator, row).map(link::without_links)
    }

    /// The hyperlinks among [`Screen::row_cells`].
    pub fn row_links(&self, row: u16) -> Option<Vec<Link>> {
        view::row_cells(&self.emulator, row).map(link::links)
    }

    /// The rows that look different than at the last call, in order, for a host that draws. They are
    /// all the rows at first, and after a change of size or of reverse video. The cursor does not count.
    pub fn take_changed_rows(&mut self) -> Vec<u16> {
        self.seen.update(&self.emulator)
    }

    /// The cells of a line as [`Screen::buffer`] numbers it, for the host to wrap at its own
    /// width, or `None` if the line is dropped or below the screen.
    pub fn line_cells(&self, line: u64) -> Option<Vec<Cell>> {
        view::line_cells(&self.emulator, line).map(link::without_links)
    }

    /// The hyperlinks among [`Screen::line_cells`].
    pub fn line_links(&self, line: u64) -> Option<Vec<Link>> {
        view::line_cells(&self.emulator, line).map(link::links)
    }

    /// Where the cursor is and how it looks.
    pub fn cursor(&self) -> Cursor {
        Cursor {
            row: self.emulator.cursor.y as u16,
            col: self.emulator.column() as u16,
            visible: self.emulator.modes.cursor_visible,
            style: self.emulator.modes.cursor_style,
        }
    }

    /// The window title that the program set, with no control characters. Empty at first.
    pub fn title(&self) -> &str {
        &self.emulator.title
    }

    /// The modes that the program set.
    pub fn modes(&self) -> Modes {
        self.emulator.modes
    }

    /// Takes the answers to the program's queries, for the host to write to its input.
    ///
    /// Up to 16 KiB wait to be taken. Answers past that are dropped whole.
    pub fn take_replies(&mut self) -> Vec<u8> {
        self.emulator.replies.take()
    }

    /// Bytes that bring a terminal of the same size to this state, whatever state it was in.
    ///
    /// They cover both screens, the cursor, the pen, the scroll region, tab stops, character sets,
    /// modes and the title, but not history. They end with the start of any sequence or frame that
    /// is half received, so the program's further output can follow them directly.
    ///
    /// They leave mode 2027 as it is unless the program uses it, since some terminals have it on by
    /// default. They carry a pending wrap only in the last column.
    pub fn dump(&self) -> Vec<u8> {
        [dump::dump(&self.emulator).into_bytes(), self.parser.unfinished(&self.emulator)].concat()
    }
}

/// What `okami-core` needs to keep a log of a terminal. These are no part of the stable API.
#[doc(hidden)]
impl Screen {
    /// Bytes that undo what a program has left set, so that the next output shows as it would on a
    /// new screen and below all that is there. Modes of input go back to `before`. A frame that
    /// is open must be ended first.
    pub fn restoration(&self, before: Modes) -> Vec<u8> {
        let is_midway = !self.parser.unfinished(&self.emulator).is_empty();
        let cancel = if is_midway { "\x18" } else { "" };
        [cancel, &dump::restore(&self.emulator, before)].concat().into_bytes()
    }

    /// From now on, also keeps each row that leaves the top of the primary screen as plain text,
    /// followed by `\n` unless it wrapped. The spool grows until it is drained. A newline then
    /// ends any escape sequence.
    pub fn start_spool(&mut self) {
        self.emulator.scrollback.start_spool();
    }

    /// Spools what is on an alternate screen that its program never left, and leaves it.
    pub fn abandon_alternate(&mut self) {
        self.end_frame();
        emulator::abandon_alternate(&mut self.emulator);
    }

    /// Hands over the spool, which may be empty, and empties it.
    pub fn drain_spool(&mut self, take: impl FnOnce(&str)) {
        self.emulator.scrollback.drain_spool(take);
    }

    /// Appends the part of the transcript that the spool has not had yet: the primary screen
    /// through the cursor's line or the last with text, with no `\n` at the end. Returns the byte
    /// offset of the primary screen's cursor in what it appended.
    pub fn live_text(&self, out: &mut String) -> usize {
        let (text, cursor) = view::live_text(&self.emulator);
        out.push_str(&text);
        cursor
    }

    /// What shows, after up to `cells_above` cells that have scrolled off the alternate screen.
    pub fn shown(&self, cells_above: usize) -> Shown {
        view::shown(&self.emulator, cells_above)
    }
}

/// Leaves out the text, which may be long and may hold secrets.
impl fmt::Debug for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Screen")
            .field("cols", &self.cols())
            .field("rows", &self.rows())
            .field("cursor", &self.cursor())
            .finish_non_exhaustive()
    }
}

fn check_size(cols: u16, rows: u16) -> Result<()> {
    let message = || format!("a screen cannot be {cols} by {rows}; use sizes from 1 to {MAX_SIZE}");
    if cols == 0 || rows == 0 {
        Err(Error::invalid(message()))
    } else if cols > MAX_SIZE || rows > MAX_SIZE {
        Err(Error::limit(message()))
    } else {
        Ok(())
    }
}
