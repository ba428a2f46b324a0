//! Letting an agent's command in, only when the prompt is provably free.
//!
//! The session is the terminal's only writer and decides under its lock, so no key of the person's
//! comes between the evidence and what is sent on the strength of it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use serde::{Deserialize, Serialize};

use super::echo::{Echo, banner};
use super::{Grant, Shell, Turn, Voice};
use crate::arbiter::{Evidence, Method, Place, Verdict};
use crate::model::{Actor, Command, CommandId, CommandState, InputState};
use crate::os::poll;
use crate::os::pty::{Activity, Pty};
use crate::session::engine::{Engine, Inner, Sink};
use crate::shell::{Dialect, KEY, Script, share_line};
use crate::{Error, ErrorCode, Result};

/// How long a shell that nobody else is using may take to draw its prompt.
const SETTLE: Duration = Duration::from_secs(5);
/// How long a shell may go without a mark while something of ours is on its way in.
const ANSWER: Duration = Duration::from_secs(5);
/// With no key or mark for this long, a line that was typed ahead has had its turn.
const CATCH_UP: Duration = Duration::from_secs(1);
/// A remote shell marks its prompt before it draws it, and no kernel tells us when it has.
const REMOTE_PROMPT: Duration = Duration::from_millis(20);
/// This much of a command's text is kept.
const KEPT_CHARS: usize = 16_000;

/// A command to run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Submission {
    pub owner: Actor,
    pub cmd: String,
    pub wait_for_prompt: Duration,
}

/// How a terminal stands for someone who might use it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Desk {
    pub input: InputState,
    pub shared: bool,
    pub cwd: Option<String>,
    pub screen: String,
    /// Row and column.
    pub cursor: (u16, u16),
}

type Locked<'a, S> = MutexGuard<'a, Inner<S>>;

pub(super) fn refusal(verdict: Verdict) -> Error {
    let (code, cause) = match verdict {
        Verdict::HumanTyping => {
            (ErrorCode::HumanTyping, "the person has unfinished input in the terminal")
        }
        Verdict::Secret => (ErrorCode::SecretInput, "the terminal is asking for a password"),
        Verdict::Unsettled => (ErrorCode::Busy, "the terminal's shell has not shown a prompt"),
        _ => (ErrorCode::Busy, "a command is running in the terminal"),
    };
    Error::new(code, format!("{cause}; retry with wait_for_prompt, or open another terminal"))
}

impl<S: Sink> Engine<S> {
    /// Gathers the evidence and judges it.
    fn verdict(&self, inner: &mut Inner<S>, pty: &Pty) -> Result<Verdict> {
        inner.check_running()?;
        let (leader, inputs, foreground) =
            (inner.status.leader.pid, inner.inputs, pty.foreground_group());
        let discipline =
            pty.discipline().map_err(|error| Error::io("inspect the terminal", error))?;
        let (marks_seen, reading) = inner.on_shell(|shell, inner| {
            if shell.grant.as_ref().is_some_and(|grant| foreground != Some(grant.group)) {
                shell.end_grant(inner, pty);
            }
            let queue_is_empty =
                || inner.keyboard.outbox.is_empty() && matches!(pty.has_unread_input(), Ok(false));
            let listens = || match &shell.grant {
                Some(_) => {
                    inner.transcript.full_screen().is_none()
                        && shell.last_mark_or_key.elapsed() >= REMOTE_PROMPT
                }
                None => {
                    let editing = !discipline.canonical || shell.local.method == Method::Typed;
                    let blocked = || {
                        matches!(
                            pty.activity_of(leader),
                            Activity::Reading | Activity::Multiplexing
                        )
                    };
                    foreground == Some(leader) && editing && !shell.deaf && blocked()
                }
            };
            Ok((
                shell.marks_seen,
                inner.arbiter.place() == Place::Prompt && queue_is_empty() && listens(),
            ))
        })?;
        // What the shell printed before it blocked may say that this is no primary prompt.
        self.drain(inner);
        inner.on_shell(|shell, inner| {
            if shell.turn.is_some() {
                return Ok(Verdict::Unsettled);
            }
            let voice = shell.grant.as_ref().map_or(&shell.local, |grant| &grant.voice);
            let bare_prompt = shell.prompt_end.as_ref().is_some_and(|end| {
                let live = inner.transcript.live();
                let nothing_below = live
                    .numbered()
                    .all(|(number, text)| number <= live.cursor.line || text.trim().is_empty());
                live.cursor.is_like(end)
                    && nothing_below
                    && inner.transcript.full_screen().is_none()
            });
            Ok(inner.arbiter.verdict(Evidence {
                reading: reading && shell.marks_seen == marks_seen && inner.inputs == inputs,
                secret: discipline.canonical && !discipline.echo,
                bare_prompt,
                caught_up: voice.marks_commands && shell.last_mark_or_key.elapsed() >= CATCH_UP,
            }))
        })
    }

