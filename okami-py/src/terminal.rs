//! The operations of a terminal.

use okami_core::{Run, Terminal, View};

use crate::arguments::{Arguments, With};
use crate::failure::{Failure, Result};
use crate::handle::{Object, Reply, json, object, unknown};

pub(crate) fn call(terminal: &Terminal, operation: &str, given: &Arguments) -> Result<Reply> {
    match operation {
        "name" => json(terminal.name()),
        "info" => json(terminal.info()?),
        "run" => {
            let run = Run::new(given.cmd()?).wait_for_prompt(given.seconds("wait_for_prompt")?);
            json(terminal.run(run.wait(given.wait()?))?)
        }
        "wait" => json(terminal.wait(given.parse("command")?, given.wait()?)?),
        "cancel" => json(terminal.cancel(given.parse("command")?)?),
        "write" => json(terminal.write(given.input()?)?),
        "read" => json(terminal.read(view(given)?)?),
        "attach" => object(Object::Viewer(terminal.attach(given.attach()?)?.into())),
        "share" => json(terminal.share()?),
        "restart" => json(terminal.restart()?),
        "close" => json(terminal.close()?),
        _ => unknown(operation),
    }
}

fn view(given: &Arguments) -> Result<View> {
    let view = match given.text("view")?.as_str() {
        "screen" => View::screen(),
        "tail" => View::tail(given.get("lines")?),
        "buffer" => View::buffer(given.log()?),
        other => {
            let message = format!("there is no view {other:?}; use screen, tail or buffer");
            return Err(Failure::invalid(message));
        }
    };
    Ok(view.with(given.get("max_chars")?, View::max_chars))
}
