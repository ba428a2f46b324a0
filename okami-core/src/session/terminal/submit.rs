//! Taking commands through the gate, in order of arrival.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Turn;
use super::echo::{Echo, banner};
use super::gate::{ANSWER, Locked};
use crate::arbiter::{Method, Verdict};
use crate::model::{Actor, Command, CommandId, CommandState};
use crate::os::poll;
use crate::os::pty::{Pty, Termios};
use crate::os::signal::{OsSignal, send};
use crate::policy::SandboxPolicy;
use crate::redact::assigned_in;
use crate::session::Terms;
use crate::session::engine::Engine;
use crate::session::inner::Sink;
use crate::shell::{Dialect, KEY, Script, TargetShell};
use crate::{Error, ErrorCode, Result};

/// How long a shell that nobody else is using may take to draw its prompt.
const SETTLE: Duration = Duration::from_secs(5);
/// How long an interrupt gets to bring a new prompt. On an empty line fish draws none.
const RESET: Duration = Duration::from_secs(1);
/// How often an editor that ignores the private key is reset.
const RESETS: usize = 3;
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

/// What became of a command that was sent.
enum Sent {
    Started(CommandId),
    /// The shell came back to a prompt, or its editor was in use.
    Declined,
    /// The editor took the private key for something else.
    Ignored,
}

impl<S: Sink> Engine<S> {
    /// Returns once the command has started. It never starts after `caller_waits` has turned false,
    /// or has failed. `policy` gives the one that holds as it goes in. Both are asked under the
    /// session's lock.
    pub(crate) fn submit(
        &self,
        submission: &Submission,
        caller_waits: impl Fn() -> Result<bool>,
        policy: impl Fn() -> Result<SandboxPolicy>,
    ) -> Result<CommandId> {
        let pty = self.terminal()?;
        let (ticket, epoch) = self.drained().on_shell(|shell, _| {
            shell.tickets += 1;
            shell.queue.push_back(shell.tickets);
            Ok((shell.tickets, shell.epoch))
        })?;
        let result = self.submit_in_turn(pty, submission, ticket, epoch, caller_waits, policy);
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
        policy: impl Fn() -> Result<SandboxPolicy>,
    ) -> Result<CommandId> {
        let (until, mut resets) = (poll::deadline(submission.wait_for_prompt), 0);
        loop {
            let (mut inner, mut verdict) = self.asked(pty, SETTLE)?;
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
            if verdict == Verdict::Free && is_next && still_waits {
                // With no editor to ask or to clear it, a line may have one of our replies on it.
                let has_replied =
                    inner.with_shell(|shell, _| std::mem::take(&mut shell.has_replied));
                let is_doubtful =
                    has_replied == Some(true) && inner.arbiter.method() == Method::Typed;
                let sent = match is_doubtful && resets == 0 {
                    true => Sent::Ignored,
                    false => self.send_command(&mut inner, pty, submission, policy()?)?,
                };
                match sent {
                    Sent::Started(id) => return Ok(id),
                    Sent::Declined => verdict = Verdict::HumanTyping,
                    Sent::Ignored if resets == RESETS => {
                        return Err(Error::new(
                            ErrorCode::Busy,
                            "the shell does not answer Okami's key, Ctrl-Alt-Shift-F11, so the command was not run; close the terminal and open it again, if need be with rc: false (--no-rc)",
                        ));
                    }
                    Sent::Ignored => {
                        resets += 1;
                        self.reset_line(&mut inner, pty);
                        continue;
                    }
                }
            }
            if Instant::now() >= until || !still_waits {
                return inner.on_shell(|shell, inner| {
                    Err(shell.refusal(inner, pty, &submission.owner, verdict))
                });
            }
            self.wait_on(&mut inner, until.min(Instant::now() + Duration::from_millis(250)));
        }
    }

    /// Interrupts the shell at its prompt, unless the person has begun to use that.
    fn reset_line(&self, inner: &mut Locked<'_, S>, pty: &Pty) {
        if inner.arbiter.has_keys_since_empty() && inner.arbiter.method() == Method::Widget {
            return;
        }
        self.take_turn(inner, pty, Turn::Reset, RESET, |shell, inner| {
            match shell.process.as_ref().filter(|_| shell.grant.is_none()) {
                Some(process) => {
                    pty.discard_input();
                    pty.resume_output();
                    send(process, OsSignal::SIGINT);
                }
                None => inner.send_input(pty, b"\x03"),
            }
        });
    }