    /// The verdict, once it is not just that the shell is on its way or `until` has come.
    fn settled(&self, pty: &Pty, until: Instant) -> Result<(Locked<'_, S>, Verdict)> {
        let mut inner = self.drained();
        let mut pause = Duration::from_micros(20);
        loop {
            let verdict = self.verdict(&mut inner, pty)?;
            // Before any prompt, a shell that reads is asking a question, or has no hooks.
            let unmarked = inner
                .shell
                .as_ref()
                .is_some_and(|shell| shell.local.serial == 0 && shell.grant.is_none());
            if verdict != Verdict::Unsettled
                || Instant::now() >= until
                || (unmarked && self.stays_unmarked(&mut inner, pty))
            {
                return Ok((inner, verdict));
            }
            // The kernel announces nothing when the shell blocks, which it does just after output.
            let seen = inner.version;
            self.wait_on(&mut inner, until.min(Instant::now() + pause));
            pause = if inner.version == seen {
                (pause * 2).min(Duration::from_millis(20))
            } else {
                Duration::from_micros(20)
            };
        }
    }

    fn stays_unmarked(&self, inner: &mut Inner<S>, pty: &Pty) -> bool {
        let seen = inner.version;
        let hookless = inner.shell.as_ref().is_some_and(|shell| shell.dialect.is_none());
        let reads = inner.last_output.elapsed() >= Duration::from_millis(300)
            && (hookless || pty.activity() == Activity::Reading);
        self.drain(inner);
        reads && inner.version == seen
    }

    /// Holds the person's keys, lets `send` begin a turn, and waits for the marks that end it.
    /// `false` if they never came.
    fn take_turn(
        &self,
        inner: &mut Locked<'_, S>,
        pty: &Pty,
        turn: Turn,
        send: impl FnOnce(&mut Shell, &mut Inner<S>),
    ) -> bool {
        inner.keyboard.held = Some(Vec::new());
        let ours = inner.with_shell(|shell, inner| {
            (shell.turn, shell.turns) = (Some(turn), shell.turns + 1);
            send(shell, inner);
            shell.turns
        });
        let (mut until, mut marks_seen) = (Instant::now(), None);
        // Another turn can begin before this thread wakes from the end of its own.
        while let Some(seen) = inner
            .shell
            .as_ref()
            .filter(|shell| shell.turn.is_some() && Some(shell.turns) == ours)
            .map(|shell| shell.marks_seen)
        {
            if marks_seen.replace(seen) != Some(seen) {
                until = Instant::now() + ANSWER;
            } else if Instant::now() >= until {
                inner.with_shell(|shell, inner| {
                    shell.deaf = true;
                    shell.abandon_turn(inner, pty);
                });
                return false;
            }
            self.wait_on(inner, until);
        }
        true
    }

    /// The verdict, with the editor asked where only it can tell.
    pub(super) fn asked(&self, pty: &Pty, patience: Duration) -> Result<(Locked<'_, S>, Verdict)> {
        let until = poll::deadline(patience);
        let (mut inner, verdict) = self.settled(pty, until)?;
        if verdict != Verdict::Ask {
            return Ok((inner, verdict));
        }
        self.take_turn(&mut inner, pty, Turn::Question, |_, inner| inner.send_input(pty, KEY));
        drop(inner);
        // If it is still in doubt, then the person is pressing keys.
        let (inner, verdict) =
            self.settled(pty, until.max(Instant::now() + Duration::from_millis(200)))?;
        Ok((inner, if verdict == Verdict::Ask { Verdict::HumanTyping } else { verdict }))
    }

    /// How the terminal stands, waiting up to `patience` for a prompt that is on its way.
    pub(crate) fn inspect(&self, actor: &Actor, patience: Duration) -> Result<Desk> {
        let pty = self.terminal()?;
        let (mut inner, verdict) = self.asked(pty, patience)?;
        let input = match verdict {
            Verdict::Free => InputState::Free,
            Verdict::HumanTyping | Verdict::Ask => InputState::HumanTyping,
            Verdict::Busy => InputState::Busy,
            Verdict::Secret => InputState::Secret,
            Verdict::Unsettled => InputState::Unknown,
        };
        inner.on_shell(|shell, inner| {
            let shared = shell.grant.is_some();
            if !shared {
                shell.were_remote.remove(actor);
            }
            let screen = inner.transcript.screen();
            let cursor = screen.map_or((0, 0), |screen| (screen.cursor().row, screen.cursor().col));
            let cwd = crate::os::working_folder(inner.status.leader.pid)
                .map(|path| path.to_string_lossy().into_owned());
            Ok(Desk {
                input,
                shared,
                cwd,
                screen: screen.map(|screen| screen.text()).unwrap_or_default(),
                cursor,
            })
        })
    }

