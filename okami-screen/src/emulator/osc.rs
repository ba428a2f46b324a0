//! Operating system commands: the title, links, and questions about colours.

use std::fmt::Display;

use super::state::Emulator;
use crate::palette::palette;

/// The depth of xterm's title stack.
const MAX_SAVED_TITLES: usize = 10;

/// OSC 10, 11 and 12, each with its palette entry: grey text and cursor, on black.
const DYNAMIC_COLORS: [(u16, u8); 3] = [(10, 7), (11, 0), (12, 7)];

/// Carries out `command`. An answer ends in `terminator`, as the question did.
pub(crate) fn operating_system_command(vt: &mut Emulator, command: &[u8], terminator: &str) {
    vt.last_printed = None;
    let command = String::from_utf8_lossy(command);
    let Some((number, text)) = command.split_once(';') else { return };
    let mut fields = text.split(';');
    match number.parse::<u16>() {
        Ok(0 | 2) => vt.title = printable(text),
        Ok(4) => {
            while let (Some(index), Some(value)) = (fields.next(), fields.next()) {
                if let (Ok(index), "?") = (index.parse(), value) {
                    report_color(vt, format_args!("4;{index}"), index, terminator);
                }
            }
        }
        Ok(8) => {
            let url = text.split_once(';').map(|(_, url)| printable(url));
            vt.link = url.filter(|url| !url.is_empty()).map(Into::into);
        }
        // Each further field is about the next colour.
        Ok(first @ 10..=12) => {
            let colors = DYNAMIC_COLORS.into_iter().filter(|color| color.0 >= first);
            for ((number, index), _) in colors.zip(fields).filter(|(_, field)| *field == "?") {
                report_color(vt, number, index, terminator);
            }
        }
        _ => {}
    }
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, "")
}

fn report_color(vt: &mut Emulator, name: impl Display, index: u8, terminator: &str) {
    let [r, g, b] = palette(index).map(|level| u16::from(level) * 0x101);
    vt.replies.push(format_args!("\x1b]{name};rgb:{r:04x}/{g:04x}/{b:04x}{terminator}"));
}

pub(super) fn push_title(vt: &mut Emulator) {
    if vt.title_stack.len() == MAX_SAVED_TITLES {
        vt.title_stack.remove(0);
    }
    vt.title_stack.push(vt.title.clone());
}

pub(super) fn pop_title(vt: &mut Emulator) {
    if let Some(title) = vt.title_stack.pop() {
        vt.title = title;
    }
}
