//! Where the person has put each node of the graph.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::{documents, files};
use crate::graph::Placement;
use crate::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
struct Canvas {
    nodes: BTreeMap<String, Placement>,
}

fn path(layout: &Layout) -> PathBuf {
    layout.root().join("canvas.json")
}

/// One that is damaged counts as empty, since nothing but the picture depends on it.
pub(super) fn read(layout: &Layout) -> BTreeMap<String, Placement> {
    let canvas = documents::load::<Canvas>(&path(layout));
    let mut nodes = canvas.inspect_err(|error| log::warn!("{error}")).unwrap_or_default().nodes;
    nodes.retain(|_, placement| placement.check().is_ok());
    nodes
}

pub(super) fn edit(
    layout: &Layout,
    edit: impl FnOnce(&mut BTreeMap<String, Placement>),
) -> Result<()> {
    documents::locked(&layout.root().join("canvas.lock"), || {
        let (mut nodes, path) = (read(layout), path(layout));
        edit(&mut nodes);
        documents::json(&Canvas { nodes })
            .and_then(|bytes| files::replace(&path, &bytes))
            .map_err(|error| Error::io(format_args!("write {}", path.display()), error))
    })
}
