//! Saying why a terminal takes no command: the cause, whose it is, and a way out.

use super::follow::{Successor, successor};
use super::state::Shell;
use crate::arbiter::{ShellPhase, Verdict};
use crate::model::{Actor, State};
use crate::session::console::Console;
use crate::{Error, ErrorCode};

const WITHOUT_RC: &str = "close it and open it with rc: false (--no-rc)";

/// The start of `text`, quoted.
fn brief(text: &str) -> String {
    const CHARS: usize = 80;
    let cut = if text.trim().chars().count() > CHARS { "…" } else { "" };
    format!("{:?}", text.trim().chars().take(CHARS).collect::<String>() + cut)
}

/// What an rc file runs is in the shell's own group, so its leader would not tell.
fn newest_program(console: &Console) -> Option<String> {
    console.kernel.programs().into_iter().rfind(|one| one.in_foreground)?.names.into_iter().next()
}

/// Such as `command c3 of "builder" ("make test")`.
pub(in crate::session) fn describe_running(shell: &Shell) -> Option<String> {
    let command = shell.commands.running.as_ref()?;
    let cmd = brief(&shell.setup.redactor.redact(&command.cmd));
    Some(format!("command {} of {:?} ({cmd})", command.id, command.owner.name()))
}

/// Why no prompt is in sight, with the way out.
pub(in crate::session) fn trouble(shell: &Shell, console: &Console) -> String {
    let program = newest_program(console).unwrap_or_else(|| "a program".into());
    let shown = console.display.decoder.redacted(shell.setup.redactor.clone());
    let shown = brief(shown.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default());
    match successor(shell, console) {
        _ if console.status.state == State::Stopped => {
            "the shell is stopped; send it the signal CONT".into()
        }
        _ if shell.local.dialect.is_none() && shell.is_starting() => {
            format!(
                "Okami has no hooks for {program}; close it and open it with bash, zsh, fish or sh"
            )
        }
        Some(Successor::Other(name)) if shell.is_starting() => {
            format!(
                "the shell's rc files have replaced it with {name}, which takes no commands; {WITHOUT_RC}"
            )
        }
        Some(Successor::Other(name)) => {
            format!(
                "{name} has replaced the shell and takes no commands; close the terminal and open it again"
            )
        }
        Some(Successor::Shell(..)) if !console.keyboard.arbiter.leaves_new_shell_empty() => {
            format!(
                "the person has typed at a new {program} that has no hooks yet; ask them to press Ctrl-C at its prompt, or open another terminal"
            )
        }
        _ if shell.is_starting() && console.display.decoder.is_full_screen() => {
            format!(
                "the shell's rc files have started {program}, which takes no commands; {WITHOUT_RC}"
            )
        }
        None if shell.is_starting() && shell.local.image.is_some() => format!(
            "the shell's prompt has no mark, as when PROMPT_COMMAND is read-only and sets PS1; {WITHOUT_RC}"
        ),
        _ if shell.is_starting() && console.kernel.activity().is_waiting() != Some(false) => {
            format!(
                "{program} is waiting for input in the shell's rc files, at {shown}; its owner can answer with terminal_write, or {WITHOUT_RC}"
            )
        }
        _ if shell.is_starting() => format!(
            "the shell's rc files are still running {program}; retry with wait_for_prompt, or {WITHOUT_RC}"
        ),
        _ if shell.deaf => format!(
            "the shell does not answer Okami's key, Ctrl-Alt-Shift-F11; ask the person to press Ctrl-C, or {WITHOUT_RC}"
        ),
        _ => format!(
            "the shell has not shown its prompt, and {program} has the terminal; retry with wait_for_prompt, or close the terminal and open it again"
        ),
    }
}

/// The error for `actor`, who cannot have the prompt. `way_out` is for when someone else has it.
pub(in crate::session) fn refusal(
    shell: &Shell,
    console: &Console,
    actor: &Actor,
    verdict: Verdict,
    way_out: &str,
) -> Error {
    let (code, doing) = match verdict {
        Verdict::HumanTyping | Verdict::Ask => {
            let message = format!("the person has unfinished input in the terminal; {way_out}");
            return Error::new(ErrorCode::HumanTyping, message);
        }
        Verdict::Secret => (ErrorCode::SecretInput, "is asking for a password"),
        _ => (ErrorCode::Busy, "is running"),
    };
    let is_own = shell.commands.running.as_ref().is_some_and(|last| last.owner == *actor);
    let is_lost = console.status.state == State::Stopped
        || verdict == Verdict::Unsettled
        || successor(shell, console).is_some();
    let message = match describe_running(shell) {
        Some(_) if console.status.state == State::Stopped => trouble(shell, console),
        Some(command) if is_own => format!(
            "{command} {doing}; wait for it with terminal_wait, answer it with terminal_write, or end it with terminal_cancel"
        ),
        Some(command) => format!("{command} {doing}; {way_out}"),
        None if is_lost => trouble(shell, console),
        None if console.keyboard.arbiter.phase() == ShellPhase::Prompt
            && verdict == Verdict::Free =>
        {
            format!("other commands are waiting their turn; {way_out}")
        }
        None => {
            let program = console.foreground_program().filter(|_| shell.grant.is_none());
            let program = program.map(|name| format!(" ({name})")).unwrap_or_default();
            format!("a command of the person's{program} {doing}; {way_out}")
        }
    };
    Error::new(code, message)
}
