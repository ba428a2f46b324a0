//! The views of a screen.

use okami_core::Screen;

use crate::arguments::Arguments;
use crate::failure::Result;
use crate::handle::{Object, Reply, json, object, unknown};

pub(crate) fn reply(screen: Screen) -> Result<Reply> {
    object(Object::Screen(Box::new(screen.into())))
}

pub(crate) fn call(screen: &mut Screen, operation: &str, given: &Arguments) -> Result<Reply> {
    match operation {
        "cols" => json(screen.cols()),
        "rows" => json(screen.rows()),
        "title" => json(screen.title()),
        "text" => json(screen.text()),
        "tail" => json(screen.tail(given.get("lines")?)),
        "buffer" => {
            let limit: Option<usize> = given.get("limit")?;
            json(screen.buffer(given.get("offset")?, limit.unwrap_or(usize::MAX)))
        }
        "row_cells" => json(screen.row_cells(given.get("row")?)),
        "line_cells" => json(screen.line_cells(given.get("line")?)),
        "cursor" => json(screen.cursor()),
        "modes" => json(screen.modes()),
        "resize" => json(screen.resize(given.get("cols")?, given.get("rows")?)?),
        "take_replies" => Ok(Reply::Bytes(screen.take_replies())),
        "dump" => Ok(Reply::Bytes(screen.dump())),
        _ => unknown(operation),
    }
}
