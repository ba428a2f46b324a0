//! `okami process`.

use okami_core::{Clean, Process, ProcessInfo, Start, Workspace};

use super::wait::Goal;
use super::{clean, log, ps, wait};
use crate::args::{self, ProcessCommand, absolute, command_line};
use crate::failure::Result;
use crate::{describe, input, open, output};

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: ProcessCommand, json: bool) -> Result<u8> {
    let report = |info: ProcessInfo| output::report(json, &info, &describe::summary(&info));
    match command {
        ProcessCommand::List(list) => ps::run(workspace, list.all, json),
        ProcessCommand::Start(given) => start(workspace, given, json),
        ProcessCommand::Log { id, lines, follow, grep } => match grep.log() {
            Some(search) => {
                let search = search.limit(lines as usize).max_chars(usize::MAX);
                let page = workspace.process(&id)?.log(search)?;
                log::print_matches(json.then_some(&page), &page)
            }
            None => log::run(&workspace.process(&id)?, lines, follow, json),
        },
        ProcessCommand::Wait { id, waiting } => {
            let goal = Goal { has_pattern: waiting.stops.pattern.is_some(), is_answer: false };
            return wait::report_process(
                &workspace.process(&id)?.wait(waiting.wait())?,
                goal,
                json,
            );
        }
        ProcessCommand::Signal { id, signal } => {
            report(workspace.process(&id)?.signal(signal.parse()?)?)
        }
        ProcessCommand::Kill { id, grace } => {
            report(workspace.process(&id)?.kill(grace.unwrap_or(Process::GRACE))?)
        }
        ProcessCommand::Write(given) => return write(workspace, given, json),
        ProcessCommand::Clean { ttl_hours, dry_run } => {
            let what = ttl_hours.into_iter().fold(Clean::finished(), Clean::ttl);
            clean::run(workspace, what.dry_run(dry_run), json)
        }
    }
    .map(|()| 0)
}

fn start(workspace: &Workspace, given: args::Start, json: bool) -> Result<()> {
    let (cmd, cwd) =
        (command_line(&given.cmd)?, absolute(workspace, given.cwd.unwrap_or(".".into()))?);
    let mut start = Start::new(cmd).cwd(cwd).interactive(given.interactive).notify(given.notify);
    start =
        given.stdin.as_deref().map(input::read).transpose()?.into_iter().fold(start, Start::stdin);
    start =
        given.cols.zip(given.rows).into_iter().fold(start, |it, (cols, rows)| it.size(cols, rows));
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

fn write(workspace: &Workspace, given: args::Write, json: bool) -> Result<u8> {
    let (process, input) = (workspace.process(&given.id)?, given.typing.input(given.text));
    let input = if given.eof { input.then_eof() } else { input };
    if let Some(wait) = given.typing.wait() {
        let goal = Goal { has_pattern: given.typing.stops.pattern.is_some(), is_answer: true };
        return wait::report_process(&process.write_and_wait(input, wait)?, goal, json);
    }
    let written = process.write(input)?;
    if json { output::print_json(&written).map(|()| 0) } else { Ok(0) }
}
