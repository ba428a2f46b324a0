//! `okami graph`.

use std::collections::HashSet;

use okami_core::{Connection, Graph, NodeKind, Workspace};

use crate::args::{GraphCommand, GraphFormat, NewNode, absolute};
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
            GraphFormat::Text => output::print(&graph.to_text_from(workspace.root())),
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
            workspace.add_file(&name, absolute(path)?)
        }
        GraphCommand::Add(NewNode::Spec { name, path }) => {
            workspace.add_spec(&name, absolute(path)?)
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
    let (old, new) = (variables(before), variables(after));
    let ends: HashSet<&str> =
        old.symmetric_difference(&new).flat_map(|&[a, b, _]| [a, b]).collect();
    for node in after.nodes.iter().filter(|node| ends.contains(&*node.name)) {
        let info = || workspace.terminal(&node.name)?.info();
        if matches!(node.kind, NodeKind::Terminal { open: true, .. })
            && info().is_ok_and(|info| info.restart_pending)
        {
            let name = &node.name;
            output::note(&format!("terminal {name:?} keeps its variables until it is restarted"));
        }
    }
}

/// The two ends and the variable of each connection that has one.
fn variables(graph: &Graph) -> HashSet<[&str; 3]> {
    graph.connections.iter().filter_map(|one| Some([&*one.a, &one.b, one.env.as_ref()?])).collect()
}
