//! `okami terminal`.

use std::path::PathBuf;

use okami_core::{
    CommandState, CommandWaited, InputState, Log, OpenTerminal, Reason, Run, TerminalInfo, View,
    Wait, Workspace,
};
use serde_json::json;

use super::{attach, wait};
use crate::args::{TerminalCommand, TerminalView, absolute, command_line};
use crate::failure::Result;
use crate::table::{self, Column};
use crate::{console, open, output};

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: TerminalCommand, json: bool) -> Result<u8> {
    match command {
        TerminalCommand::List => list(workspace, json),
        TerminalCommand::Open { name, shell, no_rc, detached, unisolated, escalation } => {
            let mut terminal =
                OpenTerminal::new(&name).rc(!no_rc).cwd(absolute(".")?).unisolated(unisolated);
            if let Some(shell) = shell {
                terminal = terminal.shell(program(shell)?);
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
        TerminalCommand::Read { name, view, lines, offset } => {
            let view = match view {
                TerminalView::Screen => View::screen(),
                TerminalView::Tail => View::tail(lines.unwrap_or(50)),
                TerminalView::Buffer => {
                    View::buffer(Log::new().offset(offset).limit(lines.unwrap_or(200) as usize))
                }
            };
            let read = workspace.terminal(&name)?.read(view.max_chars(usize::MAX))?;
            output::report(json, &read, &read.page.text)
        }
        TerminalCommand::Run { name, timeout, wait_for_prompt, escalation, cmd } => {
            let until_end = Wait::new().timeout(timeout).ends_on_input(false).max_chars(usize::MAX);
            let run =
                Run::new(command_line(&cmd)?).wait_for_prompt(wait_for_prompt).wait(until_end);
            let run =
                escalation.reason.into_iter().fold(run.escalate(escalation.escalate), Run::reason);
            return conclude(&workspace.terminal(&name)?.run(run)?, json);
        }
        TerminalCommand::Share { name } => report(&workspace.terminal(&name)?.share()?, json),
        TerminalCommand::Restart { name } => report(&workspace.terminal(&name)?.restart()?, json),
        TerminalCommand::Close { name } => report(&workspace.terminal(&name)?.close()?, json),
    }
    .map(|()| 0)
}

/// A bare name is for `PATH` to find, and a path starts at the current folder.
fn program(given: PathBuf) -> Result<PathBuf> {
    if given.components().count() > 1 { absolute(given) } else { Ok(given) }
}

fn open_and_attach(workspace: &Workspace, terminal: OpenTerminal) -> Result<()> {
    attach::check_terminal()?;
    let (cols, rows) = console::size();
    let terminal = workspace.open_terminal(terminal.size(cols, rows))?;
    terminal.info()?.warnings.iter().for_each(output::warn);
    attach::run(workspace, terminal.name(), false)
}

/// Prints what came of a command, and returns the exit status.
fn conclude(ran: &CommandWaited, json: bool) -> Result<u8> {
    let (id, status) = (ran.command.command, wait::status(ran.command.exit_code));
    let (status, remark) = match (&ran.reason, ran.command.state) {
        (Reason::Timeout, _) => (wait::TIMED_OUT, Some(format!("timed out; command {id} goes on"))),
        (_, CommandState::Lost) => (wait::FAILED, Some(format!("command {id} was lost"))),
        (_, CommandState::Cancelled) => (status.max(1), Some("cancelled".to_owned())),
        _ => (status, ran.command.hint.clone()),
    };
    wait::conclude(json.then_some(ran), &ran.command.output, remark).map(|()| status)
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
        return output::print_lines(&format!("No terminals in {}.", workspace.root().display()));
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