    /// Returns once the command has started. It never starts after `caller_waits` has turned false.
    pub(crate) fn submit(
        &self,
        submission: &Submission,
        caller_waits: impl Fn() -> bool,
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
        caller_waits: impl Fn() -> bool,
    ) -> Result<CommandId> {
        let until = poll::deadline(submission.wait_for_prompt);
        loop {
            let (mut inner, mut verdict) = self.settled(pty, Instant::now() + SETTLE)?;
            let is_next = inner.on_shell(|shell, _| {
                let misled = shell.grant.is_none() && shell.were_remote.remove(&submission.owner);
                if shell.epoch != epoch || misled {
                    let now = if shell.grant.is_some() { "the person has shared another shell" } else { "the shared shell has ended" };
                    return Err(Error::new(ErrorCode::Busy, format!("{now}, so this command would run somewhere else and was not run; send it again if that is right")));
                }
                Ok(shell.queue.front() == Some(&ticket))
            })?;
            if matches!(verdict, Verdict::Free | Verdict::Ask) {
                verdict = Verdict::Busy;
                if is_next && caller_waits() {
                    match self.send_command(&mut inner, pty, submission)? {
                        Some(id) => return Ok(id),
                        None => verdict = Verdict::HumanTyping,
                    }
                }
            }
            if Instant::now() >= until || !caller_waits() {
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
        let (command, lines, key_runs) = inner.on_shell(|shell, _| {
            let (remote, id) = (shell.grant.as_ref(), CommandId(shell.next_command));
            let dialect = shell.dialect.filter(|_| remote.is_none()).unwrap_or(Dialect::Posix);
            let nonce = &remote.map_or(&shell.local, |grant| &grant.voice).nonce;
            let script = Script::new(dialect, remote.is_none(), nonce, id.0, owner, cmd);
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
                cmd: cmd.chars().take(KEPT_CHARS).collect(),
                owner: owner.clone(),
                state: CommandState::Running,
                exit_code: None,
                first_line: 0,
                end_line: None,
                human_input: false,
                subshell: script.subshell,
                remote: remote.is_some(),
            };
            let key_runs = remote.is_none() && shell.local.method == Method::Widget;
            Ok((command, VecDeque::from(lines), key_runs))
        })?;
        let (id, line) = (command.id, lines.front().cloned().unwrap_or_default());
        let turn = Turn::Command(command, if key_runs { VecDeque::new() } else { lines });
        let answered = self.take_turn(inner, pty, turn, |shell, inner| {
            shell.echo = Some(Echo { line, banner: Some(banner(owner, cmd)) });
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

    /// Adds marks to the shell that the person has in the foreground, on their word that it is at
    /// an empty prompt.
    pub(crate) fn share(&self) -> Result<()> {
        let pty = self.terminal()?;
        let (mut inner, verdict) = self.settled(pty, Instant::now() + Duration::from_secs(1))?;
        let (voice, group) = (Voice::new()?, pty.foreground_group());
        let (shared, agents) = inner.on_shell(|shell, _| {
            Ok((shell.grant.is_some(), shell.running().is_some() || shell.turn.is_some()))
        })?;
        let at_marked_prompt = inner.arbiter.place() != Place::Command
            && matches!(verdict, Verdict::Free | Verdict::Ask | Verdict::HumanTyping);
        let group = match group {
            _ if at_marked_prompt && shared => return Ok(()),
            _ if at_marked_prompt => {
                return Err(Error::invalid(
                    "the terminal is at its own prompt, which agents can use already; open ssh or another shell in it first",
                ));
            }
            _ if verdict == Verdict::Secret => return Err(refusal(verdict)),
            _ if inner.arbiter.is_answering() => {
                return Err(Error::new(
                    ErrorCode::HumanTyping,
                    "the terminal has an unfinished line; clear it with Ctrl-C, then share",
                ));
            }
            Some(group) if !agents && inner.transcript.full_screen().is_none() => group,
            _ => {
                return Err(Error::new(
                    ErrorCode::Busy,
                    "a command or a full-screen program is running in the terminal; share it at a shell's prompt",
                ));
            }
        };
        let line = share_line(&voice.nonce);
        let answered = self.take_turn(&mut inner, pty, Turn::Hooks, |shell, inner| {
            (shell.grant, shell.epoch) = (Some(Grant { voice, group }), shell.epoch + 1);
            inner.arbiter.handed_over();
            inner.send_input(pty, format!("{line}\r").as_bytes());
            let banner =
                "\x1b[0;1;36m[okami]\x1b[m agents can run commands here until this shell ends\r\n";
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
