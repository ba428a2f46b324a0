//! The graph of agents, terminals and files.

use serde_json::Value;

use crate::args::Text;
use crate::boundary::{give, run};
use crate::bytes::Bytes;
use crate::call::call;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// The `nodes` that this actor reaches, and their `connections`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_read(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "read_graph").answer(out)
}

/// The same as a drawing. `format` is "text" or "mermaid".
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_draw(
    workspace: Option<&Workspace>,
    format: Text,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || {
        let graph: Value = call(workspace, "graph").get()?;
        let format = format.required("format")?;
        let unknown =
            || Error::invalid(format!("there is no format {format:?}; use text or mermaid"));
        graph[format].as_str().map(Bytes::new).ok_or_else(unknown)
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
        let operation = match kind.required("kind")? {
            kind @ ("agent" | "terminal" | "file" | "spec") => format!("add_{kind}"),
            kind => {
                return Err(Error::invalid(format!(
                    "cannot add a {kind:?}; use agent, terminal, file or spec"
                )));
            }
        };
        let add = call(workspace, &operation).text("name", &name);
        let add = match path.optional("path")? {
            Some(path) => add.value("path", path),
            None => add,
        };
        add.get_optional::<Value>().map(drop)
    })
}

/// Removes a node and its connections.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_remove(
    workspace: Option<&Workspace>,
    name: Text,
) -> Option<Box<Error>> {
    call(workspace, "remove_node").text("name", &name).run()
}

/// Connects two nodes. Options: `env`, `guardrail`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_connect(
    workspace: Option<&Workspace>,
    a: Text,
    b: Text,
    options: Text,
) -> Option<Box<Error>> {
    call(workspace, "connect").options(&options).text("a", &a).text("b", &b).run()
}

/// The `gains` that connecting two nodes would give: each `agent`, with the `terminals` that it would
/// reach besides. It changes nothing. Options: as for `okami_graph_connect`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_check_connection(
    workspace: Option<&Workspace>,
    a: Text,
    b: Text,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "check_connection").options(&options).text("a", &a).text("b", &b).answer(out)
}

/// The `nodes` and `terminals` that an agent reaches, and the `backend` and `writable` paths of its jobs.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_permissions(
    workspace: Option<&Workspace>,
    agent: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "permissions").text("agent", &agent).answer(out)
}

/// Removes the connection between two nodes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_graph_disconnect(
    workspace: Option<&Workspace>,
    a: Text,
    b: Text,
) -> Option<Box<Error>> {
    call(workspace, "disconnect").text("a", &a).text("b", &b).run()
}
