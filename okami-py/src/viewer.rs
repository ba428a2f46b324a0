//! The operations of a viewer: the person's side of a terminal.

use std::sync::Arc;

use okami_core::Viewer;

use crate::arguments::Arguments;
use crate::failure::Result;
use crate::handle::{Reply, json, unknown};
use crate::stop::Stop;

pub(crate) fn call(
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
        "modes" => json(viewer.modes()),
        "restore" => Ok(Reply::Bytes(viewer.restore())),
        "detach" => {
            viewer.detach();
            json(())
        }
        _ => unknown(operation),
    }
}
