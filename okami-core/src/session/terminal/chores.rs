//! What a terminal must look into with no event to tell it when: relays, readers and new shells.
//!
//! The kernel announces none of these, so they are polled, for a moment after the output that
//! gives reason to. An idle terminal never wakes.

use std::time::{Duration, Instant};

use super::Shell;
use super::gate::Locked;
use crate::os::pty::Pty;
use crate::os::{self, poll};
use crate::session::engine::Engine;
use crate::session::inner::{Inner, Sink};

/// For this long after its output, a program may turn to read a reply, or a shell come to its prompt.
const AFTER_OUTPUT: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// Replies past this many bytes are dropped, as the screen drops them.
const REPLY_BYTES: usize = 16 << 10;

impl Shell {
    pub(super) fn chore_in(&mut self, delay: Duration) {
        let at = Instant::now() + delay;
        if self.chore_at.is_none_or(|planned| at < planned) {
            (self.chore_at, self.new_chore) = (Some(at), true);
        }
    }

    pub(in crate::session) fn has_new_chore(&mut self) -> bool {
        std::mem::take(&mut self.new_chore)
    }

    /// Keeps the screen's answers to queries until something is there to read them.
    pub(super) fn keep_replies<S: Sink>(&mut self, inner: &mut Inner<S>) {
        let replies = inner.transcript.take_replies();
        if !replies.is_empty() && self.replies.len() < REPLY_BYTES {
            self.replies.extend(replies);
            self.chore_in(Duration::ZERO);
        }
    }

    pub(in crate::session) fn after_output<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        self.note_consumed_keys(inner, pty);
        self.keep_replies(inner);
        if self.grant.is_none() && (self.is_starting() || inner.arbiter.runs_command()) {
            self.chore_in(Duration::from_millis(20));
        }
    }
}

impl<S: Sink> Engine<S> {
    /// Until the shell has ended.
    pub(in crate::session) fn do_chores(&self) {
        let Some(pty) = self.channel.pty() else { return };
        let mut inner = self.lock();
        while !inner.status.state.has_ended()
            && let Some(shell) = &mut inner.shell
        {
            let now = Instant::now();
            if shell.chore_at.take_if(|at| *at <= now).is_none() {
                let until = shell.chore_at.unwrap_or_else(|| poll::deadline(Duration::MAX));
                self.await_chore(&mut inner, until);
                continue;
            }
            let is_paused = self.await_relays(&mut inner, pty);
            let is_pending = self.deliver_replies(&mut inner, pty) | self.follow(&mut inner, pty);
            let quiet = inner.last_output.elapsed();
            if is_paused || (is_pending && quiet < AFTER_OUTPUT) {
                let delay = (quiet / 2).clamp(Duration::from_micros(200), LONGEST_PAUSE);
                inner.with_shell(|shell, _| shell.chore_in(delay));
            }
        }
    }

    /// Ends a pause once no relay has output left to pass on. Returns whether it goes on.
    fn await_relays(&self, inner: &mut Locked<'_, S>, pty: &Pty) -> bool {
        let Some(shell) = &inner.shell else { return false };
        let Some(pause) = &shell.pause else { return false };
        let (seen, is_late) = (inner.version, Instant::now() >= pause.until);
        let at_work = os::relays_at_work(shell.pid()).unwrap_or_default();
        let is_idle = at_work.iter().all(|pid| shell.no_relays.contains(pid));
        // One that sleeps may be waiting for room in the terminal.
        self.drain(inner);
        let ends = is_late || (is_idle && inner.version == seen);
        if ends {
            inner.with_shell(|shell, inner| {
                if is_late {
                    shell.no_relays = at_work;
                }
                shell.end_pause(inner, pty)
            });
            self.announce(inner);
        }
        !ends
    }

    /// Sends the replies if the terminal is set to pass on single keys. Nothing else can be waiting
    /// for one, and it would be echoed and then typed at the prompt. Returns whether they still wait.
    fn deliver_replies(&self, inner: &mut Locked<'_, S>, pty: &Pty) -> bool {
        if inner.shell.as_ref().is_none_or(|shell| shell.replies.is_empty()) {
            return false;
        }
        let is_raw = pty.relayed || pty.discipline().is_ok_and(|mode| !mode.canonical);
        // If it is the shell's editor that has set it so, the marks that drop them have come by now.
        self.drain(inner);
        let waits = inner.with_shell(|shell, inner| {
            // With its input full, the program is not reading answers anyway.
            if is_raw && !shell.replies.is_empty() && inner.keyboard.outbox.is_empty() {
                inner.send_input(pty, &shell.replies);
                shell.has_replied = true;
            }
            if is_raw || inner.last_output.elapsed() >= AFTER_OUTPUT {
                shell.replies.clear();
            }
            !shell.replies.is_empty()
        });
        waits == Some(true)
    }
}
