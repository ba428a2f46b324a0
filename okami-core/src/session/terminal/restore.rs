//! Undoing what a program has left set, in the kernel's terminal and on the screen.

use super::Shell;
use crate::Modes;
use crate::os::pty::Pty;
use crate::session::inner::{Inner, Sink};

impl Shell {
    /// Puts back the settings that a program has changed. Returns whether it had to.
    pub(super) fn repair_terminal(&mut self, pty: &Pty) -> bool {
        match (pty.settings().filter(|now| now.is_usable()), self.settings) {
            (None, Some(earlier)) => {
                pty.restore(earlier);
                self.was_repaired = true;
            }
            (now, _) => {
                self.settings = now;
                return false;
            }
        }
        true
    }
}

impl<S: Sink> Inner<S> {
    /// Undoes what programs have left set, moves to the start of an empty line below all that the
    /// primary screen has, and returns its number. So a command's output is whole lines, which no
    /// prompt will share or draw over. The modes of input go back to `before`.
    pub(super) fn fresh_line(&mut self, before: Option<Modes>) -> u64 {
        if self.transcript.screen().is_some_and(|screen| screen.modes().alternate_screen) {
            self.transcript
                .abandon_alternate(&mut |first, text: &str| self.sink.lines(first, text));
            self.viewers.repaint_all();
        }
        let screen = self.transcript.screen();
        let restoration = screen.map(|screen| screen.restoration(before.unwrap_or(screen.modes())));
        if let Some(bytes) = restoration.filter(|bytes| !bytes.is_empty()) {
            self.show(&bytes);
        }
        let drawn = self.transcript.as_drawn();
        if drawn.numbered().any(|(number, text)| number == drawn.cursor.line && !text.is_empty()) {
            self.show(b"\r\n");
        } else if self.transcript.screen().is_some_and(|screen| screen.cursor().col > 0) {
            self.show(b"\r");
        }
        self.transcript.live().cursor.line
    }
}
