//! Something of ours on its way into the shell. The person's keys are held meanwhile.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::model::Command;

/// How long a shell may go without a mark during a turn.
const ANSWER: Duration = Duration::from_secs(5);
/// How long an interrupt gets to bring a new prompt. On an empty line fish draws none.
const RESET: Duration = Duration::from_secs(1);

pub(in crate::session) struct Turn {
    pub purpose: Purpose,
    pub began: Instant,
    /// How many marks the shell had printed by then.
    pub marks_seen: u64,
    /// When the shell was last seen to be at work on it.
    pub checked_at: Instant,
}

pub(in crate::session) enum Purpose {
    /// The private key, with no script.
    Question,
    /// A command that the private key runs, or else these lines, which are still to be typed.
    Command { command: Command, by_key: bool, lines: VecDeque<String> },
    /// The line that adds marks.
    Hooks,
    /// An interrupt, for a line that has nothing of the person's and may not be empty.
    Reset,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::session) enum TurnEnd {
    Answered,
    /// The shell has printed no mark at all.
    Ignored,
    /// Its marks have stopped halfway.
    Stalled,
}

impl Turn {
    pub(in crate::session) fn timeout(&self) -> Duration {
        if matches!(self.purpose, Purpose::Reset) { RESET } else { ANSWER }
    }
}
