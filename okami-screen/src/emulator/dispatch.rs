//! Maps each control character and sequence to what it does.

use super::params::Params;
use super::state::Emulator;
use super::tabs::Tabs;
use super::{cursor, erase, osc, print, reply, scroll, sgr, switch};
use crate::modes::CursorStyle;
use crate::style::Attribute;

/// DA1: a VT220 with selective erase and colour.
const ATTRIBUTES: &str = "\x1b[?62;6;22c";
/// DA2. Programs take the second number for xterm's patch level, and infer features from a high one.
const MODEL: &str = "\x1b[>1;10;0c";
/// XTVERSION.
const VERSION: &str = concat!("\x1bP>|okami(", env!("CARGO_PKG_VERSION"), ")\x1b\\");

/// A control character. Those of C1 are ignored.
#[inline]
pub(crate) fn control(vt: &mut Emulator, byte: u8) {
    vt.last_printed = None;
    match byte {
        b'\r' => cursor::carriage_return(vt),
        b'\n' | 0x0b | 0x0c => line_feed(vt),
        b'\t' => cursor::tab_forward(vt, 1),
        0x08 => cursor::move_left(vt, 1),
        0x0e => vt.charsets.shift(1),
        0x0f => vt.charsets.shift(0),
        _ => {}
    }
}

#[inline(never)]
fn line_feed(vt: &mut Emulator) {
    if vt.modes.newline { scroll::index_and_return(vt) } else { scroll::index(vt) }
}

/// `ESC intermediates action`.
pub(crate) fn escape(vt: &mut Emulator, intermediates: &[u8], action: u8) {
    vt.last_printed = None;
    match (intermediates, action) {
        ([], b'6') => scroll::back_index(vt),
        ([], b'7') => cursor::save_cursor(vt),
        ([], b'8') => cursor::restore_cursor(vt),
        ([], b'9') => scroll::forward_index(vt),
        ([], b'=' | b'>') => vt.modes.application_keypad = action == b'=',
        ([], b'D') => scroll::index(vt),
        ([], b'E') => scroll::index_and_return(vt),
        ([], b'H') => vt.tabs.set(vt.column(), true),
        ([], b'M') => scroll::reverse_index(vt),
        ([], b'N' | b'O') => vt.charsets.shift_once(action - b'N' + 2),
        ([], b'Z') => vt.replies.push(ATTRIBUTES),
        ([], b'c') => switch::reset(vt),
        ([], b'n' | b'o') => vt.charsets.shift(action - b'n' + 2),
        ([b'#'], b'8') => erase::alignment_test(vt),
        ([slot @ b'('..=b'+'], _) => vt.charsets.designate(slot - b'(', action),
        _ => {}
    }
}

/// `CSI params action`. As in `vte`, a private prefix is the first of `intermediates`.
#[inline(always)]
pub(crate) fn csi(vt: &mut Emulator, intermediates: &[u8], params: &Params, action: u8) {
    let last_printed = vt.last_printed.take();
    match (intermediates, action) {
        ([], b'm') => sgr::select_rendition(vt, params),
        _ if params.has_subparameters() => {}
        ([], b'K') => erase::erase_in_line(vt, params.get(0)),
        ([], b'H' | b'f') => cursor::address(vt, params.get(0), params.get(1)),
        ([], b'b') => last_printed.into_iter().for_each(|c| print::repeat(vt, c, params.count(0))),
        ([], _) => plain_csi(vt, params, action),
        _ => marked_csi(vt, intermediates, params, action),
    }
}

