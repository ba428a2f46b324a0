//! The terminal's state, and what each control function does to it.

mod charset;
mod cursor;
mod dispatch;
mod erase;
mod osc;
mod params;
mod print;
mod reply;
mod resize;
mod scroll;
mod sgr;
mod stranded;
mod switch;
mod tabs;

use std::ops::Range;

pub(super) use charset::Charsets;
pub(super) use cursor::SavedCursor;
pub(super) use params::Params;
use reply::Replies;
use stranded::Scrolled;
use tabs::Tabs;

use super::modes::Modes;
use super::storage::{Grid, Position, Scrollback};
use super::style::Style;

/// The primary or the alternate screen.
#[derive(Debug)]
pub(super) struct Page {
    pub(super) grid: Grid,
    pub(super) saved: SavedCursor,
}

impl Page {
    fn new(rows: usize) -> Page {
        Page { grid: Grid::new([], rows), saved: SavedCursor::default() }
    }
}

#[derive(Debug)]
pub(super) struct Emulator {
    pub(super) cols: usize,
    pub(super) rows: usize,
    pub(super) shown: Page,
    pub(super) hidden: Page,
    pub(super) scrollback: Scrollback,
    pub(super) cursor: Position,
    /// Where the cursor was when the alternate screen came up.
    parked: Position,
    scrolled: Scrolled,
    pub(super) pen: Style,
    /// The rows that scroll.
    pub(super) region: Range<usize>,
    pub(super) modes: Modes,
    pub(super) charsets: Charsets,
    pub(super) tabs: Tabs,
    /// The character that REP repeats. Any control function forgets it.
    last_printed: Option<char>,
    /// Whether CUP or HVP put the cursor where it is, and not a move from where it was.
    addressed: bool,
    pub(super) title: String,
    title_stack: Vec<String>,
    pub(super) replies: Replies,
}

impl Emulator {
    pub(super) fn new(cols: usize, rows: usize, scrollback: Scrollback) -> Emulator {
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
            region: 0..rows,
            modes: Modes::default(),
            charsets: Charsets::default(),
            tabs: Tabs::new(cols),
            last_printed: None,
            addressed: false,
            title: String::new(),
            title_stack: Vec::new(),
            replies: Replies::default(),
        }
    }

    /// The primary screen and its cursor, whether it shows or not.
    pub(super) fn primary(&self) -> (&Grid, Position) {
        match self.modes.alternate_screen {
            true => (&self.hidden.grid, self.parked),
            false => (&self.shown.grid, self.cursor),
        }
    }

    /// The column that the cursor shows in.
    #[inline]
    pub(super) fn column(&self) -> usize {
        self.cursor.x.min(self.cols - 1)
    }
}
