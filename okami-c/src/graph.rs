//! The graph of agents, terminals and files.

use okami_core::Connection;
use serde::Deserialize;

use crate::args::{Text, need, with};
use crate::boundary::{answer, give, run};
use crate::bytes::Bytes;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::{Workspace, opened};

/// The `nodes` that this actor reaches, and their `connections`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_read(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(opened(workspace)?.graph()?))
}

/// The same as a drawing. `format` is "text" or "mermaid".
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_draw(
    workspace: Option<&Workspace>,
    format: Text,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || {
        let graph = opened(workspace)?.graph()?;
        match format.required("format")? {
            "text" => Ok(Bytes::new(graph.to_string())),
            "mermaid" => Ok(Bytes::new(graph.to_mermaid())),
            other => {
                Err(Error::invalid(format!("there is no format {other:?}; use text or mermaid")))
            }
        }
    })
}

/// Adds a node. `kind` is "agent" or "terminal", with NULL for `path`, or "file" or "spec".
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_add(
    workspace: Option<&Workspace>,
    kind: Text,
    name: Text,
    path: Text,
) -> Option<Box<Error>> {
    run(|| {
        let (workspace, name) = (opened(workspace)?, name.required("name")?);
        Ok(match (kind.required("kind")?, path.optional("path")?) {
            ("agent", None) => workspace.add_agent(name),
            ("terminal", None) => workspace.add_terminal(name),
            ("file", path) => workspace.add_file(name, need(path, "path")?),
            ("spec", path) => workspace.add_spec(name, need(path, "path")?),
            (kind, _) => {
                let kinds = "agent or terminal with no path, or file or spec with one";
                return Err(Error::invalid(format!("cannot add this {kind:?}; use {kinds}")));
            }
        }?)
    })
}

/// Removes a node and its connections.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_remove(
    workspace: Option<&Workspace>,
    name: Text,
) -> Option<Box<Error>> {
    run(|| Ok(opened(workspace)?.remove_node(name.required("name")?)?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConnectOptions {
    env: Option<String>,
    guardrail: Option<String>,
}

/// Connects two nodes. Options: `env`, `guardrail`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_connect(
    workspace: Option<&Workspace>,
    a: Text,
    b: Text,
    options: Text,
) -> Option<Box<Error>> {
    run(|| {
        let options: ConnectOptions = options.parse("options")?;
        let guardrail = options.guardrail.as_deref().map(str::parse).transpose()?;
        let connection = Connection::new(a.required("a")?, b.required("b")?);
        let connection = with(connection, options.env, Connection::with_env);
        Ok(opened(workspace)?.connect(with(connection, guardrail, Connection::with_guardrail))?)
    })
}

/// Removes the connection between two nodes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_disconnect(
    workspace: Option<&Workspace>,
    a: Text,
    b: Text,
) -> Option<Box<Error>> {
    run(|| Ok(opened(workspace)?.disconnect(a.required("a")?, b.required("b")?)?))
}
