//! Taking over a shell that the person has opened, such as one over `ssh`, on their word that it
//! is at an empty prompt.

use std::time::{Duration, Instant};

use super::operation::{Context, Operation, Progress, done};
use crate::arbiter::{ShellPhase, Verdict};
use crate::model::Actor;
use crate::os::pty::Activity;
use crate::session::console::Console;
use crate::session::gate::Gate;
use crate::session::shell::refusal::refusal;
use crate::session::shell::{Echo, Grant, Purpose, Shell, TurnEnd};
use crate::session::step::{Step, wait, wait_until};
use crate::shell::{Dialect, share_line};
use crate::{Error, ErrorCode, Result};

/// How long a shell that is at work is given to reach its read.
const TIMEOUT: Duration = Duration::from_secs(3);
const BANNER: &str = "\x1b[0;1;36m[okami]\x1b[m sharing this shell with agents\r\n";

pub(in crate::session) struct Share {
    nonce: String,
    until: Instant,
    gate: Option<Gate>,
    turn: Option<u64>,
}

impl Share {
    pub(in crate::session) fn new(nonce: String, now: Instant) -> Share {
        Share { nonce, until: now + TIMEOUT, gate: None, turn: None }
    }
}

impl Operation for Share {
    fn step(&mut self, context: &mut Context) -> Step<Progress> {
        let (shell, console) = context.terminal()?;
        if let Some(turn) = self.turn {
            if shell.turn_end(turn)? == TurnEnd::Answered && shell.grant.is_some() {
                return done();
            }
            shell.end_grant(console);
            let message = "no shell answered; share works at the prompt of bash, zsh or sh";
            return Err(Error::new(ErrorCode::Busy, message).into());
        }
        if console.contained {
            let message = "the terminal is in a container, where only its own shell takes commands";
            return Err(Error::invalid(message).into());
        }
        // A shell shows its prompt a moment before it reads, and `ssh` passes one on before it sleeps.
        if self.gate.is_none()
            && console.now < self.until
            && may_lead_to_shell(console)
            && console.kernel.activity() == Activity::Running
        {
            return wait_until(console.now + Duration::from_millis(5));
        }
        let gate = self.gate.get_or_insert(Gate::new(console.now, Duration::from_secs(1)));
        let verdict = gate.settled(shell, console)?;
        let Some(group) = group_to_share(shell, console, verdict)? else { return done() };

        let line = share_line(&self.nonce);
        self.turn = Some(shell.begin_turn(console, Purpose::Hooks));
        (shell.grant, shell.epoch) = (Some(Grant::new(self.nonce.clone(), group)), shell.epoch + 1);
        console.keyboard.arbiter.handed_over();
        console.send_input(format!("{line}\r").as_bytes());
        shell.echo = Some(Echo { line, banner: Some(BANNER.to_owned()) });
        wait()
    }
}

/// The foreground group, or `None` if it is shared already.
fn group_to_share(shell: &Shell, console: &Console, verdict: Verdict) -> Result<Option<i32>> {
    let (kernel, arbiter) = (console.kernel, &console.keyboard.arbiter);
    let at_marked_prompt = arbiter.phase() != ShellPhase::Command
        && matches!(verdict, Verdict::Free | Verdict::Ask | Verdict::HumanTyping);
    let is_free = || {
        shell.commands.running.is_none()
            && shell.turn.is_none()
            && !console.display.decoder.is_full_screen()
            && kernel.activity().is_waiting() != Some(false)
            && may_lead_to_shell(console)
    };
    match kernel.foreground_group() {
        _ if at_marked_prompt && shell.grant.is_some() => Ok(None),
        _ if at_marked_prompt => Err(Error::invalid(
            "the terminal is at its own prompt, which agents can use already; open ssh or another shell in it first",
        )),
        _ if verdict == Verdict::Secret => {
            Err(refusal(shell, console, &Actor::Human, verdict, "answer it, then share"))
        }
        _ if arbiter.is_answering() => Err(Error::new(
            ErrorCode::HumanTyping,
            "the terminal has an unfinished line; clear it with Ctrl-C, then share",
        )),
        Some(group) if is_free() => Ok(Some(group)),
        _ => Err(Error::new(
            ErrorCode::Busy,
            "a command or a full-screen program is running in the terminal; share it at a shell's prompt",
        )),
    }
}

/// Only a plain shell reads lines as the kernel collects them. Anything else would be fed ours.
fn may_lead_to_shell(console: &Console) -> bool {
    console.foreground_program().is_some_and(|name| Dialect::of(name.as_ref()).is_some())
        || !console.kernel.discipline().canonical
}
