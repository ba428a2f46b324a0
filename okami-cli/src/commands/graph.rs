//! `okami graph`.

use std::collections::HashSet;

use okami_core::{Backend, Connected, Connection, Graph, NodeKind, Permissions, Workspace};
use serde::Serialize;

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
            GraphFormat::Text if graph.nodes.is_empty() => output::print_lines(&format!(
                "Nothing to show in {}.",
                crate::describe::place(workspace)
            )),
            GraphFormat::Text => output::print(&graph.to_text_from(workspace.root())),
        };
    };
    if let GraphCommand::Permissions { agent } = &command {
        let permissions = workspace.permissions(agent)?;
        return output::report(json, &permissions, &describe_permissions(&permissions));
    }
    let before = workspace.graph()?;
    let connected = change(workspace, command)?;
    let after = workspace.graph()?;
    note_consequences(workspace, &before, &after);
    let gains = connected.iter().flat_map(|connected| &connected.gains);
    gains.for_each(|gain| output::note(&gain.to_string()));
    if json { output::print_json(&Changed { graph: after, connected }) } else { Ok(()) }
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    graph: Graph,
    #[serde(flatten)]
    connected: Option<Connected>,
}

fn change(workspace: &Workspace, command: GraphCommand) -> Result<Option<Connected>> {
    match command {
        GraphCommand::Add(NewNode::Agent { name }) => workspace.add_agent(&name),
        GraphCommand::Add(NewNode::Terminal { name }) => workspace.add_terminal(&name),
        GraphCommand::Add(NewNode::File { name, path }) => {
            workspace.add_file(&name, absolute(workspace, path)?)
        }
        GraphCommand::Add(NewNode::Spec { name, path }) => {
            workspace.add_spec(&name, absolute(workspace, path)?)
        }
        GraphCommand::Remove { name } => workspace.remove_node(&name),
        GraphCommand::Connect { a, b, env, guardrail } => {
            let guardrail = guardrail.map(|name| name.parse()).transpose()?;
            let connection = env.into_iter().fold(Connection::new(a, b), Connection::with_env);
            let connection = guardrail.into_iter().fold(connection, Connection::with_guardrail);
            return Ok(Some(workspace.connect(connection)?));
        }
        GraphCommand::Disconnect { a, b } => workspace.disconnect(&a, &b),
        GraphCommand::Permissions { .. } => Ok(()),
    }?;
    Ok(None)
}

fn describe_permissions(permissions: &Permissions) -> String {
    let terminals = permissions.terminals.iter().map(|terminal| {
        let how = match terminal.backend {
            _ if terminal.read_only => "reads only".into(),
            Some(Backend::Local) => "runs commands, unconfined".into(),
            Some(backend) => format!("runs commands, {backend}"),
            None => "can open it".into(),
        };
        format!("{}: {how}", terminal.name)
    });
    let writable = permissions.writable.clone().unwrap_or(vec!["all that you can".into()]);
    let network = if permissions.network { "with" } else { "without" };
    let jobs =
        format!("{}, in mode {}, {network} a network", permissions.backend, permissions.mode);
    let rows =
        [("terminals", terminals.collect()), ("its jobs", vec![jobs]), ("they write", writable)];
    let row = |(label, values): (&str, Vec<String>)| {
        let values = Vec::from_iter(values.iter().map(|value| output::one_line(value)));
        let values = values.join(&format!("\n{:12}", ""));
        format!("{label:12}{}", if values.is_empty() { "none" } else { &values })
    };
    rows.map(row).join("\n")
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
