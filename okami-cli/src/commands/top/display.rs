//! Holding the terminal's alternate screen, and giving it back whatever happens.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use crate::console::{self, Console};
use crate::output;

/// The alternate screen, no cursor, no wrapping, and pastes in brackets.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE: &[u8] = b"\x1b[?2026l\x1b[m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

/// Whether the screen is ours. A panic on any thread has to know.
static IS_HELD: AtomicBool = AtomicBool::new(false);

/// It keeps the frames itself: ratatui's `Terminal` would read the keyboard for the cursor's place,
/// and write to an idle screen.
pub(super) struct Display {
    console: Arc<Console>,
    /// What the terminal shows, if that is known.
    shown: Option<Buffer>,
    has_colour: bool,
}

impl Display {
    pub(super) fn open(console: &Arc<Console>) -> io::Result<Display> {
        let (report, for_panic) = (std::panic::take_hook(), Arc::clone(console));
        std::panic::set_hook(Box::new(move |panic| {
            leave(&for_panic);
            report(panic);
            // Without a worker, the rest would go on showing old news.
            std::process::exit(101);
        }));
        let mut display = Display {
            console: Arc::clone(console),
            shown: None,
            has_colour: output::takes_colour(),
        };
        display.enter()?;
        Ok(display)
    }

    /// Takes the terminal, or takes it again. The next frame is drawn whole.
    pub(super) fn enter(&mut self) -> io::Result<()> {
        self.shown = None;
        self.console.make_raw()?;
        if IS_HELD.swap(true, Ordering::Relaxed) { Ok(()) } else { console::draw(ENTER) }
    }

    /// Lets `other` have the terminal, as it was found.
    pub(super) fn hand_over(&mut self, other: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        leave(&self.console);
        self.lend(other)
    }

    /// Lets `other` have the screen, and the keys still raw.
    pub(super) fn lend(&mut self, other: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        leave_screen();
        other()?;
        self.enter()
    }

    /// Writes the cells that differ from the last frame, and nothing if none does.
    pub(super) fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        let (cols, rows) = console::size();
        let mut frame = Buffer::empty(Rect::new(0, 0, cols, rows));
        paint(&mut frame);
        if !self.has_colour {
            frame.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
        if self.shown.as_ref() == Some(&frame) {
            return Ok(());
        }
        // Between these marks, a terminal that knows them shows nothing half drawn.
        let mut bytes = b"\x1b[?2026h".to_vec();
        let shown =
            self.shown.take().filter(|shown| shown.area == frame.area).unwrap_or_else(|| {
                bytes.extend(b"\x1b[2J");
                Buffer::empty(frame.area)
            });
        CrosstermBackend::new(&mut bytes).draw(shown.diff_iter(&frame))?;
        bytes.extend(b"\x1b[?2026l");
        self.shown = Some(frame);
        console::draw(&bytes)
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        leave(&self.console);
    }
}

fn leave(console: &Console) {
    leave_screen();
    console.restore();
}

fn leave_screen() {
    if IS_HELD.swap(false, Ordering::Relaxed) {
        let _ = console::draw(LEAVE);
    }
}
