//! Answers a program's questions about the terminal.

use super::cursor;
use super::state::Emulator;

/// DSR, and with the prefix `?` DECXCPR.
pub(super) fn report_status(vt: &mut Emulator, prefix: &str, question: u16) {
    let place = cursor::relative(vt);
    let (row, col) = (place.y + 1, place.x + 1);
    match question {
        5 if prefix.is_empty() => vt.replies.push(format_args!("\x1b[0n")),
        6 => vt.replies.push(format_args!("\x1b[{prefix}{row};{col}R")),
        _ => {}
    }
}

/// DECRQM, with the prefix `?` for a private mode.
pub(super) fn report_mode(vt: &mut Emulator, prefix: &str, number: u16) {
    let state = match (prefix, number) {
        // A question within a frame is answered once that has ended.
        ("?", 2026) => Some(false),
        // Output that is logged also goes to people's terminals as it is, and many have no margins.
        ("?", 69) if vt.scrollback.spools() => None,
        ("?", _) => vt.modes.private(number),
        (_, 4) => Some(vt.modes.insert),
        (_, 20) => Some(vt.modes.newline),
        _ => None,
    };
    let code = state.map_or(0, |on| if on { 1 } else { 2 });
    vt.replies.push(format_args!("\x1b[{prefix}{number};{code}$y"));
}
