//! `okami process`.

use okami_core::{Clean, Input, Process, ProcessInfo, Start, Workspace};

use super::{clean, log, ps, wait};
use crate::args::{self, ProcessCommand, absolute, command_line};
use crate::failure::Result;
use crate::{describe, open, output};

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: ProcessCommand, json: bool) -> Result<u8> {
    let report = |info: ProcessInfo| output::report(json, &info, &describe::summary(&info));
    match command {
        ProcessCommand::List(list) => ps::run(workspace, list.all, json),
        ProcessCommand::Start(given) => start(workspace, given, json),
        ProcessCommand::Log { id, lines, follow } => {
            log::run(&workspace.process(&id)?, lines, follow, json)
        }
        ProcessCommand::Wait { id, timeout, pattern } => {
            return wait::run(&workspace.process(&id)?, timeout, pattern, json);
        }
        ProcessCommand::Signal { id, signal } => {
            report(workspace.process(&id)?.signal(signal.parse()?)?)
        }
        ProcessCommand::Kill { id, grace } => {
            report(workspace.process(&id)?.kill(grace.unwrap_or(Process::GRACE))?)
        }
        ProcessCommand::Write(given) => write(workspace, given, json),
        ProcessCommand::Clean { ttl_hours, dry_run } => {
            let what = ttl_hours.into_iter().fold(Clean::finished(), Clean::ttl);
            clean::run(workspace, what.dry_run(dry_run), json)
        }
    }
    .map(|()| 0)
}

fn start(workspace: &Workspace, given: args::Start, json: bool) -> Result<()> {
    let (cmd, cwd) = (command_line(&given.cmd)?, absolute(given.cwd.unwrap_or(".".into()))?);
    let mut start = Start::new(cmd).cwd(cwd).interactive(given.interactive).notify(given.notify);
    start = given.watch.into_iter().fold(start, Start::watch);
    start = given.name.into_iter().fold(start, Start::name);
    start = given.max_runtime.into_iter().fold(start, Start::max_runtime);
    start = given
        .escalation
        .reason
        .into_iter()
        .fold(start.escalate(given.escalation.escalate), Start::reason);
    open::warn_of_settings(workspace);
    let process = workspace.start(start)?;
    if json { output::print_json(&process.info()?) } else { output::print_lines(process.id()) }
}

fn write(workspace: &Workspace, given: args::Write, json: bool) -> Result<()> {
    let input = match given.text {
        Some(text) if !given.no_submit => Input::line(text),
        text => Input::text(text.unwrap_or_default()),
    };
    let input = input.then_keys(given.key);
    let written =
        workspace.process(&given.id)?.write(if given.eof { input.then_eof() } else { input })?;
    if json { output::print_json(&written) } else { Ok(()) }
}
