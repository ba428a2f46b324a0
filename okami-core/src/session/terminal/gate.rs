//! Finding out whether the prompt is provably free.
//!
//! The session is the terminal's only writer and decides under its lock, so no key of the person's
//! comes between the evidence and what is sent on the strength of it.

use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use serde::{Deserialize, Serialize};

use super::follow::Successor;
use super::{Grant, Shell, Turn};
use crate::arbiter::{Evidence, Method, ShellPhase, Verdict};
use crate::model::{Actor, InputState, State};
use crate::os::pty::Pty;
use crate::os::{Identity, poll};
use crate::session::engine::Engine;
use crate::session::inner::{Inner, Sink};
use crate::shell::KEY;
use crate::{Error, Result};

/// How long a shell may go without a mark while something of ours is on its way in.
pub(super) const ANSWER: Duration = Duration::from_secs(5);
/// With no key or mark for this long, a line that was typed ahead has had its turn.
const CATCH_UP: Duration = Duration::from_secs(1);
/// A remote shell marks its prompt before it draws it, and no kernel tells us when it has.
const REMOTE_PROMPT: Duration = Duration::from_millis(20);
/// An editor that is idle again this long after the private key has taken it for something else.
const IGNORED: Duration = Duration::from_millis(600);

/// How a terminal stands for someone who might use it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Desk {
    pub input: InputState,
    pub shared: bool,
    pub cwd: Option<String>,
    pub foreground: Option<String>,
    pub screen: String,
    /// Row and column.
    pub cursor: (u16, u16),
    /// Why its input is unknown.
    #[serde(default)]
    pub trouble: Option<String>,
}

pub(super) type Locked<'a, S> = MutexGuard<'a, Inner<S>>;

pub(super) fn foreground_program(pty: &Pty) -> Option<String> {
    Identity::of(pty.foreground_group()?.cast_unsigned()).ok()?.program()
}

impl<S: Sink> Engine<S> {
    /// Gathers the evidence and judges it.
    fn verdict(&self, inner: &mut Inner<S>, pty: &Pty) -> Result<Verdict> {
        inner.check_running()?;
        let (inputs, foreground) = (inner.inputs, pty.foreground_group());
        let discipline =
            pty.discipline().map_err(|error| Error::io("inspect the terminal", error))?;
        let (marks_seen, reading) = inner.on_shell(|shell, inner| {
            // A shell on this machine lends the foreground to its jobs, so that alone ends nothing.
            let has_gone = |grant: &Grant| {
                foreground != Some(grant.group)
                    && Identity::of(grant.group.cast_unsigned()).is_err()
            };
            if shell.is_shared() && shell.grant.as_ref().is_some_and(has_gone) {
                shell.end_grant(inner, pty);
            }
            let queue_is_empty =
                || inner.keyboard.outbox.is_empty() && matches!(pty.has_unread_input(), Ok(false));
            let listens = || match &shell.grant {
                Some(grant) => {
                    foreground == Some(grant.group)
                        && inner.transcript.full_screen().is_none()
                        && shell.last_mark_or_key.elapsed() >= REMOTE_PROMPT
                }
                None => {
                    let editing = !discipline.canonical || shell.local.method == Method::Typed;
                    foreground == Some(shell.pid())
                        && editing
                        && !shell.deaf
                        && pty.shell_is_reading(shell.pid())
                }
            };
            Ok((
                shell.marks_seen,
                inner.arbiter.place() == ShellPhase::Prompt && queue_is_empty() && listens(),
            ))
        })?;
        // What the shell printed before it blocked may say that this is no primary prompt.
        self.drain(inner);
        inner.on_shell(|shell, inner| {
            if shell.turn.is_some() {
                return Ok(Verdict::Unsettled);
            }
            if inner.keyboard.password.is_some() && inner.arbiter.place() == ShellPhase::Prompt {
                return Ok(Verdict::HumanTyping);
            }
            let voice = shell.voice();
            let bare_prompt = shell.prompt_end.as_ref().is_some_and(|end| {
                let live = inner.transcript.as_drawn();
                let nothing_below = live
                    .numbered()
                    .all(|(number, text)| number <= live.cursor.line || text.trim().is_empty());
                live.cursor.is_like(end)
                    && nothing_below
                    && inner.transcript.full_screen().is_none()
            });
            Ok(inner.arbiter.verdict(Evidence {
                reading: reading
                    && (shell.marks_seen, inner.inputs) == (marks_seen, inputs)
                    && (shell.replies.is_empty() || discipline.canonical),
                secret: discipline.canonical && !discipline.echo,
                bare_prompt,
                caught_up: voice.marks_commands && shell.last_mark_or_key.elapsed() >= CATCH_UP,
            }))
        })
    }

