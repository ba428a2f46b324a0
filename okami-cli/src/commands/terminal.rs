//! `okami terminal`.

use okami_core::{
    CommandState, InputState, Log, OpenTerminal, Reason, Run, TerminalInfo, View, Wait, Workspace,
};
use serde_json::json;

use super::{attach, process, wait};
use crate::args::{TerminalCommand, TerminalView};
use crate::failure::Result;
use crate::output;
use crate::table::{self, Column};

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: TerminalCommand, json: bool) -> Result<u8> {
    let report = |info: TerminalInfo| {
        if !info.process.state.has_ended() {
            warn(&info);
        }
        if json { output::print_json(&info) } else { output::print_lines(&summary(&info)) }
    };
    match command {
        TerminalCommand::List => list(workspace, json),
        TerminalCommand::Open { name, shell, detached, unisolated } => {
            let mut open =
                OpenTerminal::new(&name).cwd(process::absolute(None)?).unisolated(unisolated);
            if let Some(shell) = shell {
                open = open.shell(if shell.components().count() > 1 {
                    process::absolute(Some(shell))?
                } else {
                    shell
                });
            }
            super::warn_of_settings(workspace);
            if detached || json {
                return report(workspace.open_terminal(open)?.info()?).map(|()| 0);
            }
            attach::settings()?;
            let (cols, rows) = attach::size();
            warn(&workspace.open_terminal(open.size(cols, rows))?.info()?);
            attach::run(workspace, &name, false)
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
            if json { output::print_json(&read) } else { output::print_lines(&read.page.text) }
        }
        TerminalCommand::Run { name, timeout, wait_for_prompt, cmd } => {
            let until_end = Wait::new().timeout(timeout).ends_on_input(false).max_chars(usize::MAX);
            let run = Run::new(process::command_line(&cmd)?)
                .wait_for_prompt(wait_for_prompt)
                .wait(until_end);
            let ran = workspace.terminal(&name)?.run(run)?;
            let command = &ran.command;
            let (status, remark) = match (&ran.reason, command.state) {
                (Reason::Timeout, _) => (
                    wait::TIMED_OUT,
                    Some(format!("timed out; command {} goes on", command.command)),
                ),
                (_, CommandState::Lost) => {
                    (wait::FAILED, Some(format!("command {} was lost", command.command)))
                }
                (_, CommandState::Cancelled) => {
                    (wait::status(command.exit_code).max(1), Some("cancelled".to_owned()))
                }
                _ => (wait::status(command.exit_code), None),
            };
            return wait::conclude(json.then_some(&ran), &command.output, remark).map(|()| status);
        }
        TerminalCommand::Share { name } => report(workspace.terminal(&name)?.share()?),
        TerminalCommand::Restart { name } => report(workspace.terminal(&name)?.restart()?),
        TerminalCommand::Close { name } => report(workspace.terminal(&name)?.close()?),
    }
    .map(|()| 0)
}

fn warn(info: &TerminalInfo) {
    info.warnings.iter().for_each(|warning| output::note(&format!("warning: {warning}")));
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

fn summary(info: &TerminalInfo) -> String {
    format!(
        "{} ({}): {}",
        info.process.name.as_deref().unwrap_or_default(),
        info.process.id,
        state(info)
    )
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
