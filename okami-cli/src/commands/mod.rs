//! Running a parsed command line, down to its exit status.

mod approvals;
mod attach;
mod call;
mod clean;
mod completions;
mod doctor;
mod exec;
mod graph;
mod history;
mod install;
mod log;
mod mcp;
mod policy;
mod process;
mod ps;
mod render;
mod schedule;
mod screenshot;
mod terminal;
mod top;
mod wait;
mod web;

pub(crate) use completions::answer as complete;
use okami_core::Clean;
use serde_json::json;

use crate::args::{Cli, Command, Global, ProcessCommand, ScheduleCommand, TerminalCommand};
use crate::failure::{Failure, Result};
use crate::{open, output};

const SKILL: &str = include_str!("../../skill/SKILL.md");

/// Returns the exit status.
pub(crate) fn run(Cli { command, global }: Cli) -> u8 {
    let json = global.json || matches!(command, Command::Call { .. });
    let is_wait = matches!(
        command,
        Command::Process { command: Some(ProcessCommand::Wait { .. }), .. }
            | Command::Exec(_)
            | Command::Terminal {
                command: Some(TerminalCommand::Run { .. } | TerminalCommand::Wait { .. })
            }
    );
    match dispatch(command, &global) {
        Ok(status) => status,
        Err(Failure::OutputClosed) => 0,
        Err(Failure::Error(mut error)) => {
            let message = open::redactor(&global)
                .redact(error["message"].as_str().unwrap_or_default())
                .into_owned();
            error["message"] = message.as_str().into();
            if !json || output::print_json(&json!({"error": error})).is_err() {
                output::note(&message);
            }
            if is_wait { wait::FAILED } else { 1 }
        }
    }
}

fn dispatch(command: Command, global: &Global) -> Result<u8> {
    let (json, workspace) = (global.json, || open::briefly(global));
    let done = |result: Result<()>| result.map(|()| 0);
    match command {
        Command::Ps(list) => done(ps::run(&workspace()?, list.all, json)),
        Command::History(given) => done(history::run(&workspace()?, given, json)),
        Command::Top => top::run(workspace()?, json),
        Command::Web { port, no_open } => done(web::run(workspace()?, port, !no_open, json)),
        Command::Process { command, list } => {
            process::run(&workspace()?, command.unwrap_or(ProcessCommand::List(list)), json)
        }
        Command::Exec(given) => exec::run(&workspace()?, given, json),
        Command::File { command } => done(exec::file(&workspace()?, command)),
        Command::Terminal { command } => {
            terminal::run(&workspace()?, command.unwrap_or(TerminalCommand::List), json)
        }
        Command::Attach { name, read_only } => done(attach::run(&workspace()?, &name, read_only)),
        Command::Screenshot(given) => done(screenshot::run(&workspace()?, given, json)),
        Command::Graph { command, format } => {
            done(graph::run(&workspace()?, command, format, json))
        }
        Command::Schedule { command } => {
            done(schedule::run(&workspace()?, command.unwrap_or(ScheduleCommand::List), json))
        }
        Command::Clean { deep, dry_run } => {
            let what = if deep { Clean::deep() } else { Clean::leftovers() };
            done(clean::run(&workspace()?, what.dry_run(dry_run), json))
        }
        Command::Call { tool, arguments } => {
            done(call::run(&open::as_agent(workspace()?)?, &tool, arguments))
        }
        Command::Mcp(options) => {
            let host = open::as_host(global)?;
            let agent = open::as_agent(open::as_named(host.clone(), global)?)?;
            done(mcp::run(agent, host, options))
        }
        Command::Tools { format, tools } => done(output::print_json(&tools.definitions(format))),
        Command::Skill if json => done(output::print_json(&json!({"skill": SKILL}))),
        Command::Skill => done(output::print(SKILL)),
        Command::Operations => done(output::print_json(&okami_core::operations::describe())),
        Command::Policy { command } => policy::run(&workspace()?, command, json),
        Command::Approvals => done(approvals::list(&workspace()?, json)),
        Command::Approve { id } => {
            done(approvals::report("Approved", &workspace()?.approve(&id)?, json))
        }
        Command::Deny { id } => done(approvals::report("Denied", &workspace()?.deny(&id)?, json)),
        Command::Render(render) => done(render::run(&render, json)),
        Command::Doctor => doctor::run(&workspace()?, json),
        Command::Install { address, program } => done(install::run(&address, program, json)),
        Command::Serve => done(Ok(okami_core::serve()?)),
        Command::Completions { shell } => done(completions::run(shell)),
    }
}
