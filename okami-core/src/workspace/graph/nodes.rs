//! Reading the graph, and adding, removing and connecting its nodes.

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;

use super::edit::{add_terminals_to, edit};
use crate::graph::{Connected, Connection, Graph, Node, NodeData, NodeKind};
use crate::model::Actor;
use crate::store::Stored;
use crate::workspace::context::Context;
use crate::workspace::gate::{Intent, check_is_person, check_reach};
use crate::workspace::lookup::newest_terminal;
use crate::{Error, ErrorCode, Result};

pub(crate) fn graph(context: &Context) -> Result<Graph> {
    let mut document = context.store.graph()?;
    let (terminals, now) = (add_terminals_to(context, &mut document)?, Timestamp::now());
    let reach = document.reach(&context.actor);
    let locate = |path: &str| {
        let path = context.root().join(path);
        path.canonicalize()
            .ok()
            .filter(|real| real.to_str().is_some())
            .map_or((path, true), |real| (real, false))
    };
    let mut nodes = Vec::new();
    for (name, data) in document.nodes.iter().map(|node| (&node.name, &node.data)) {
        let (shell, owner) = (terminals.get(name), data.owner());
        if !reach.has(name, owner) {
            continue;
        }
        let kind = match data {
            NodeData::Agent => NodeKind::Agent,
            NodeData::Terminal { owner } => {
                let open = shell.is_some_and(|shell| !shell.status.state.has_ended());
                NodeKind::Terminal { owner: owner.clone(), open }
            }
            NodeData::File { path } | NodeData::Spec { path } => match (data, locate(path)) {
                (NodeData::File { .. }, (path, missing)) => NodeKind::File { path, missing },
                (_, (path, missing)) => NodeKind::Spec { path, missing },
            },
            NodeData::Schedule(schedule) => NodeKind::Schedule {
                schedule: schedule.describe(name, document.terminal_of(name), now).into(),
            },
        };
        nodes.push(Node { name: name.clone(), kind });
    }
    let names: HashSet<&String> = nodes.iter().map(|node| &node.name).collect();
    let among =
        document.connections.iter().filter(|one| names.contains(&one.a) && names.contains(&one.b));
    Ok(Graph { connections: among.cloned().collect(), nodes })
}

pub(crate) fn add_agent(context: &Context, name: &str) -> Result<()> {
    edit(context, &[name], |document, _| {
        Actor::agent(name).and_then(|_| document.add(name, NodeData::Agent))
    })
}

pub(crate) fn add_terminal(context: &Context, name: &str) -> Result<()> {
    edit(context, &[name], |document, terminals| {
        let owner =
            terminals.get(name).map_or(Actor::Human, |removed| removed.record.owner.clone());
        document.add(name, NodeData::Terminal { owner })
    })
}

pub(crate) fn add_file(context: &Context, name: &str, path: impl AsRef<Path>) -> Result<()> {
    add_path(context, name, path.as_ref(), |path| NodeData::File { path })
}

pub(crate) fn add_spec(context: &Context, name: &str, path: impl AsRef<Path>) -> Result<()> {
    add_path(context, name, path.as_ref(), |path| NodeData::Spec { path })
}

fn add_path(
    context: &Context,
    name: &str,
    path: &Path,
    data: fn(String) -> NodeData,
) -> Result<()> {
    let whole = context.root().join(path);
    edit(context, &[name, &path.to_string_lossy()], |document, _| {
        let real = whole.canonicalize().map_err(|error| {
            Error::new(
                ErrorCode::NotFound,
                format!("cannot add {whole:?}: {error}; give a path that exists"),
            )
        })?;
        // Links stay as they are, and are followed anew whenever a shell starts.
        let kept = whole
            .strip_prefix(context.root())
            .unwrap_or(&whole)
            .to_str()
            .filter(|_| real.to_str().is_some());
        let kept = kept
            .ok_or_else(|| Error::invalid(format!("the path {real:?} is not UTF-8; rename it")))?;
        document.add(name, data(kept.to_owned()))
    })
}

pub(crate) fn remove_node(context: &Context, name: &str) -> Result<()> {
    edit(context, &[], |document, terminals| {
        let is_terminal = matches!(document.get(name), Some(NodeData::Terminal { .. }));
        if let Some(shell) = terminals.get(name).filter(|_| is_terminal) {
            if !shell.status.state.has_ended() {
                return Err(Error::new(
                    ErrorCode::Busy,
                    format!("terminal {name:?} is open; close it first"),
                ));
            }
            document.removed.insert(name.to_owned(), shell.record.id.clone());
        }
        document.remove(name)
    })
}

pub(crate) fn connect(context: &Context, connection: Connection) -> Result<Connected> {
    let mut connected = Connected::default();
    edit(context, &[connection.env.as_deref().unwrap_or_default()], |document, _| {
        connected = Connected::by(&connection, document);
        document.connect(connection.clone())
    })?;
    Ok(connected)
}

pub(crate) fn check_connection(context: &Context, connection: Connection) -> Result<Connected> {
    context.redacting(|| {
        check_is_person(context, "change the graph or a schedule")?;
        let mut document = context.store.graph()?;
        add_terminals_to(context, &mut document)?;
        let connected = Connected::by(&connection, &document);
        document.connect(connection).map(|()| connected)
    })
}

pub(crate) fn disconnect(context: &Context, a: &str, b: &str) -> Result<()> {
    edit(context, &[], |document, _| document.disconnect(a, b))
}

/// Refuses a process the name of a terminal that it would keep from being opened: one that the
/// graph stores, or one that this actor may not use.
pub(in crate::workspace) fn check_name_is_no_terminals(
    context: &Context,
    name: &str,
) -> Result<()> {
    let Some(document) = context.store.graph().ok().filter(|document| !document.nodes.is_empty())
    else {
        return Ok(());
    };
    let is_anothers = |shell: Stored| check_reach(context, &shell.record, Intent::Use).is_err();
    if document.get(name).and_then(NodeData::owner).is_some()
        || newest_terminal(context, name)?.is_some_and(is_anothers)
    {
        return Err(Error::invalid(format!("{name:?} is a terminal's name; pick another")));
    }
    Ok(())
}
