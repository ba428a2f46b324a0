//! Maps each control character and sequence to what it does.

use super::{Emulator, Params};
use crate::modes::CursorStyle;
use crate::style::Attribute;

impl Emulator {
    /// A control character. Those of C1 are ignored.
    #[inline]
    pub(crate) fn control(&mut self, byte: u8) {
        self.last_printed = None;
        match byte {
            b'\r' => (self.cursor.x, self.addressed) = (0, false),
            b'\n' | 0x0b | 0x0c => self.line_feed(),
            b'\t' => self.tab_forward(1),
            0x08 => self.move_left(1),
            0x0e => self.charsets.shift(1),
            0x0f => self.charsets.shift(0),
            _ => {}
        }
    }

    #[inline(never)]
    fn line_feed(&mut self) {
        if self.modes.newline {
            self.cursor.x = 0;
        }
        self.index();
    }

    /// `ESC intermediates action`.
    pub(crate) fn escape(&mut self, intermediates: &[u8], action: u8) {
        self.last_printed = None;
        match (intermediates, action) {
            ([], b'7') => self.save_cursor(),
            ([], b'8') => self.restore_cursor(),
            ([], b'=' | b'>') => self.modes.application_keypad = action == b'=',
            ([], b'D') => self.index(),
            ([], b'E') => self.next_line(),
            ([], b'H') => self.tabs.set(self.column(), true),
            ([], b'M') => self.reverse_index(),
            ([], b'N' | b'O') => self.charsets.shift_once(action - b'N' + 2),
            ([], b'Z') => self.report_attributes(),
            ([], b'c') => self.reset(),
            ([], b'n' | b'o') => self.charsets.shift(action - b'n' + 2),
            ([b'#'], b'8') => self.alignment_test(),
            ([slot @ b'('..=b'+'], _) => self.charsets.designate(slot - b'(', action),
            _ => {}
        }
    }

    /// `CSI params action`. As in `vte`, a private prefix is the first of `intermediates`.
    #[inline(always)]
    pub(crate) fn csi(&mut self, intermediates: &[u8], params: &Params, action: u8) {
        let last_printed = self.last_printed.take();
        match (intermediates, action) {
            ([], b'm') => self.select_rendition(params),
            _ if params.has_subparameters() => {}
            ([], b'K') => self.erase_in_line(params.get(0)),
            ([], b'H' | b'f') => {
                self.move_to(params.count(1) - 1, params.count(0) - 1);
                self.addressed = true;
            }
            ([], b'b') => last_printed.into_iter().for_each(|c| self.repeat(c, params.count(0))),
            ([], _) => self.plain_csi(params, action),
            _ => self.marked_csi(intermediates, params, action),
        }
    }

    #[inline(never)]
    fn plain_csi(&mut self, params: &Params, action: u8) {
        let (first, count) = (params.get(0), params.count(0));
        let (x, y) = (self.column(), self.cursor.y);
        match action {
            b'@' => self.insert_columns(y..y + 1, x, count),
            b'A' => self.move_up(count),
            b'B' => self.move_down(count),
            b'C' | b'a' => self.move_to_column(x + count),
            b'D' => self.move_left(count),
            b'E' => {
                self.move_down(count);
                self.cursor.x = 0;
            }
            b'F' => {
                self.move_up(count);
                self.cursor.x = 0;
            }
            b'G' | b'`' => self.move_to_column(count - 1),
            b'I' => self.tab_forward(count),
            b'J' => self.erase_in_display(first),
            b'L' => self.insert_lines(count),
            b'M' => self.delete_lines(count),
            b'P' => self.delete_columns(y..y + 1, x, count),
            b'S' => self.scroll_up(self.region.clone(), count),
            // With more parameters it starts highlight mouse tracking.
            b'T' | b'^' if params.values().len() == 1 => {
                self.scroll_down(self.region.clone(), count);
            }
            b'X' => self.erase_characters(count),
            b'Z' => self.tab_backward(count),
            b'c' if first == 0 => self.report_attributes(),
            b'd' => self.move_to(x, count - 1),
            b'e' => self.move_to(x, self.relative_row() + count),
            b'g' if first == 0 => self.tabs.set(x, false),
            b'g' if first == 3 => self.tabs.clear(),
            b'h' | b'l' => params.values().iter().for_each(|&n| self.set_mode(n, action == b'h')),
            b'n' => self.report_status("", first),
            b'r' => self.set_region(count, params.get(1).into()),
            b's' => self.save_cursor(),
            b't' => match (first, params.get(1)) {
                (18, _) => self.report_size(),
                (22, 0 | 2) => self.push_title(),
                (23, 0 | 2) => self.pop_title(),
                _ => {}
            },
            b'u' => self.restore_cursor(),
            _ => {}
        }
    }

    #[inline(never)]
    fn marked_csi(&mut self, intermediates: &[u8], params: &Params, action: u8) {
        let (first, count) = (params.get(0), params.count(0));
        let (x, y) = (self.column(), self.cursor.y);
        match (intermediates, action) {
            (b"?", b'h' | b'l') => {
                params.values().iter().for_each(|&n| self.set_private_mode(n, action == b'h'));
            }
            (b"?", b'J') => self.erase_selectively(0..self.rows, first),
            (b"?", b'K') => self.erase_selectively(y..y + 1, first),
            (b"?", b'm') if first == 4 => self.report_other_keys(),
            (b"?", b'n') => self.report_status("?", first),
            (b"?$", b'p') => self.report_mode("?", first),
            (b"$", b'p') => self.report_mode("", first),
            (b">", b'c') if first == 0 => self.report_model(),
            (b">", b'm') if first == 4 || params.values() == [0] => {
                self.modes.modify_other_keys = params.get(1).min(3) as u8;
            }
            (b">", b'n') if first == 4 => self.modes.modify_other_keys = 0,
            (b">", b'q') if first == 0 => self.report_version(),
            (b" ", b'@') => self.delete_columns(self.region.clone(), 0, count),
            (b" ", b'A') => self.insert_columns(self.region.clone(), 0, count),
            (b" ", b'q') => {
                let style = CursorStyle::from_code(first);
                self.modes.cursor_style = style.unwrap_or(self.modes.cursor_style);
            }
            (b"!", b'p') => self.soft_reset(),
            (b"\"", b'q') => self.pen.set(Attribute::Protected, first == 1),
            (b"'", b'}') => self.insert_columns(self.region.clone(), x, count),
            (b"'", b'~') => self.delete_columns(self.region.clone(), x, count),
            _ => {}
        }
    }
}

impl vte::Perform for Emulator {
    fn print(&mut self, c: char) {
        Emulator::print(self, c);
    }

    fn execute(&mut self, byte: u8) {
        self.control(byte);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], overflowed: bool, action: u8) {
        if !overflowed {
            self.escape(intermediates, action);
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, marks: &[u8], overflowed: bool, action: char) {
        if !overflowed {
            self.csi(marks, &params.into(), action as u8);
        }
    }
}
