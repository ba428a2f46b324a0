//! What a call gave, as a JavaScript object.

use napi::Env;
use napi::bindgen_prelude::{Buffer, Object};
use okami_core::operations::Reply;
use okami_core::{Cell, Color, Result};
use serde_json::{Value, json};

use crate::handle::wrap;

/// The `Outcome` of `lib/native.ts`. JSON stays text, which V8's own parser reads fastest, and Node
/// takes bytes over without a copy.
pub(crate) fn outcome(env: &Env, result: Result<Reply>) -> napi::Result<Object<'static>> {
    let mut outcome = Object::new(env)?;
    match result {
        Err(error) => outcome.set("error", json!(error).to_string())?,
        Ok(Reply::Json(text)) => outcome.set("json", text)?,
        Ok(Reply::Bytes(bytes)) => outcome.set("bytes", Buffer::from(bytes))?,
        Ok(Reply::JsonWithBytes(text, fields)) => {
            let mut all = Object::new(env)?;
            for (name, bytes) in fields {
                all.set(name, Buffer::from(bytes))?;
            }
            outcome.set("json", text)?;
            outcome.set("fields", all)?;
        }
        Ok(Reply::Cells(cells)) => {
            outcome.set("json", Value::from_iter(cells.iter().map(cell)).to_string())?;
        }
        Ok(Reply::Handle(handle)) => outcome.set("handle", wrap(handle))?,
    }
    Ok(outcome)
}

/// Its fields that are set, as `lib/cell.ts` declares them.
fn cell(cell: &Cell) -> Value {
    let style = cell.style();
    let color = |color| match color {
        Color::Indexed(index) => json!(index),
        Color::Rgb(red, green, blue) => json!([red, green, blue]),
        _ => Value::Null,
    };
    let fields = [
        ("text", json!(cell.text())),
        ("width", json!(cell.width())),
        ("foreground", color(style.foreground())),
        ("background", color(style.background())),
        ("underline", json!(style.underline())),
        ("bold", style.bold().into()),
        ("dim", style.dim().into()),
        ("italic", style.italic().into()),
        ("blink", style.blink().into()),
        ("inverse", style.inverse().into()),
        ("hidden", style.hidden().into()),
        ("strikethrough", style.strikethrough().into()),
        ("overline", style.overline().into()),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null() && *value != false).collect()
}