    fn send_command(
        &self,
        inner: &mut Locked<'_, S>,
        pty: &Pty,
        submission: &Submission,
        policy: SandboxPolicy,
    ) -> Result<Sent> {
        let (owner, cmd) = (&submission.owner, &submission.cmd);
        let (cols, rows) = inner.size().unwrap_or_default();
        let mut variables = Vec::new();
        if inner.shell.as_ref().is_none_or(|shell| shell.grant.is_some() || !shell.pager_is_fixed) {
            variables.extend([("PAGER", "cat"), ("GIT_PAGER", "cat")]);
        }
        if let Actor::Agent(name) = owner {
            variables.push((Actor::VARIABLE, name.as_str()));
        }
        if let Some((terms, folder)) = &submission.judged {
            // While the command waited, the shell may have moved, and the policy or the files changed.
            let (pid, now, is_remote) = inner
                .on_shell(|shell, _| Ok((shell.pid(), shell.folder(), shell.grant.is_some())))?;
            let may_have_waited = !submission.wait_for_prompt.is_zero();
            let now = now.unwrap_or_else(|| folder.into());
            if is_remote || may_have_waited || now != *folder || policy != terms.policy {
                Terms { policy, ..terms.clone() }.judge_in(cmd, pid, &now, is_remote)?;
            }
            inner.transcript.register(terms.secrets.clone());
            variables
                .extend(terms.inherited.as_deref().map(|policy| (SandboxPolicy::VARIABLE, policy)));
        }
        inner.transcript.learn(assigned_in(cmd));
        let redacted = inner.transcript.redact(cmd);
        let (command, lines, key_runs) = inner.on_shell(|shell, _| {
            let (remote, id) = (shell.grant.as_ref(), CommandId(shell.next_command));
            let dialect = shell.dialect.filter(|_| remote.is_none()).unwrap_or(Dialect::Posix);
            let nonce = &shell.voice().nonce;
            let key_runs = remote.is_none() && shell.local.method == Method::Widget;
            // An editor has its own settings for input.
            let is_damaged =
                |now: Termios| if key_runs { !now.keeps_output() } else { !now.is_usable() };
            let needs_repair =
                remote.is_none() && (shell.was_repaired || pty.settings().is_some_and(is_damaged));
            let target =
                TargetShell { dialect, local: remote.is_none(), needs_repair, may_skip_wait: true };
            let mut script = Script::new(target, id.0, &variables, cmd);
            if remote.is_some_and(|grant| !grant.has_functions) {
                script.add_functions(nonce);
            }
            let lines = match remote {
                // Each line must fit on the screen to be erased from it, and under the kernel's limit.
                Some(_) => {
                    script.typed(nonce, (usize::from(cols) * usize::from(rows) / 2).min(1000))
                }
                None => {
                    shell.launcher.answers.clear();
                    shell
                        .launcher
                        .script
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
            Ok((command, VecDeque::from(lines), key_runs))
        })?;
        let (id, line) = (command.id, lines.front().cloned().unwrap_or_default());
        let turn = Turn::Command(command, if key_runs { VecDeque::new() } else { lines });
        let marks_seen = inner.on_shell(|shell, _| Ok(shell.marks_seen))?;
        let answered = self.take_turn(inner, pty, turn, ANSWER, |shell, inner| {
            shell.sent = Instant::now();
            shell.echo = Some(Echo { line, banner: Some(banner(owner, cmd, &redacted)) });
            if key_runs { inner.send_input(pty, KEY) } else { shell.type_next_line(inner, pty) }
        });
        inner.on_shell(|shell, inner| {
            let started = shell.command(id).is_some();
            // A number is used again only if the shell has surely not seen it.
            shell.next_command += u64::from(started || !answered || !key_runs);
            match (started, answered && key_runs) {
                (true, _) => Ok(Sent::Started(id)),
                (false, true) => inner.check_running().map(|()| Sent::Declined),
                (false, false) if key_runs && shell.marks_seen == marks_seen => Ok(Sent::Ignored),
                (false, false) => Err(Error::new(ErrorCode::Busy, "the shell did not mark the command's start, so it was withdrawn; read the terminal to see what it is doing")),
            }
        })
    }
}
