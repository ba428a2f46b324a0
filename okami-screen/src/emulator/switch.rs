//! Sets modes, changes between the two screens, and resets.

use std::mem;

use super::charset::Charsets;
use super::state::{Emulator, SavedCursor};
use super::{cursor, erase, stranded};
use crate::modes::{Modes, MouseEncoding, MouseTracking};
use crate::style::Style;

/// SM and RM.
pub(super) fn set_mode(vt: &mut Emulator, number: u16, on: bool) {
    match number {
        4 => vt.modes.insert = on,
        20 => vt.modes.newline = on,
        _ => {}
    }
}

/// DECSET and DECRST.
pub(super) fn set_private_mode(vt: &mut Emulator, number: u16, on: bool) {
    if let Some(switch) = vt.modes.switch(number) {
        *switch = on;
        return;
    }
    match (number, on) {
        // DECCOLM. The width is the host's to choose, so only the side effects are left.
        (3, _) => {
            erase::clear_screen(vt);
            vt.clear_margins();
            cursor::move_to(vt, 0, 0);
        }
        (6, _) => {
            vt.modes.origin = on;
            cursor::move_to(vt, 0, 0);
        }
        (69, true) => vt.modes.side_margins = true,
        (69, false) => (vt.modes.side_margins, vt.margins) = (false, 0..vt.cols),
        (47, _) | (1047, true) => show_alternate(vt, on),
        (1047, false) => {
            if vt.modes.alternate_screen {
                erase::clear_screen(vt);
            }
            show_alternate(vt, false);
        }
        (1048, true) => cursor::save_cursor(vt),
        (1048, false) => cursor::restore_cursor(vt),
        (1049, true) => {
            abandon_alternate(vt);
            cursor::save_cursor(vt);
            show_alternate(vt, true);
            erase::clear_screen(vt);
        }
        (1049, false) => {
            show_alternate(vt, false);
            cursor::resume_cursor(vt);
        }
        _ => set_mouse_mode(vt, number, on),
    }
}

/// As in xterm, resetting any tracking mode ends tracking, but an encoding ends only itself.
fn set_mouse_mode(vt: &mut Emulator, number: u16, on: bool) {
    if let Some(tracking) = MouseTracking::from_mode(number) {
        vt.modes.mouse_tracking = on.then_some(tracking);
    } else if let Some(encoding) = MouseEncoding::from_mode(number) {
        if on {
            vt.modes.mouse_encoding = encoding;
        } else if vt.modes.mouse_encoding == encoding {
            vt.modes.mouse_encoding = MouseEncoding::Bytes;
        }
    }
}

pub(super) fn show_alternate(vt: &mut Emulator, on: bool) {
    if on != vt.modes.alternate_screen {
        stranded::release_alternate(vt);
        mem::swap(&mut vt.shown, &mut vt.hidden);
        vt.modes.alternate_screen = on;
        vt.parked = vt.place();
        if vt.is_logged() {
            vt.margins = 0..vt.cols;
        }
    }
}

/// Nobody will give the alternate screen back: logs all that it had, and leaves it.
pub(crate) fn abandon_alternate(vt: &mut Emulator) {
    if stranded::spools_alternate(vt) {
        stranded::log_alternate(vt);
        show_alternate(vt, false);
        cursor::move_to(vt, 0, 0);
    }
}

/// DECSTR.
pub(super) fn soft_reset(vt: &mut Emulator) {
    let Modes { alternate_screen, bracketed_paste, focus_reports, .. } = vt.modes;
    let Modes { mouse_tracking, mouse_encoding, reverse_video, newline, .. } = vt.modes;
    vt.modes = Modes {
        alternate_screen,
        bracketed_paste,
        focus_reports,
        mouse_tracking,
        mouse_encoding,
        reverse_video,
        newline,
        ..Modes::default()
    };
    vt.clear_margins();
    (vt.pen, vt.link) = (Style::PLAIN, None);
    vt.charsets = Charsets::default();
    vt.shown.saved = SavedCursor::default();
}

/// RIS. The scrollback, the title and the replies not yet taken outlast it.
pub(super) fn reset(vt: &mut Emulator) {
    abandon_alternate(vt);
    show_alternate(vt, false);
    erase::clear_screen(vt);
    *vt = Emulator {
        title: mem::take(&mut vt.title),
        replies: mem::take(&mut vt.replies),
        ..Emulator::new(vt.cols, vt.rows, mem::take(&mut vt.scrollback))
    };
}
