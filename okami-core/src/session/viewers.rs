//! Who is attached to a terminal, and what each has yet to draw.

use serde::{Deserialize, Serialize};

use super::caller::Caller;
use super::notice::Notice;
use crate::{Result, Screen};

/// A viewer that falls this far behind skips ahead to a repaint, and so slows nobody.
const BACKLOG_BYTES: usize = 4 << 20;

/// How to attach a [`Viewer`](crate::Viewer).
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[must_use]
pub struct Attach {
    pub(crate) size: (u16, u16),
    pub(crate) read_only: bool,
    /// It is an agent's, and gets the screen's text with secrets hidden.
    pub(crate) redacted: bool,
}

impl Attach {
    /// For a terminal of this size.
    pub fn new(cols: u16, rows: u16) -> Attach {
        Attach { size: (cols, rows), read_only: false, redacted: false }
    }

    /// A read-only viewer sends no keys and changes no size.
    pub fn read_only(self, read_only: bool) -> Attach {
        Attach { read_only, ..self }
    }
}

#[derive(Debug)]
pub(super) struct Attached {
    pub caller: Caller,
    pub options: Attach,
    pub backlog: Vec<u8>,
    pub needs_repaint: bool,
    pub needs_bell: bool,
    pub notice: Notice,
}

/// In the order in which they attached.
#[derive(Debug, Default)]
pub(super) struct Viewers(pub Vec<Attached>);

impl Viewers {
    pub(super) fn get(&mut self, caller: &Caller) -> Option<&mut Attached> {
        self.0.iter_mut().find(|viewer| viewer.caller == *caller)
    }

    pub(super) fn anyone_can_type(&self) -> bool {
        self.0.iter().any(|viewer| !viewer.options.read_only)
    }

    fn of_person(&mut self) -> impl Iterator<Item = &mut Attached> {
        self.0.iter_mut().filter(|viewer| !viewer.options.redacted)
    }

    pub(super) fn has_person(&self) -> bool {
        self.0.iter().any(|viewer| !viewer.options.redacted)
    }

    /// Returns whether the person has any.
    pub(super) fn ring(&mut self) -> bool {
        self.of_person().for_each(|viewer| viewer.needs_bell = true);
        self.has_person()
    }

    /// Returns whether that is a change.
    pub(super) fn set_notice(&mut self, text: &str) -> bool {
        self.of_person().fold(false, |has_changed, viewer| viewer.notice.set(text) | has_changed)
    }

    /// Passes on the output of a terminal of this `size`.
    pub(super) fn send(&mut self, bytes: &[u8], size: Option<(u16, u16)>) {
        for viewer in &mut self.0 {
            if viewer.needs_repaint
                || viewer.options.redacted
                || Some(viewer.options.size) != size
                || viewer.backlog.len() > BACKLOG_BYTES
            {
                (viewer.needs_repaint, viewer.backlog) = (true, Vec::new());
            } else {
                viewer.backlog.extend_from_slice(bytes);
            }
        }
    }

    pub(super) fn repaint_all(&mut self) {
        self.send(&[], None);
    }
}

/// Refuses a size that no screen can have.
pub(super) fn check_size((cols, rows): (u16, u16)) -> Result<()> {
    Screen::with_history(cols, rows, 0).map(drop)
}

/// Turns the bytes that repaint a screen of one size into those for another.
pub(super) fn fit(repaint: Vec<u8>, from: (u16, u16), to: (u16, u16)) -> Vec<u8> {
    if from == to {
        return repaint;
    }
    let fitted = Screen::with_history(from.0, from.1, 0).and_then(|mut screen| {
        // A frame that is still open shows in the repaint after its end.
        let held = memchr::memmem::find(&repaint, b"\x1b[?2026h").unwrap_or(repaint.len());
        screen.feed(&repaint[..held]);
        screen.resize(to.0, to.1).map(|()| screen.dump())
    });
    fitted.unwrap_or(repaint)
}
