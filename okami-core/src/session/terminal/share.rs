//! Taking over a shell that the person has opened, such as one over `ssh`.

use std::time::{Duration, Instant};

use super::echo::Echo;
use super::gate::{ANSWER, foreground_program};
use super::{Grant, Turn, Voice};
use crate::arbiter::{ShellPhase, Verdict};
use crate::model::Actor;
use crate::os::pty::{Activity, Pty};
use crate::session::engine::Engine;
use crate::session::inner::Sink;
use crate::shell::{Dialect, share_line};
use crate::{Error, ErrorCode, Result};

/// How long a shell that is at work is given to reach its read.
const PATIENCE: Duration = Duration::from_secs(3);

impl<S: Sink> Engine<S> {
    /// Adds marks to the shell that the person has in the foreground, on their word that it is at
    /// an empty prompt.
    pub(crate) fn share(&self) -> Result<()> {
        let pty = self.terminal()?;
        if self.contained.is_some() {
            return Err(Error::invalid(
                "the terminal is in a container, where only its own shell takes commands",
            ));
        }
        // A shell shows its prompt a moment before it reads, and `ssh` passes one on before it sleeps.
        let until = Instant::now() + PATIENCE;
        while may_lead_to_shell(pty)
            && pty.activity() == Activity::Running
            && Instant::now() < until
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        let (mut inner, verdict) = self.settled(pty, Instant::now() + Duration::from_secs(1))?;
        let (voice, group) = (Voice::new()?, pty.foreground_group());
        let (shared, agents) = inner.on_shell(|shell, _| {
            Ok((shell.grant.is_some(), shell.running().is_some() || shell.turn.is_some()))
        })?;
        let at_marked_prompt = inner.arbiter.place() != ShellPhase::Command
            && matches!(verdict, Verdict::Free | Verdict::Ask | Verdict::HumanTyping);
        let listens = pty.activity().is_waiting() != Some(false) && may_lead_to_shell(pty);
        let group = match group {
            _ if at_marked_prompt && shared => return Ok(()),
            _ if at_marked_prompt => {
                return Err(Error::invalid(
                    "the terminal is at its own prompt, which agents can use already; open ssh or another shell in it first",
                ));
            }
            _ if verdict == Verdict::Secret => {
                return inner.on_shell(|shell, inner| {
                    Err(shell.refusal(inner, pty, &Actor::Human, verdict))
                });
            }
            _ if inner.arbiter.is_answering() => {
                return Err(Error::new(
                    ErrorCode::HumanTyping,
                    "the terminal has an unfinished line; clear it with Ctrl-C, then share",
                ));
            }
            Some(group) if listens && !agents && inner.transcript.full_screen().is_none() => group,
            _ => {
                return Err(Error::new(
                    ErrorCode::Busy,
                    "a command or a full-screen program is running in the terminal; share it at a shell's prompt",
                ));
            }
        };
        let line = share_line(&voice.nonce);
        let answered = self.take_turn(&mut inner, pty, Turn::Hooks, ANSWER, |shell, inner| {
            (shell.grant, shell.epoch) =
                (Some(Grant { voice, group, has_functions: false }), shell.epoch + 1);
            inner.arbiter.handed_over();
            inner.send_input(pty, format!("{line}\r").as_bytes());
            let banner = "\x1b[0;1;36m[okami]\x1b[m sharing this shell with agents\r\n";
            shell.echo = Some(Echo { line, banner: Some(banner.to_owned()) });
        });
        inner.on_shell(|shell, inner| {
            if answered && shell.grant.is_some() {
                return Ok(());
            }
            shell.end_grant(inner, pty);
            Err(Error::new(
                ErrorCode::Busy,
                "no shell answered; share works at the prompt of bash, zsh or sh",
            ))
        })
    }
}

/// Only a plain shell reads lines as the kernel collects them. Anything else would be fed ours.
fn may_lead_to_shell(pty: &Pty) -> bool {
    foreground_program(pty).is_some_and(|name| Dialect::of(name.as_ref()).is_some())
        || pty.discipline().is_ok_and(|discipline| !discipline.canonical)
}