#[inline(never)]
fn plain_csi(vt: &mut Emulator, params: &Params, action: u8) {
    let (first, count) = (params.get(0), params.count(0));
    let (x, y, relative) = (vt.column(), vt.cursor.y, cursor::relative(vt));
    match action {
        b'@' => scroll::insert_columns(vt, y..y + 1, x, count),
        b'A' => cursor::move_up(vt, count),
        b'B' => cursor::move_down(vt, count),
        b'C' => cursor::move_right(vt, count),
        b'D' => cursor::move_left(vt, count),
        b'E' => {
            cursor::move_down(vt, count);
            vt.cursor.x = vt.left_edge();
        }
        b'F' => {
            cursor::move_up(vt, count);
            vt.cursor.x = vt.left_edge();
        }
        b'G' | b'`' => cursor::move_to(vt, count - 1, relative.y),
        b'I' => cursor::tab_forward(vt, count),
        b'J' => erase::erase_in_display(vt, first),
        b'L' => scroll::insert_lines(vt, count),
        b'M' => scroll::delete_lines(vt, count),
        b'P' => scroll::delete_columns(vt, y..y + 1, x, count),
        b'S' => scroll::scroll_up(vt, vt.region.clone(), count),
        // With more parameters it starts highlight mouse tracking.
        b'T' | b'^' if params.values().len() == 1 => {
            scroll::scroll_down(vt, vt.region.clone(), count);
        }
        b'X' => erase::erase_characters(vt, count),
        b'Z' => cursor::tab_backward(vt, count),
        b'a' => cursor::move_to(vt, relative.x + count, relative.y),
        b'c' if first == 0 => vt.replies.push(ATTRIBUTES),
        b'd' => cursor::move_to(vt, relative.x, count - 1),
        b'e' => cursor::move_to(vt, relative.x, relative.y + count),
        b'g' if first == 0 => vt.tabs.set(x, false),
        b'g' if first == 3 => vt.tabs.clear(),
        b'h' | b'l' => {
            params.values().iter().for_each(|&n| switch::set_mode(vt, n, action == b'h'))
        }
        b'n' => reply::report_status(vt, "", first),
        b'r' => scroll::set_region(vt, count, params.get(1).into()),
        b's' if vt.modes.side_margins => scroll::set_margins(vt, count, params.get(1).into()),
        b's' => cursor::save_cursor(vt),
        b't' => match (first, params.get(1)) {
            (18, _) => vt.replies.push(format_args!("\x1b[8;{};{}t", vt.rows, vt.cols)),
            (22, 0 | 2) => osc::push_title(vt),
            (23, 0 | 2) => osc::pop_title(vt),
            _ => {}
        },
        b'u' => cursor::restore_cursor(vt),
        _ => {}
    }
}

#[inline(never)]
fn marked_csi(vt: &mut Emulator, intermediates: &[u8], params: &Params, action: u8) {
    let (first, count) = (params.get(0), params.count(0));
    let (x, y) = (vt.column(), vt.cursor.y);
    match (intermediates, action) {
        // Only alone, since that is the only end of a frame that is looked for.
        (b"?", b'h') if params.values() == [2026] => vt.in_frame = true,
        (b"?", b'h' | b'l') => {
            params.values().iter().for_each(|&n| switch::set_private_mode(vt, n, action == b'h'));
        }
        (b"?", b'J') => erase::erase_selectively(vt, 0..vt.rows, first),
        (b"?", b'K') => erase::erase_selectively(vt, y..y + 1, first),
        (b"?", b'W') if first == 5 => vt.tabs = Tabs::new(vt.cols),
        (b"?", b'm') if first == 4 => {
            vt.replies.push(format_args!("\x1b[>4;{}m", vt.modes.modify_other_keys))
        }
        (b"?", b'n') => reply::report_status(vt, "?", first),
        (b"?$", b'p') => reply::report_mode(vt, "?", first),
        (b"$", b'p') => reply::report_mode(vt, "", first),
        (b">", b'c') if first == 0 => vt.replies.push(MODEL),
        (b">", b'm') if first == 4 || params.values() == [0] => {
            vt.modes.modify_other_keys = params.get(1).min(3) as u8;
        }
        (b">", b'n') if first == 4 => vt.modes.modify_other_keys = 0,
        (b">", b'q') if first == 0 => vt.replies.push(VERSION),
        (b" ", b'@') => scroll::delete_columns(vt, vt.region.clone(), vt.margins.start, count),
        (b" ", b'A') => scroll::insert_columns(vt, vt.region.clone(), vt.margins.start, count),
        (b" ", b'q') => {
            let style = CursorStyle::from_code(first);
            vt.modes.cursor_style = style.unwrap_or(vt.modes.cursor_style);
        }
        (b"!", b'p') => switch::soft_reset(vt),
        (b"\"", b'q') => vt.pen.set(Attribute::Protected, first == 1),
        (b"'", b'}') => scroll::insert_columns(vt, vt.region.clone(), x, count),
        (b"'", b'~') => scroll::delete_columns(vt, vt.region.clone(), x, count),
        _ => {}
    }
}

impl vte::Perform for Emulator {
    fn print(&mut self, c: char) {
        print::print(self, c);
    }

    fn execute(&mut self, byte: u8) {
        control(self, byte);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], overflowed: bool, action: u8) {
        if !overflowed {
            escape(self, intermediates, action);
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, marks: &[u8], overflowed: bool, action: char) {
        if !overflowed {
            csi(self, marks, &params.into(), action as u8);
        }
    }
}
