//! Keeping the layout of the graph's nodes.

use std::collections::{BTreeMap, HashSet};

use super::nodes::graph;
use crate::graph::Placement;
use crate::workspace::context::Context;
use crate::workspace::gate::check_is_person;
use crate::{Error, ErrorCode, Result};

fn names(context: &Context) -> Result<HashSet<String>> {
    Ok(graph(context)?.nodes.into_iter().map(|node| node.name).collect())
}

pub(crate) fn layout(context: &Context) -> Result<BTreeMap<String, Placement>> {
    let (mut placed, names) = (context.store.canvas()?, names(context)?);
    placed.retain(|name, _| names.contains(name));
    Ok(placed)
}

pub(crate) fn place(context: &Context, name: &str, placement: Placement) -> Result<()> {
    context.redacting(|| {
        check_is_person(context, "move a node")?;
        placement.check()?;
        let names = names(context)?;
        if !names.contains(name) {
            let message = format!("there is no node {name:?} in the graph; add it first");
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        context.store.edit_canvas(|placed| {
            placed.retain(|name, _| names.contains(name));
            placed.insert(name.to_owned(), placement);
        })
    })
}
