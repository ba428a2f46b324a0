//! `okami terminal`.

use std::path::PathBuf;

use okami_core::{InputState, OpenTerminal, Run, TerminalInfo, View, Wait, Workspace};
use serde_json::json;

use super::wait::Goal;
use super::{attach, log, wait};
use crate::args::{TerminalCommand, TerminalView, absolute, command_line};
use crate::failure::Result;
use crate::table::{self, Column};
use crate::{console, open, output};

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: TerminalCommand, json: bool) -> Result<u8> {
    match command {
        TerminalCommand::List => list(workspace, json),
        TerminalCommand::Open { name, shell, no_rc, detached, unisolated, escalation } => {
            let mut terminal = OpenTerminal::new(&name)
                .rc(!no_rc)
                .cwd(absolute(workspace, ".")?)
                .unisolated(unisolated);
            if let Some(shell) = shell {
                terminal = terminal.shell(program(workspace, shell)?);
            }
            terminal = escalation
                .reason
                .into_iter()
                .fold(terminal.escalate(escalation.escalate), OpenTerminal::reason);
            open::warn_of_settings(workspace);
            if detached || json {
                report(&workspace.open_terminal(terminal)?.info()?, json)
            } else {
                open_and_attach(workspace, terminal)
            }
        }
        TerminalCommand::Read { name, view, lines, offset, grep } => {
            let view = match grep.log().map_or(view, |_| TerminalView::Buffer) {
                TerminalView::Screen => View::screen(),
                TerminalView::Tail => View::tail(lines.unwrap_or(50)),
                TerminalView::Buffer => View::buffer(
                    grep.log()
                        .unwrap_or_default()
                        .offset(offset)
                        .limit(lines.unwrap_or(200) as usize),
                ),
            };
            let read = workspace.terminal(&name)?.read(view.max_chars(usize::MAX))?;
            match read.page.line_numbers {
                Some(_) => log::print_matches(json.then_some(&read), &read.page),
                None if json => output::print_json(&read),
                None => output::print_lines(&read.page.text)
                    .map(|()| wait::note_highlights(&read.highlights.unwrap_or_default())),
            }
        }
        TerminalCommand::Run { name, timeout, cwd, wait_for_prompt, escalation, cmd } => {
            let until_end = Wait::new().timeout(timeout).ends_on_input(false).max_chars(usize::MAX);
            let run =
                Run::new(command_line(&cmd)?).wait_for_prompt(wait_for_prompt).wait(until_end);
            let run = cwd
                .map(|cwd| absolute(workspace, cwd))
                .transpose()?
                .into_iter()
                .fold(run, Run::cwd);
            let run =
                escalation.reason.into_iter().fold(run.escalate(escalation.escalate), Run::reason);
            let goal = Goal { has_pattern: false, is_answer: false };
            return wait::report_command(&workspace.terminal(&name)?.run(run)?, goal, json);
        }
        TerminalCommand::Wait { name, command, waiting } => {
            let (terminal, wait) =
                (workspace.terminal(&name)?, waiting.wait().max_chars(usize::MAX));
            let waited = match command {
                Some(command) => terminal.wait(command, wait)?,
                None => terminal.wait_last(wait)?,
            };
            let goal = Goal { has_pattern: waiting.stops.pattern.is_some(), is_answer: false };
            return wait::report_command(&waited, goal, json);
        }
        TerminalCommand::Write { name, text, typing } => {
            let (terminal, input) = (workspace.terminal(&name)?, typing.input(text));
            if let Some(wait) = typing.wait() {
                let goal = Goal { has_pattern: typing.stops.pattern.is_some(), is_answer: true };
                return wait::report_command(&terminal.write_and_wait(input, wait)?, goal, json);
            }
            let written = terminal.write(input)?;
            if json { output::print_json(&written) } else { Ok(()) }
        }
        TerminalCommand::Cancel { name, command } => {
            let terminal = workspace.terminal(&name)?;
            let ended = match command {
                Some(command) => terminal.cancel(command)?,
                None => terminal.cancel_running()?,
            };
            let state = json!(ended.state);
            let state = state.as_str().unwrap_or_default();
            output::report(json, &ended, &format!("{} in {name}: {state}", ended.command))
        }
        TerminalCommand::Share { name } => report(&workspace.terminal(&name)?.share()?, json),
        TerminalCommand::Restart { name } => report(&workspace.terminal(&name)?.restart()?, json),
        TerminalCommand::Close { name } => report(&workspace.terminal(&name)?.close()?, json),
    }
    .map(|()| 0)
}

/// A bare name is for `PATH` to find, and a path starts at the current folder.
fn program(workspace: &Workspace, given: PathBuf) -> Result<PathBuf> {
    if given.components().count() > 1 { absolute(workspace, given) } else { Ok(given) }
}

fn open_and_attach(workspace: &Workspace, terminal: OpenTerminal) -> Result<()> {
    attach::check_terminal()?;
    let (cols, rows) = console::size();
    let terminal = workspace.open_terminal(terminal.size(cols, rows))?;
    terminal.info()?.warnings.iter().for_each(output::warn);
    attach::run(workspace, terminal.name(), false)
}

fn report(info: &TerminalInfo, json: bool) -> Result<()> {
    if !info.process.state.has_ended() {
        info.warnings.iter().for_each(output::warn);
    }
    let (name, id) = (info.process.name.as_deref().unwrap_or_default(), &info.process.id);
    output::report(json, info, &format!("{name} ({id}): {}", state(info)))
}

fn state(info: &TerminalInfo) -> String {
    let input = match info.input {
        _ if info.process.state.has_ended() => "closed",
        InputState::Free => "free",
        InputState::HumanTyping => "typing",
        InputState::Busy => "busy",
        InputState::Secret => "password",
        _ => "unknown",
    };
    let (shared, restart) =
        (info.shared.then_some("shared"), info.restart_pending.then_some("restart pending"));
    [Some(input), shared, restart].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn list(workspace: &Workspace, json: bool) -> Result<()> {
    let all = workspace.terminals()?;
    if json {
        return output::print_json(&json!({"terminals": all}));
    }
    if all.is_empty() {
        return output::print_lines(&format!(
            "No terminals in {}.",
            crate::describe::place(workspace)
        ));
    }
    let rows = || all.iter();
    table::print(vec![
        Column::plain("NAME", rows().map(|one| one.process.name.as_deref().unwrap_or_default()))
            .at_most(16),
        Column::plain("OWNER", rows().map(|one| one.process.owner.name())).at_most(10),
        Column::plain("STATE", rows().map(state)),
        Column::plain("ATTACHED", rows().map(|one| one.attached.to_string())),
        Column::plain(
            "SHELL",
            rows().map(|one| one.process.cmd.rsplit('/').next().unwrap_or_default()),
        )
        .at_most(8),
        Column::plain("FOLDER", rows().map(|one| &one.process.cwd)),
    ])
}
