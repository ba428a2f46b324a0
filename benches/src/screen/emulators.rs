//! Okami's screen and its peers, each driven the way its own documentation shows.

use alacritty_terminal as alacritty;
use alacritty_terminal::grid::Dimensions;
use rio_vt::crosswords::pos::Column;
use rio_vt::crosswords::{Crosswords, CrosswordsSize};

use super::{COLS, ROWS};

pub(super) trait Emulator {
    fn feed(&mut self, text: &str);

    /// The characters on the screen, to check that all did the same work.
    fn visible(&self) -> String;
}

#[derive(Clone, Copy)]
pub(super) struct Contender {
    pub(super) name: &'static str,
    /// Makes one with this many rows of history.
    pub(super) new: fn(usize) -> Box<dyn Emulator>,
}

/// Okami first.
pub(super) const CONTENDERS: [Contender; 4] = [
    Contender { name: "Okami", new: new_okami },
    Contender { name: "rio-vt", new: new_rio },
    Contender { name: "avt", new: |history| Box::new(new_avt(Some(history))) },
    Contender { name: "alacritty", new: new_alacritty },
];

/// The number of rows that `text` scrolls into history.
pub(super) fn rows_scrolled(text: &str) -> usize {
    let mut terminal = new_avt(None);
    terminal.feed(text);
    terminal.screen().all_rows().count() - ROWS
}

fn new_okami(history: usize) -> Box<dyn Emulator> {
    let screen = okami_core::Screen::with_history(COLS as u16, ROWS as u16, history);
    Box::new(screen.expect("the size is valid"))
}

impl Emulator for okami_core::Screen {
    fn feed(&mut self, text: &str) {
        okami_core::Screen::feed(self, text.as_bytes());
    }

    fn visible(&self) -> String {
        self.text()
    }
}

struct Rio {
    parser: rio_vt::performer::handler::Processor,
    terminal: Crosswords<rio_vt::event::VoidListener>,
}

fn new_rio(history: usize) -> Box<dyn Emulator> {
    let (size, shape) = (CrosswordsSize::new(COLS, ROWS), rio_vt::ansi::CursorShape::Block);
    let terminal = Crosswords::new(size, shape, rio_vt::event::VoidListener, 0.into(), 0, history);
    Box::new(Rio { parser: Default::default(), terminal })
}

impl Emulator for Rio {
    fn feed(&mut self, text: &str) {
        self.parser.advance(&mut self.terminal, text.as_bytes());
    }

    fn visible(&self) -> String {
        let rows = self.terminal.visible_rows();
        rows.iter().flat_map(|row| (0..COLS).map(|x| row[Column(x)].c())).collect()
    }
}

fn new_avt(history: Option<usize>) -> avt::Terminal {
    avt::Terminal::with_scrollback(COLS, ROWS, history).expect("the size is valid")
}

impl Emulator for avt::Terminal {
    fn feed(&mut self, text: &str) {
        avt::Terminal::feed(self, text);
    }

    fn visible(&self) -> String {
        self.screen().visible_rows().map(|row| row.text()).collect()
    }
}

struct Alacritty {
    parser: alacritty::vte::ansi::Processor,
    terminal: alacritty::Term<alacritty::event::VoidListener>,
}

struct Size;

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        ROWS
    }

    fn screen_lines(&self) -> usize {
        ROWS
    }

    fn columns(&self) -> usize {
        COLS
    }
}

fn new_alacritty(history: usize) -> Box<dyn Emulator> {
    let config = alacritty::term::Config { scrolling_history: history, ..Default::default() };
    let terminal = alacritty::Term::new(config, &Size, alacritty::event::VoidListener);
    Box::new(Alacritty { parser: Default::default(), terminal })
}

impl Emulator for Alacritty {
    fn feed(&mut self, text: &str) {
        self.parser.advance(&mut self.terminal, text.as_bytes());
    }

    fn visible(&self) -> String {
        self.terminal.grid().display_iter().map(|cell| cell.c).collect()
    }
}
