//! Running a parsed command line, down to its exit status.

mod attach;
mod call;
mod clean;
mod graph;
mod log;
mod mcp;
mod policy;
mod process;
mod ps;
mod render;
mod schedule;
mod terminal;
mod wait;

use std::path::Path;

use okami_core::{Actor, Clean, SandboxPolicy, Tool, Workspace};
use serde_json::json;

use crate::args::{Cli, Command, Global, ProcessCommand, ScheduleCommand, TerminalCommand};
use crate::failure::{Failure, Result};
use crate::output;

/// Returns the exit status.
pub(crate) fn run(Cli { command, global }: Cli) -> u8 {
    let json = global.json || matches!(command, Command::Call { .. });
    let is_wait = matches!(
        command,
        Command::Process { command: Some(ProcessCommand::Wait { .. }), .. }
            | Command::Terminal { command: Some(TerminalCommand::Run { .. }) }
    );
    match dispatch(command, &global) {
        Ok(status) => status,
        Err(Failure::OutputClosed) => 0,
        Err(Failure::Error(mut error)) => {
            let redactor = open(&global).map(|workspace| workspace.redactor()).unwrap_or_default();
            error["message"] =
                redactor.redact(error["message"].as_str().unwrap_or_default()).into();
            if !json || output::print_json(&json!({"error": error})).is_err() {
                output::note(error["message"].as_str().unwrap_or_default());
            }
            if is_wait { wait::FAILED } else { 1 }
        }
    }
}

fn dispatch(command: Command, global: &Global) -> Result<u8> {
    let json = global.json;
    let command = match command {
        Command::Ps(list) => ProcessCommand::List(list),
        Command::Process { command, list } => command.unwrap_or(ProcessCommand::List(list)),
        Command::Terminal { command } => {
            return terminal::run(&open(global)?, command.unwrap_or(TerminalCommand::List), json);
        }
        Command::Attach { name, read_only } => {
            return attach::run(&open(global)?, &name, read_only).map(|()| 0);
        }
        Command::Clean { deep, dry_run } => {
            let what = if deep { Clean::deep() } else { Clean::leftovers() };
            return clean::run(&open(global)?, what.dry_run(dry_run), json).map(|()| 0);
        }
        Command::Call { tool, arguments } => {
            return call::run(as_agent(open(global)?)?, &tool, arguments).map(|()| 0);
        }
        Command::Policy { command } => return policy::run(&open(global)?, command, json),
        Command::Graph { command, format } => {
            return graph::run(&open(global)?, command, format, json).map(|()| 0);
        }
        Command::Schedule { command } => {
            return schedule::run(&open(global)?, command.unwrap_or(ScheduleCommand::List), json)
                .map(|()| 0);
        }
        Command::Mcp => return mcp::run(as_agent(open_lasting(global)?)?).map(|()| 0),
        Command::Tools { format } => {
            let all: Vec<_> = Tool::all().iter().map(|tool| tool.definition(format)).collect();
            return output::print_json(&all).map(|()| 0);
        }
        Command::Render(render) => return render::run(&render, json).map(|()| 0),
    };
    let workspace = open(global)?;
    match command {
        ProcessCommand::List(list) => ps::run(&workspace, list.all, json),
        ProcessCommand::Start(start) => process::start(&workspace, start, json),
        ProcessCommand::Log { id, lines, follow } => {
            log::run(&workspace.process(&id)?, lines, follow, json)
        }
        ProcessCommand::Wait { id, timeout, pattern } => {
            return wait::run(&workspace.process(&id)?, timeout, pattern, json);
        }
        ProcessCommand::Signal { id, signal } => {
            process::report(&workspace.process(&id)?.signal(signal.parse()?)?, json)
        }
        ProcessCommand::Kill { id, grace } => process::report(
            &workspace.process(&id)?.kill(grace.unwrap_or(okami_core::Process::GRACE))?,
            json,
        ),
        ProcessCommand::Write(write) => process::write(&workspace, write, json),
        ProcessCommand::Clean { ttl_hours, dry_run } => {
            let what = Clean::finished().dry_run(dry_run);
            clean::run(&workspace, ttl_hours.map_or(what, |ttl| what.ttl(ttl)), json)
        }
    }
    .map(|()| 0)
}

/// For a command that ends at once, and so could keep nothing ephemeral.
fn open(global: &Global) -> Result<Workspace> {
    open_lasting(global).map(Workspace::without_ephemeral)
}

/// The tools are an agent's, though none was named.
fn as_agent(workspace: Workspace) -> Result<Workspace> {
    Ok(if *workspace.actor() == Actor::Human { workspace.agent("agent")? } else { workspace })
}

fn open_lasting(global: &Global) -> Result<Workspace> {
    let of_agent = global.agent_workspace.as_ref().map(|name| Path::new("agents").join(name));
    let workspace = Workspace::discover(global.workspace.as_deref().or(of_agent.as_deref()))?;
    let workspace = match global.sandbox {
        Some(mode) => workspace.with_policy(SandboxPolicy::new(mode))?,
        None => workspace,
    };
    Ok(global.actor.as_ref().map_or(Ok(workspace.clone()), |name| workspace.agent(name))?)
}

/// Shows what the settings say in vain. Bad settings are for whatever needs them to report.
fn warn_of_settings(workspace: &Workspace) {
    for warning in workspace.settings().iter().flat_map(|settings| &settings.warnings) {
        output::note(&format!("warning: {warning}"));
    }
}
