//! Taking commands through the gate, in order of arrival.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Turn;
use super::echo::{Echo, banner};
use super::gate::{Locked, refusal};
use crate::arbiter::{Method, Verdict};
use crate::model::{Actor, Command, CommandId, CommandState};
use crate::os::pty::Pty;
use crate::os::{self, poll};
use crate::policy::SandboxPolicy;
use crate::redact::assigned_in;
use crate::session::Terms;
use crate::session::engine::Engine;
use crate::session::inner::Sink;
use crate::shell::{Dialect, KEY, Script};
use crate::{Error, ErrorCode, Result};

/// How long a shell that nobody else is using may take to draw its prompt.
const SETTLE: Duration = Duration::from_secs(5);
/// This much of a command's text is kept.
const KEPT_CHARS: usize = 16_000;

/// A command to run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Submission {
    pub owner: Actor,
    pub cmd: String,
    pub wait_for_prompt: Duration,
    /// The caller's terms, and the folder in which it has judged the command by them.
    #[serde(default)]
    pub judged: Option<(Terms, OsString)>,
    /// While the person has shared another shell, it waits instead of running there.
    #[serde(skip)]
    pub own_shell_only: bool,
}

impl<S: Sink> Engine<S> {
    /// Returns once the command has started. It never starts after `caller_waits` has turned false,
    /// or has failed. That is asked under the session's lock.
    pub(crate) fn submit(
        &self,
        submission: &Submission,
        caller_waits: impl Fn() -> Result<bool>,
    ) -> Result<CommandId> {
        let pty = self.terminal()?;
        let (ticket, epoch) = self.drained().on_shell(|shell, _| {
            shell.tickets += 1;
            shell.queue.push_back(shell.tickets);
            Ok((shell.tickets, shell.epoch))
        })?;
        let result = self.submit_in_turn(pty, submission, ticket, epoch, caller_waits);
        let inner = &mut *self.lock();
        inner.with_shell(|shell, _| shell.queue.retain(|&other| other != ticket));
        self.announce(inner);
        result
    }

    fn submit_in_turn(
        &self,
        pty: &Pty,
        submission: &Submission,
        ticket: u64,
        epoch: u64,
        caller_waits: impl Fn() -> Result<bool>,
    ) -> Result<CommandId> {
        let until = poll::deadline(submission.wait_for_prompt);
        loop {
            let (mut inner, mut verdict) = self.settled(pty, Instant::now() + SETTLE)?;
            let still_waits = caller_waits()?;
            let is_next = inner.on_shell(|shell, _| {
                if submission.own_shell_only {
                    // Out of the queue meanwhile, so that it holds up no command for the other shell.
                    let is_queued = shell.queue.contains(&ticket);
                    shell.queue.extend((!is_queued).then_some(ticket));
                    if shell.is_shared() {
                        shell.queue.retain(|&other| other != ticket);
                    }
                    return Ok(shell.queue.front() == Some(&ticket));
                }
                let misled = shell.grant.is_none() && shell.were_remote.remove(&submission.owner);
                if shell.epoch != epoch || misled {
                    let now = if shell.grant.is_some() { "the person has shared another shell" } else { "the shared shell has ended" };
                    return Err(Error::new(ErrorCode::Busy, format!("{now}, so this command would run somewhere else and was not run; send it again if that is right")));
                }
                Ok(shell.queue.front() == Some(&ticket))
            })?;
            if matches!(verdict, Verdict::Free | Verdict::Ask) {
                verdict = Verdict::Busy;
                if is_next && still_waits {
                    match self.send_command(&mut inner, pty, submission)? {
                        Some(id) => return Ok(id),
                        None => verdict = Verdict::HumanTyping,
                    }
                }
            }
            if Instant::now() >= until || !still_waits {
                return Err(refusal(verdict));
            }
            self.wait_on(&mut inner, until.min(Instant::now() + Duration::from_millis(250)));
        }
    }

    /// `None` if the widget found the line in use.
    fn send_command(
        &self,
        inner: &mut Locked<'_, S>,
        pty: &Pty,
        submission: &Submission,
    ) -> Result<Option<CommandId>> {
        let (owner, cmd) = (&submission.owner, &submission.cmd);
        let (cols, rows) = inner.size().unwrap_or_default();
        let mut variables = Vec::new();
        if let Actor::Agent(name) = owner {
            variables.push((Actor::VARIABLE, name.as_str()));
        }
        if let Some((terms, folder)) = &submission.judged {
            // The shell may have moved while the command waited for its prompt.
            let shell = inner.status.leader.pid;
            if os::working_folder(shell).is_some_and(|now| now != *folder) {
                terms.judge(cmd, shell)?;
            }
            inner.transcript.learn(terms.secrets.clone());
            variables
                .extend(terms.inherited.as_deref().map(|policy| (SandboxPolicy::VARIABLE, policy)));
        }
        inner.transcript.learn(assigned_in(cmd));
        let redacted = inner.transcript.redact(cmd);
        let (command, lines, key_runs) = inner.on_shell(|shell, _| {
            let (remote, id) = (shell.grant.as_ref(), CommandId(shell.next_command));
            let dialect = shell.dialect.filter(|_| remote.is_none()).unwrap_or(Dialect::Posix);
            let nonce = &remote.map_or(&shell.local, |grant| &grant.voice).nonce;
            let script = Script::new(dialect, remote.is_none(), nonce, id.0, &variables, cmd);
            let lines = match remote {
                // Each line must fit on the screen to be erased from it, and under the kernel's limit.
                Some(_) => {
                    script.typed(nonce, (usize::from(cols) * usize::from(rows) / 2).min(1000))
                }
                None => {
                    shell
                        .file
                        .set(script.text.as_bytes())
                        .map_err(|error| Error::io("hand the command over", error))?;
                    vec![dialect.run_line().to_owned()]
                }
            };
            let command = Command {
                id,
                cmd: redacted.chars().take(KEPT_CHARS).collect(),
                owner: owner.clone(),
                state: CommandState::Running,
                exit_code: None,
                first_line: 0,
                end_line: None,
                human_input: false,
                subshell: script.subshell,
                remote: shell.is_shared(),
            };
            let key_runs = remote.is_none() && shell.local.method == Method::Widget;
            Ok((command, VecDeque::from(lines), key_runs))
        })?;
        let (id, line) = (command.id, lines.front().cloned().unwrap_or_default());
        let turn = Turn::Command(command, if key_runs { VecDeque::new() } else { lines });
        let answered = self.take_turn(inner, pty, turn, |shell, inner| {
            let settings = if key_runs { None } else { pty.settings() };
            shell.sent = (Instant::now(), settings.filter(|now| now.is_cooked()));
            shell.echo = Some(Echo { line, banner: Some(banner(owner, cmd, &redacted)) });
            if key_runs { inner.send_input(pty, KEY) } else { shell.type_next_line(inner, pty) }
        });
        inner.on_shell(|shell, inner| {
            let started = shell.command(id).is_some();
            // A number is used again only if the shell has surely not seen it.
            shell.next_command += u64::from(started || !answered || !key_runs);
            match (started, answered && key_runs) {
                (true, _) => Ok(Some(id)),
                (false, true) => inner.check_running().map(|()| None),
                (false, false) => Err(Error::new(ErrorCode::Busy, "the shell did not mark the command's start, so it was withdrawn; read the terminal to see what it is doing")),
            }
        })
    }
}
