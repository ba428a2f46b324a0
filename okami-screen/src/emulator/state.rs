//! All that the emulator remembers.

use std::fmt;
use std::ops::Range;

use super::charset::Charsets;
use super::tabs::Tabs;
use crate::link::Url;
use crate::modes::Modes;
use crate::storage::{Grid, Position, Row, Scrollback};
use crate::style::Style;

/// The primary or the alternate screen.
#[derive(Debug)]
pub(crate) struct Page {
    pub(crate) grid: Grid,
    pub(crate) saved: SavedCursor,
}

impl Page {
    fn new(rows: usize) -> Page {
        Page { grid: Grid::new([], rows), saved: SavedCursor::default() }
    }
}

#[derive(Debug)]
pub(crate) struct Emulator {
    pub(crate) cols: usize,
    pub(crate) rows: usize,
    pub(crate) shown: Page,
    pub(crate) hidden: Page,
    pub(crate) scrollback: Scrollback,
    pub(crate) cursor: Position,
    /// Where the cursor was when the alternate screen came up.
    pub(super) parked: Position,
    pub(super) scrolled: Scrolled,
    pub(crate) pen: Style,
    /// What the text that is printed links to.
    pub(crate) link: Option<Url>,
    /// The rows that scroll.
    pub(crate) region: Range<usize>,
    /// The columns that scroll, and that text wraps within.
    pub(crate) margins: Range<usize>,
    pub(crate) modes: Modes,
    pub(crate) charsets: Charsets,
    pub(crate) tabs: Tabs,
    /// The character that REP repeats. Any control function forgets it.
    pub(super) last_printed: Option<char>,
    /// Whether CUP or HVP put the cursor where it is, and not a move from where it was.
    pub(super) addressed: bool,
    /// Whether a frame of synchronised output has begun. The parser holds it back, and ends it.
    pub(crate) in_frame: bool,
    pub(crate) title: String,
    pub(super) title_stack: Vec<String>,
    pub(crate) replies: Replies,
}

impl Emulator {
    pub(crate) fn new(cols: usize, rows: usize, scrollback: Scrollback) -> Emulator {
        Emulator {
            cols,
            rows,
            shown: Page::new(rows),
            hidden: Page::new(rows),
            scrollback,
            cursor: Position::default(),
            parked: Position::default(),
            scrolled: Scrolled::default(),
            pen: Style::PLAIN,
            link: None,
            region: 0..rows,
            margins: 0..cols,
            modes: Modes::default(),
            charsets: Charsets::default(),
            tabs: Tabs::new(cols),
            last_printed: None,
            addressed: false,
            in_frame: false,
            title: String::new(),
            title_stack: Vec::new(),
            replies: Replies::default(),
        }
    }

    /// The primary screen and its cursor, whether it shows or not.
    pub(crate) fn primary(&self) -> (&Grid, Position) {
        match self.modes.alternate_screen {
            true => (&self.hidden.grid, self.parked),
            false => (&self.shown.grid, self.place()),
        }
    }

    /// The column that the cursor shows in.
    #[inline(always)]
    pub(crate) fn column(&self) -> usize {
        self.cursor.x.min(self.wrap_pending_in(self.cursor.x))
    }

    /// The cursor's column, or with a wrap pending the one after it.
    pub(crate) fn column_after(&self) -> usize {
        self.column() + usize::from(self.cursor.x >= self.cols)
    }

    /// The cursor's `x` when it is in `column` with a wrap pending. It is its own inverse.
    #[inline(always)]
    pub(super) fn wrap_pending_in(&self, column: usize) -> usize {
        2 * self.cols - 1 - column
    }

    /// The cursor, with a wrap pending only if that is in the last column.
    pub(super) fn place(&self) -> Position {
        let x = if self.cursor.x > self.cols { self.column() } else { self.cursor.x };
        Position { x, ..self.cursor }
    }

    /// The first column that the cursor can move to from where it is.
    #[inline(always)]
    pub(super) fn left_edge(&self) -> usize {
        if self.margins.start == 0 || self.column() < self.margins.start {
            0
        } else {
            self.margins.start
        }
    }

    /// The column after the last that the cursor can move to from where it is.
    pub(super) fn right_edge(&self) -> usize {
        if self.column() < self.margins.end { self.margins.end } else { self.cols }
    }

    /// Whether the margins leave out any column.
    pub(super) fn is_narrowed(&self) -> bool {
        self.margins.len() < self.cols
    }

    /// Whether what shows goes to a log. It then has no side margins, which would cut up lines and
    /// the secrets in them, and scroll text away unlogged.
    pub(super) fn is_logged(&self) -> bool {
        self.scrollback.spools() && !self.modes.alternate_screen
    }

    /// Makes the whole screen scroll.
    pub(super) fn clear_margins(&mut self) {
        (self.region, self.margins) = (0..self.rows, 0..self.cols);
    }

    /// The cursor with all that DECSC would keep of it.
    pub(crate) fn cursor_state(&self) -> SavedCursor {
        SavedCursor {
            position: self.place(),
            pen: self.pen,
            charsets: self.charsets,
            origin: self.modes.origin,
        }
    }

    /// Makes row `y` the start of a line, since what the row above wrapped into is gone.
    pub(super) fn break_line_above(&mut self, y: usize) {
        if y > 0 {
            self.shown.grid[y - 1].wrapped = false;
        } else if !self.modes.alternate_screen {
            self.scrollback.end_line();
        }
    }

    /// The rows that have scrolled off the alternate screen, while those do not go to the spool.
    pub(crate) fn held_back(&self) -> Option<&[Row]> {
        match &self.scrolled {
            Scrolled::Held(rows) if self.modes.alternate_screen => Some(rows),
            _ => None,
        }
    }
}

/// What DECSC keeps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SavedCursor {
    pub(crate) position: Position,
    pub(crate) pen: Style,
    pub(crate) charsets: Charsets,
    pub(crate) origin: bool,
}

/// What becomes of the rows that scroll off the alternate screen.
#[derive(Debug)]
pub(super) enum Scrolled {
    Held(Vec<Row>),
    Logged,
}

impl Default for Scrolled {
    fn default() -> Scrolled {
        Scrolled::Held(Vec::new())
    }
}

/// Room for every colour of the palette, twice over.
const MAX_PENDING: usize = 16 << 10;

/// Answers that the host has not yet taken.
#[derive(Debug, Default)]
pub(crate) struct Replies(Vec<u8>);

impl Replies {
    /// Adds a reply whole, or drops it whole if too much is waiting.
    pub(super) fn push(&mut self, reply: impl fmt::Display) {
        let reply = reply.to_string();
        if self.0.len() + reply.len() <= MAX_PENDING {
            self.0.extend_from_slice(reply.as_bytes());
        }
    }

    pub(crate) fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}
