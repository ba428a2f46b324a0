//! Sets modes, changes between the two screens, and resets.

use std::mem;

use super::{Charsets, Emulator, SavedCursor};
use crate::modes::{Modes, MouseEncoding, MouseTracking};
use crate::style::Style;

impl Emulator {
    /// SM and RM.
    pub(super) fn set_mode(&mut self, number: u16, on: bool) {
        match number {
            4 => self.modes.insert = on,
            20 => self.modes.newline = on,
            _ => {}
        }
    }

    /// DECSET and DECRST.
    pub(super) fn set_private_mode(&mut self, number: u16, on: bool) {
        if let Some(switch) = self.modes.switch(number) {
            *switch = on;
            return;
        }
        match (number, on) {
            // DECCOLM. The width is the host's to choose, so only the side effects are left.
            (3, _) => {
                self.clear_screen();
                self.region = 0..self.rows;
                self.move_to(0, 0);
            }
            (6, _) => {
                self.modes.origin = on;
                self.move_to(0, 0);
            }
            (47, _) | (1047, true) => self.show_alternate(on),
            (1047, false) => {
                if self.modes.alternate_screen {
                    self.clear_screen();
                }
                self.show_alternate(false);
            }
            (1048, true) => self.save_cursor(),
            (1048, false) => self.restore_cursor(),
            (1049, true) => {
                self.abandon_alternate();
                self.save_cursor();
                self.show_alternate(true);
                self.clear_screen();
            }
            (1049, false) => {
                self.show_alternate(false);
                self.resume_cursor();
            }
            _ => self.set_mouse_mode(number, on),
        }
    }

    /// As in xterm, resetting any tracking mode ends tracking, but an encoding ends only itself.
    fn set_mouse_mode(&mut self, number: u16, on: bool) {
        if let Some(tracking) = MouseTracking::from_mode(number) {
            self.modes.mouse_tracking = on.then_some(tracking);
        } else if let Some(encoding) = MouseEncoding::from_mode(number) {
            if on {
                self.modes.mouse_encoding = encoding;
            } else if self.modes.mouse_encoding == encoding {
                self.modes.mouse_encoding = MouseEncoding::Bytes;
            }
        }
    }

    pub(super) fn show_alternate(&mut self, on: bool) {
        if on != self.modes.alternate_screen {
            self.release_alternate();
            mem::swap(&mut self.shown, &mut self.hidden);
            self.modes.alternate_screen = on;
            self.parked = self.cursor;
        }
    }

    /// DECSTR.
    pub(super) fn soft_reset(&mut self) {
        let Modes { alternate_screen, bracketed_paste, focus_reports, .. } = self.modes;
        let Modes { mouse_tracking, mouse_encoding, reverse_video, newline, .. } = self.modes;
        self.modes = Modes {
            alternate_screen,
            bracketed_paste,
            focus_reports,
            mouse_tracking,
            mouse_encoding,
            reverse_video,
            newline,
            ..Modes::default()
        };
        self.region = 0..self.rows;
        self.pen = Style::PLAIN;
        self.charsets = Charsets::default();
        self.shown.saved = SavedCursor::default();
    }

    /// RIS. The scrollback, the title and the replies not yet taken outlast it.
    pub(super) fn reset(&mut self) {
        self.abandon_alternate();
        self.show_alternate(false);
        self.clear_screen();
        *self = Emulator {
            title: mem::take(&mut self.title),
            replies: mem::take(&mut self.replies),
            ..Emulator::new(self.cols, self.rows, mem::take(&mut self.scrollback))
        };
    }
}
