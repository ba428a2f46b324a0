//! Telling the person at a viewer that they are needed, or that an agent waits for them.
//!
//! Only viewers get the bell and the notice. The screen and the log never have them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::console::Console;
use super::password;
use super::shell::Shell;
use super::viewers::Viewers;
use crate::arbiter::ShellPhase;
use crate::model::Actor;
use crate::transcript::QUIET;

/// A program may turn the echo off well after its prompt, so that is looked for twice.
const LOOKS: [Duration; 2] = [QUIET, Duration::from_secs(1)];
/// For this long after a key, the person needs no bell for what they have run themselves.
const PRESENT: Duration = Duration::from_secs(3);
/// A command that waits less than this is not worth a notice.
const QUEUED: Duration = Duration::from_millis(300);
/// Nothing tells this session when a need elsewhere has been met.
const CALLED: Duration = Duration::from_secs(10);
const REMEMBERED_CALLS: usize = 16;

#[derive(Default)]
pub(super) struct Attention {
    looked_at: Option<Instant>,
    /// The line of the prompt that has had its bell.
    rung_for: Option<u64>,
    /// What elsewhere has rung here lately.
    calls: VecDeque<u64>,
    /// Until when a notice tells of the last of those, unless the person presses a key.
    called_until: Option<Instant>,
    queued_since: Option<Instant>,
}

impl Attention {
    /// Something elsewhere needs the person. Each `cause` rings once.
    pub(super) fn call(&mut self, viewers: &mut Viewers, cause: u64, now: Instant) {
        if !self.calls.contains(&cause) && viewers.ring() {
            self.calls.truncate(REMEMBERED_CALLS - 1);
            self.calls.push_front(cause);
            self.called_until = Some(now + CALLED);
        }
    }

    pub(super) fn after_key(&mut self) {
        self.called_until = None;
    }

    /// Rings and draws what is due, and returns when to ask again. `queued` waits for the prompt.
    pub(super) fn update(
        &mut self,
        (shell, console): (Option<&mut Shell>, &mut Console),
        queued: Option<&Actor>,
        last_key: Option<Instant>,
    ) -> Option<Instant> {
        let now = console.now;
        if !console.display.viewers.has_person() || console.status.state.has_ended() {
            (self.called_until, self.queued_since) = (None, None);
            return None;
        }
        let is_persons = shell.is_some_and(|shell| shell.commands.running.is_none());
        let away_at = last_key.filter(|_| is_persons || !console.has_shell).map(|at| at + PRESENT);
        let looks = LOOKS.map(|after| console.display.last_output + after);
        let looks = looks.map(|at| away_at.map_or(at, |away| away.max(at)));
        let mut has_changed = false;
        if looks.iter().any(|&at| at <= now && Some(at) > self.looked_at) {
            self.looked_at = Some(now);
            let line =
                password::asking_line(console).filter(|_| console.keyboard.password.is_none());
            has_changed = line.is_some() && line != self.rung_for && console.display.viewers.ring();
            self.rung_for = line;
        }

        self.queued_since = queued.map(|_| self.queued_since.unwrap_or(now));
        let notice_at = self.queued_since.map(|since| since + QUEUED);
        let phase = console.keyboard.arbiter.phase();
        let text = match queued.filter(|_| notice_at <= Some(now)) {
            _ if !matches!(phase, ShellPhase::Prompt | ShellPhase::Continuation) => None,
            _ if console.keyboard.arbiter.runs_command() => None,
            Some(agent) => Some(format!(" {agent} is waiting for the prompt ")),
            None => {
                (self.called_until > Some(now)).then(|| " an agent needs you: okami ps ".into())
            }
        };
        let notice = text.unwrap_or_default().replace(char::is_control, " ");
        has_changed |= console.display.viewers.set_notice(&notice);
        let later = looks
            .into_iter()
            .chain(notice_at)
            .chain(self.called_until)
            .filter(|&at| at > now)
            .min();
        if has_changed { Some(now) } else { later }
    }
}