    /// The verdict, once it is not just that the shell is on its way or `until` has come.
    pub(super) fn settled(&self, pty: &Pty, until: Instant) -> Result<(Locked<'_, S>, Verdict)> {
        let mut inner = self.drained();
        let mut pause = Duration::from_micros(20);
        loop {
            let is_arriving = self.follow(&mut inner, pty);
            let verdict = match self.verdict(&mut inner, pty)? {
                Verdict::Busy if is_arriving => Verdict::Unsettled,
                verdict => verdict,
            };
            if verdict != Verdict::Unsettled
                || Instant::now() >= until
                || inner.status.state == State::Stopped
                || self.stays_unmarked(&mut inner, pty)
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

    /// Whether the terminal has come to rest with no hooks: at a question, or in another program.
    fn stays_unmarked(&self, inner: &mut Inner<S>, pty: &Pty) -> bool {
        let Some(shell) = inner.shell.as_ref().filter(|shell| shell.turn.is_none()) else {
            return false;
        };
        if inner.last_output.elapsed() < Duration::from_millis(300) {
            return false;
        }
        let (seen, successor) = (inner.version, shell.successor(inner, pty));
        let rests = (shell.is_starting() || successor.is_some())
            && (matches!(successor, Some(Successor::Other(_)))
                || inner.transcript.full_screen().is_some()
                || pty.activity().watches()
                || (pty.foreground_group() == Some(shell.pid())
                    && pty.shell_is_reading(shell.pid())));
        // It may have come to its prompt only just now.
        let is_arriving =
            matches!(successor, Some(Successor::Shell(..))) && shell.can_follow(inner, pty);
        self.drain(inner);
        rests && !is_arriving && inner.version == seen
    }

    /// Holds the person's keys, lets `send` begin a turn, and waits for the marks that end it.
    /// `false` if there was none for `timeout`, or the shell is idle without having sent any.
    pub(super) fn take_turn(
        &self,
        inner: &mut Locked<'_, S>,
        pty: &Pty,
        turn: Turn,
        timeout: Duration,
        send: impl FnOnce(&mut Shell, &mut Inner<S>),
    ) -> bool {
        inner.keyboard.held = Some(Vec::new());
        let Some((ours, marks_seen)) = inner.with_shell(|shell, inner| {
            (shell.turn, shell.turns) = (Some(turn), shell.turns + 1);
            send(shell, inner);
            (shell.turns, shell.marks_seen)
        }) else {
            return false;
        };
        self.announce(inner);
        let (began, mut was_idle) = (Instant::now(), false);
        // Another turn can begin before this thread wakes from the end of its own.
        while let Some(shell) =
            inner.shell.as_ref().filter(|shell| shell.turn.is_some() && shell.turns == ours)
        {
            let (now, until) = (Instant::now(), shell.last_mark_or_key.max(began) + timeout);
            if now >= until || (was_idle && shell.marks_seen == marks_seen) {
                inner.with_shell(|shell, inner| shell.abandon_turn(inner, pty));
                self.announce(inner);
                return false;
            }
            was_idle = now >= began + IGNORED
                && shell.marks_seen == marks_seen
                && shell.grant.is_none()
                && pty.foreground_group() == Some(shell.pid())
                && pty.activity().watches();
            match was_idle {
                true => self.drain(inner),
                false => drop(self.await_milestone(inner, until.min(now + IGNORED))),
            }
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
        let ask = |_: &mut Shell, inner: &mut Inner<S>| inner.send_input(pty, KEY);
        if !self.take_turn(&mut inner, pty, Turn::Question, ANSWER, ask) {
            inner.with_shell(|shell, _| shell.deaf = true);
        }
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
            let shared = shell.is_shared();
            if !shared {
                shell.were_remote.remove(actor);
            }
            let screen = inner.transcript.screen();
            let cursor = screen.map_or((0, 0), |screen| (screen.cursor().row, screen.cursor().col));
            let cwd = shell
                .folder()
                .filter(|_| !shell.contained)
                .map(|path| inner.transcript.redact(&path.to_string_lossy()).into_owned());
            Ok(Desk {
                input,
                shared,
                cwd,
                foreground: foreground_program(pty).filter(|_| !shell.contained),
                screen: inner.transcript.screen_text().unwrap_or_default(),
                cursor,
                trouble: (input == InputState::Unknown && shell.is_starting())
                    .then(|| shell.trouble(inner, pty)),
            })
        })
    }
}
