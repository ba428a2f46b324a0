//! The views of a screen.

use std::fmt::Debug;

use okami_core::{Cell, Color, Modes, Screen};
use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::failure::Result;
use crate::handle::{Object, Reply, json, object, unknown};

pub(crate) fn reply(screen: Screen) -> Result<Reply> {
    object(Object::Screen(Box::new(screen.into())))
}

pub(crate) fn call(screen: &mut Screen, operation: &str, given: &Arguments) -> Result<Reply> {
    let cells = |cells: Option<Vec<Cell>>| {
        json(cells.map(|cells| cells.iter().map(cell).collect::<Value>()))
    };
    match operation {
        "cols" => json(screen.cols()),
        "rows" => json(screen.rows()),
        "title" => json(screen.title()),
        "text" => json(screen.text()),
        "tail" => json(screen.tail(given.get("lines")?)),
        "buffer" => {
            let limit: Option<usize> = given.get("limit")?;
            let page = screen.buffer(given.get("offset")?, limit.unwrap_or(usize::MAX));
            json(json!({
                "text": page.text,
                "offset": page.offset,
                "next_offset": page.next_offset,
                "total_lines": page.total_lines,
                "dropped_lines": page.dropped_lines,
            }))
        }
        "row_cells" => cells(screen.row_cells(given.get("row")?)),
        "line_cells" => cells(screen.line_cells(given.get("line")?)),
        "cursor" => {
            let it = screen.cursor();
            json(
                json!({"row": it.row, "col": it.col, "visible": it.visible, "style": name(it.style)}),
            )
        }
        "modes" => json(modes(screen.modes())),
        "resize" => json(screen.resize(given.get("cols")?, given.get("rows")?)?),
        "take_replies" => Ok(Reply::Bytes(screen.take_replies())),
        "dump" => Ok(Reply::Bytes(screen.dump())),
        _ => unknown(operation),
    }
}

pub(crate) fn modes(modes: Modes) -> Value {
    json!({
        "alternate_screen": modes.alternate_screen,
        "application_cursor": modes.application_cursor,
        "application_keypad": modes.application_keypad,
        "bracketed_paste": modes.bracketed_paste,
        "focus_reports": modes.focus_reports,
        "reverse_video": modes.reverse_video,
        "mouse_tracking": modes.mouse_tracking.map(name),
        "mouse_encoding": name(modes.mouse_encoding),
        "modify_other_keys": modes.modify_other_keys,
    })
}

fn cell(cell: &Cell) -> Value {
    let style = cell.style();
    json!({
        "text": cell.text(),
        "width": cell.width(),
        "foreground": color(style.foreground()),
        "background": color(style.background()),
        "underline": style.underline().map(name),
        "bold": style.bold(),
        "dim": style.dim(),
        "italic": style.italic(),
        "blink": style.blink(),
        "inverse": style.inverse(),
        "hidden": style.hidden(),
        "strikethrough": style.strikethrough(),
        "overline": style.overline(),
    })
}

fn color(color: Color) -> Value {
    match color {
        Color::Indexed(index) => json!(index),
        Color::Rgb(red, green, blue) => json!([red, green, blue]),
        _ => Value::Null,
    }
}

/// A variant's name in snake case, so that a new variant needs no change here.
fn name(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}
