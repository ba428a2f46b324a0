//! Saying why a terminal takes no command: the cause, whose it is, and a way out.

use super::Shell;
use super::follow::Successor;
use super::gate::foreground_program;
use crate::arbiter::{ShellPhase, Verdict};
use crate::model::{Actor, CommandState, State};
use crate::os::pty::Pty;
use crate::session::inner::{Inner, Sink};
use crate::{Error, ErrorCode};

const WAIT: &str = "retry with wait_for_prompt, or open another terminal";
const WITHOUT_RC: &str = "close it and open it with rc: false (--no-rc)";

/// The start of `text`, quoted.
fn brief(text: &str) -> String {
    const CHARS: usize = 80;
    let cut = if text.trim().chars().count() > CHARS { "…" } else { "" };
    format!("{:?}", text.trim().chars().take(CHARS).collect::<String>() + cut)
}

/// What an rc file runs is in the shell's own group, so its leader would not tell.
fn newest_program(pty: &Pty) -> Option<String> {
    pty.programs().into_iter().rfind(|one| one.in_foreground)?.names.into_iter().next()
}

impl Shell {
    /// Such as `command c3 of "builder" ("make test")`.
    pub(super) fn describe_running(&self) -> Option<String> {
        let command = self.commands.back().filter(|last| last.state == CommandState::Running)?;
        Some(format!(
            "command {} of {:?} ({})",
            command.id,
            command.owner.name(),
            brief(&command.cmd)
        ))
    }

    /// Why no prompt is in sight, with the way out.
    pub(super) fn trouble<S: Sink>(&self, inner: &Inner<S>, pty: &Pty) -> String {
        let program = newest_program(pty).unwrap_or_else(|| "a program".into());
        let live = inner.transcript.live();
        let shown =
            brief(live.lines.iter().rfind(|line| !line.trim().is_empty()).map_or("", |line| line));
        match self.successor(inner, pty) {
            _ if inner.status.state == State::Stopped => {
                "the shell is stopped; send it the signal CONT".into()
            }
            _ if self.dialect.is_none() && self.is_starting() => {
                format!(
                    "Okami has no hooks for {program}; close it and open it with bash, zsh, fish or sh"
                )
            }
            Some(Successor::Other(name)) if self.is_starting() => {
                format!(
                    "the shell's rc files have replaced it with {name}, which takes no commands; {WITHOUT_RC}"
                )
            }
            Some(Successor::Other(name)) => {
                format!(
                    "{name} has replaced the shell and takes no commands; close the terminal and open it again"
                )
            }
            Some(Successor::Shell(..)) if !inner.arbiter.leaves_new_shell_empty() => format!(
                "the person has typed at a new {program} that has no hooks yet; ask them to press Ctrl-C at its prompt, or open another terminal"
            ),
            _ if self.is_starting() && inner.transcript.full_screen().is_some() => {
                format!(
                    "the shell's rc files have started {program}, which takes no commands; {WITHOUT_RC}"
                )
            }
            None if self.is_starting() && self.image.is_some() => format!(
                "the shell's prompt has no mark, as when PROMPT_COMMAND is read-only and sets PS1; {WITHOUT_RC}"
            ),
            _ if self.is_starting() && pty.activity().is_waiting() != Some(false) => format!(
                "{program} is waiting for input in the shell's rc files, at {shown}; its owner can answer with terminal_write, or {WITHOUT_RC}"
            ),
            _ if self.is_starting() => format!(
                "the shell's rc files are still running {program}; retry with wait_for_prompt, or {WITHOUT_RC}"
            ),
            _ if self.deaf => format!(
                "the shell does not answer Okami's key, Ctrl-Alt-Shift-F11; ask the person to press Ctrl-C, or {WITHOUT_RC}"
            ),
            _ => format!(
                "the shell has not shown its prompt, and {program} has the terminal; retry with wait_for_prompt, or close the terminal and open it again"
            ),
        }
    }

    /// The error for `actor`, who cannot have the prompt.
    pub(super) fn refusal<S: Sink>(
        &self,
        inner: &Inner<S>,
        pty: &Pty,
        actor: &Actor,
        verdict: Verdict,
    ) -> Error {
        let (code, doing) = match verdict {
            Verdict::HumanTyping | Verdict::Ask => {
                let message = format!("the person has unfinished input in the terminal; {WAIT}");
                return Error::new(ErrorCode::HumanTyping, message);
            }
            Verdict::Secret => (ErrorCode::SecretInput, "is asking for a password"),
            _ => (ErrorCode::Busy, "is running"),
        };
        let is_own = self.commands.back().is_some_and(|last| last.owner == *actor);
        let is_lost = inner.status.state == State::Stopped
            || verdict == Verdict::Unsettled
            || self.successor(inner, pty).is_some();
        let message = match self.describe_running() {
            Some(_) if inner.status.state == State::Stopped => self.trouble(inner, pty),
            Some(command) if is_own => format!(
                "{command} {doing}; wait for it with terminal_wait, answer it with terminal_write, or end it with terminal_cancel"
            ),
            Some(command) => format!("{command} {doing}; {WAIT}"),
            None if is_lost => self.trouble(inner, pty),
            None if inner.arbiter.place() == ShellPhase::Prompt && verdict == Verdict::Free => {
                format!("other commands are waiting their turn; {WAIT}")
            }
            None => {
                let program = foreground_program(pty).filter(|_| self.grant.is_none());
                let program = program.map(|name| format!(" ({name})")).unwrap_or_default();
                format!("a command of the person's{program} {doing}; {WAIT}")
            }
        };
        Error::new(code, message)
    }
}
