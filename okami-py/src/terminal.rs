//! The operations of a terminal: the agent's side and the person's.

use std::sync::Arc;

use okami_core::{Run, Terminal, View, Viewer};

use crate::arguments::{Arguments, With};
use crate::failure::{Failure, Result};
use crate::handle::{Object, Reply, json, object, unknown};
use crate::screen;
use crate::stop::Stop;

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

pub(crate) fn call_viewer(
    viewer: &Arc<Viewer>,
    operation: &str,
    given: &Arguments,
    stop: &Stop,
) -> Result<Reply> {
    match operation {
        "read" => {
            let read =
                stop.in_slices(given.timeout()?, |slice| match viewer.read_timeout(slice) {
                    None => json(()).map(Some),
                    Some(bytes) => Ok((!bytes.is_empty()).then_some(Reply::Bytes(bytes))),
                })?;
            Ok(read.unwrap_or(Reply::Bytes(Vec::new())))
        }
        "send_keys" => {
            let (viewer, keys) = (Arc::clone(viewer), given.get::<Vec<u8>>("keys")?);
            json(stop.aside(move || viewer.send_keys(&keys))?)
        }
        "resize" => json(viewer.resize(given.get("cols")?, given.get("rows")?)?),
        "modes" => json(screen::modes(viewer.modes())),
        "restore" => Ok(Reply::Bytes(viewer.restore())),
        "detach" => {
            viewer.detach();
            json(())
        }
        _ => unknown(operation),
    }
}
