//! SGR: sets the pen's colours and attributes.

use super::params::Params;
use super::state::Emulator;
use crate::style::{Attribute, Change, Color, Style, Underline};

#[inline(always)]
pub(super) fn select_rendition(vt: &mut Emulator, params: &Params) {
    let (values, mut pen) = (params.values(), vt.pen);
    let mut at = 0;
    while let Some(&code) = values.get(at) {
        let rest = &values[at + 1..];
        let mut taken = if params.has_subparameters() { params.subparameters(at) } else { 0 };
        match code {
            // 58 is the underline's colour, which is read past and not kept.
            _ if takes_color(code) => {
                let color;
                (color, taken) = match taken {
                    0 => extended_color(rest),
                    _ => (colon_color(&rest[..taken]), taken),
                };
                match (code, color) {
                    (38, Some(color)) => pen.set_foreground(color),
                    (48, Some(color)) => pen.set_background(color),
                    _ => {}
                }
            }
            4 if taken > 0 => pen.set_underline(Underline::from_code(rest[0])),
            _ => pen = apply_code(pen, code),
        }
        at += 1 + taken;
    }
    vt.pen = pen;
}

/// Ends an SGR that came to `pen`.
#[inline(always)]
pub(crate) fn set_pen(vt: &mut Emulator, pen: Style) {
    (vt.pen, vt.last_printed) = (pen, None);
}

/// Whether the values after `code` are a colour.
#[inline(always)]
pub(crate) fn takes_color(code: u16) -> bool {
    (code == 38) | (code == 48) | (code == 58)
}

/// Carries out a code that has no arguments.
#[inline(always)]
pub(crate) fn apply_code(pen: Style, code: u16) -> Style {
    pen.changed(CHANGES[usize::from(code).min(CHANGES.len() - 1)])
}

/// What each code without arguments does, so that choosing among them takes no branch. The last
/// does nothing.
static CHANGES: [Change; 109] = {
    let mut changes = [Change::between(Style::PLAIN, Style::FULL); _];
    let mut code = 0;
    while code < changes.len() {
        let (mut plain, mut full) = (Style::PLAIN, Style::FULL);
        apply(&mut plain, code as u16);
        apply(&mut full, code as u16);
        changes[code] = Change::between(plain, full);
        code += 1;
    }
    changes
};

const fn apply(pen: &mut Style, code: u16) {
    match code {
        0 => pen.reset(),
        1 => pen.set(Attribute::Bold, true),
        2 => pen.set(Attribute::Dim, true),
        3 | 23 => pen.set(Attribute::Italic, code == 3),
        4 => pen.set_underline(Some(Underline::Single)),
        5 | 6 | 25 => pen.set(Attribute::Blink, code != 25),
        7 | 27 => pen.set(Attribute::Inverse, code == 7),
        8 | 28 => pen.set(Attribute::Hidden, code == 8),
        9 | 29 => pen.set(Attribute::Strikethrough, code == 9),
        21 => pen.set_underline(Some(Underline::Double)),
        22 => {
            pen.set(Attribute::Bold, false);
            pen.set(Attribute::Dim, false);
        }
        24 => pen.set_underline(None),
        30..=37 => pen.set_foreground(Color::Indexed(code as u8 - 30)),
        39 => pen.set_foreground(Color::Default),
        40..=47 => pen.set_background(Color::Indexed(code as u8 - 40)),
        49 => pen.set_background(Color::Default),
        53 | 55 => pen.set(Attribute::Overline, code == 53),
        90..=97 => pen.set_foreground(Color::Indexed(code as u8 - 90 + 8)),
        100..=107 => pen.set_background(Color::Indexed(code as u8 - 100 + 8)),
        _ => {}
    }
}

/// Reads `5;index` or `2;red;green;blue`, and says how many values belong to it.
#[inline(always)]
fn extended_color(values: &[u16]) -> (Option<Color>, usize) {
    match *values {
        [5, index, ..] => (u8::try_from(index).ok().map(Color::Indexed), 2),
        [2, red, green, blue, ..] => (rgb(red, green, blue), 4),
        _ => (None, values.len()),
    }
}

/// The standard puts a colour space before the components, and many programs leave it out.
fn colon_color(values: &[u16]) -> Option<Color> {
    match *values {
        [2, _, red, green, blue, ..] => rgb(red, green, blue),
        _ => extended_color(values).0,
    }
}

#[inline(always)]
fn rgb(red: u16, green: u16, blue: u16) -> Option<Color> {
    (red | green | blue < 256).then_some(Color::Rgb(red as u8, green as u8, blue as u8))
}
