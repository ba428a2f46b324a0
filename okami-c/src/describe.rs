//! JSON for the screen's values, which the core does not serialize.

use std::fmt::Debug;

use okami_core::{Cell, Color, Modes, Screen};
use serde_json::{Value, json};

pub(crate) fn screen(screen: &Screen) -> Value {
    let cursor = screen.cursor();
    json!({
        "cols": screen.cols(),
        "rows": screen.rows(),
        "title": screen.title(),
        "cursor": {
            "row": cursor.row,
            "col": cursor.col,
            "visible": cursor.visible,
            "style": variant(cursor.style),
        },
        "modes": modes(screen.modes()),
    })
}

pub(crate) fn modes(modes: Modes) -> Value {
    json!({
        "alternate_screen": modes.alternate_screen,
        "application_cursor": modes.application_cursor,
        "application_keypad": modes.application_keypad,
        "bracketed_paste": modes.bracketed_paste,
        "focus_reports": modes.focus_reports,
        "reverse_video": modes.reverse_video,
        "mouse_tracking": modes.mouse_tracking.map(variant),
        "mouse_encoding": variant(modes.mouse_encoding),
        "modify_other_keys": modes.modify_other_keys,
    })
}

pub(crate) fn cell(cell: &Cell) -> Value {
    let style = cell.style();
    let mut described = json!({"text": cell.text(), "width": cell.width()});
    let attributes = [
        ("foreground", color(style.foreground())),
        ("background", color(style.background())),
        ("underline", style.underline().map(variant).into()),
        ("bold", style.bold().into()),
        ("dim", style.dim().into()),
        ("italic", style.italic().into()),
        ("blink", style.blink().into()),
        ("inverse", style.inverse().into()),
        ("hidden", style.hidden().into()),
        ("strikethrough", style.strikethrough().into()),
        ("overline", style.overline().into()),
    ];
    for (name, value) in attributes {
        if !matches!(value, Value::Null | Value::Bool(false)) {
            described[name] = value;
        }
    }
    described
}

fn color(color: Color) -> Value {
    match color {
        Color::Indexed(index) => index.into(),
        Color::Rgb(red, green, blue) => json!([red, green, blue]),
        _ => Value::Null,
    }
}

/// A variant's name in snake case.
fn variant(value: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{value:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
