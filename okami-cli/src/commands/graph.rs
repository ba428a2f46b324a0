//! `okami graph`.

use okami_core::{Connection, Graph, NodeKind, Workspace};

use super::process::absolute;
use crate::args::{GraphCommand, GraphFormat, NewNode};
use crate::failure::Result;
use crate::output;

pub(super) fn run(
    workspace: &Workspace,
    command: Option<GraphCommand>,
    format: GraphFormat,
    json: bool,
) -> Result<()> {
    let Some(command) = command else {
        let graph = workspace.graph()?;
        return match if json { GraphFormat::Json } else { format } {
            GraphFormat::Json => output::print_json(&graph),
            GraphFormat::Mermaid => output::print(&graph.to_mermaid()),
            GraphFormat::Text if graph.nodes.is_empty() => {
                output::print_lines(&format!("Nothing to show in {}.", workspace.root().display()))
            }
            // The paths that matter most are within the workspace, and read better from there.
            GraphFormat::Text => output::print(
                &graph.to_string().replace(&format!("({}/", workspace.root().display()), "("),
            ),
        };
    };
    let before = workspace.graph()?;
    change(workspace, command)?;
    let after = workspace.graph()?;
    note_consequences(workspace, &before, &after);
    if json { output::print_json(&after) } else { Ok(()) }
}

fn change(workspace: &Workspace, command: GraphCommand) -> Result<()> {
    Ok(match command {
        GraphCommand::Add(NewNode::Agent { name }) => workspace.add_agent(&name),
        GraphCommand::Add(NewNode::Terminal { name }) => workspace.add_terminal(&name),
        GraphCommand::Add(NewNode::File { name, path }) => {
            workspace.add_file(&name, absolute(Some(path))?)
        }
        GraphCommand::Add(NewNode::Spec { name, path }) => {
            workspace.add_spec(&name, absolute(Some(path))?)
        }
        GraphCommand::Remove { name } => workspace.remove_node(&name),
        GraphCommand::Connect { a, b, env, guardrail } => {
            let guardrail = guardrail.map(|name| name.parse()).transpose()?;
            let connection = env.into_iter().fold(Connection::new(a, b), Connection::with_env);
            workspace.connect(guardrail.into_iter().fold(connection, Connection::with_guardrail))
        }
        GraphCommand::Disconnect { a, b } => workspace.disconnect(&a, &b),
    }?)
}

/// Says what a change means beyond what was asked.
fn note_consequences(workspace: &Workspace, before: &Graph, after: &Graph) {
    let has_agent = |graph: &Graph| graph.nodes.iter().any(|node| node.kind == NodeKind::Agent);
    match (has_agent(before), has_agent(after)) {
        (false, true) => output::note(
            "agents now reach only the terminals that they are connected to, or opened",
        ),
        (true, false) => {
            output::note("no agent is declared now, so every agent reaches every terminal")
        }
        _ => {}
    }
    let is_changed =
        |one: &&Connection| !before.connections.contains(one) || !after.connections.contains(one);
    let changed = before
        .connections
        .iter()
        .chain(&after.connections)
        .filter(|one| one.env.is_some())
        .filter(is_changed);
    let ends: Vec<&String> = changed.flat_map(|one| [&one.a, &one.b]).collect();
    for node in after
        .nodes
        .iter()
        .filter(|node| matches!(node.kind, NodeKind::Terminal { .. }) && ends.contains(&&node.name))
    {
        if workspace
            .terminal(&node.name)
            .and_then(|terminal| terminal.info())
            .is_ok_and(|info| info.restart_pending)
        {
            output::note(&format!(
                "terminal {:?} keeps its variables until it is restarted",
                node.name
            ));
        }
    }
}
