//! What is put right while a shell waits for the keeper, at a command's end and if need be its start.
//!
//! Marks go straight to the terminal, and output may take a detour through a `tee`. So the shell
//! goes on only when all such relays are idle.

use std::time::{Duration, Instant};

use super::Shell;
use crate::arbiter::ShellPhase;
use crate::model::CommandState;
use crate::os::{self, pty::Pty};
use crate::session::inner::{Inner, Sink};

/// A relay that is still at work after this long has work of its own.
const RELAY_TIMEOUT: Duration = Duration::from_secs(2);

/// A shell is waiting for the keeper.
#[derive(Debug)]
pub(super) struct Pause {
    /// That of the command which has ended, if one has.
    pub status: Option<i32>,
    pub until: Instant,
}

impl Shell {
    pub(super) fn pause<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty, status: Option<i32>) {
        self.pause = Some(Pause { status, until: Instant::now() + RELAY_TIMEOUT });
        match self.grant.is_none().then(|| os::relays_at_work(self.pid())).flatten() {
            Some(_) => self.chore_in(Duration::ZERO),
            None => self.end_pause(inner, pty),
        }
    }

    pub(super) fn end_pause<S: Sink>(&mut self, inner: &mut Inner<S>, pty: &Pty) {
        let Some(Pause { status, .. }) = self.pause.take() else { return };
        if status.is_some() {
            self.finish(inner, pty, CommandState::Finished, status);
            inner.arbiter.moved(ShellPhase::Arriving);
        }
        if self.grant.is_none() {
            let repaired = self.repair_terminal(pty);
            self.launcher.answers.send(if repaired { "repaired\n" } else { "\n" });
        }
    }
}
