//! What became of something that was to run.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CommandState;

/// What a shell gives for a command that Ctrl-C ended, and for one that Ctrl-Z stopped.
const INTERRUPTED: i32 = 128 + libc::SIGINT;
const SUSPENDED: i32 = 128 + libc::SIGTSTP;

/// What became of a schedule's run, or of an entry in the history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It waits for a free prompt, or for the person.
    Pending,
    /// Its command runs.
    Running,
    /// Its command exited with 0, or its prompt was delivered.
    Completed,
    /// Its command exited with another code.
    Failed,
    /// Its command was cancelled, killed, ended by Ctrl-C, stopped by Ctrl-Z, or lost.
    Interrupted,
    /// It was refused, or the settings are bad.
    Blocked,
    /// Nothing was there to take it in time, or it was withdrawn while it waited.
    Missed,
    /// An earlier run was still waiting.
    Coalesced,
    /// The person has approved of it.
    Approved,
    /// The person has denied it.
    Denied,
    /// The person's command has ended, and its shell has not said how.
    Unknown,
}

impl Outcome {
    /// That of a command, and why it was interrupted.
    pub(crate) fn of(state: CommandState, code: Option<i32>) -> (Outcome, Option<String>) {
        let interrupted = |reason: &str| (Outcome::Interrupted, Some(reason.to_owned()));
        match (state, code) {
            (CommandState::Running, _) => (Outcome::Running, None),
            (CommandState::Cancelled, _) => interrupted("it was cancelled"),
            (CommandState::Lost, _) | (_, None) => interrupted("nobody saw its end"),
            (_, Some(INTERRUPTED)) => interrupted("it got Ctrl-C or INT"),
            (_, Some(SUSPENDED)) => interrupted("it got Ctrl-Z"),
            (_, Some(0)) => (Outcome::Completed, None),
            _ => (Outcome::Failed, None),
        }
    }

    /// Whether it is known not to have succeeded.
    pub fn is_failure(self) -> bool {
        use Outcome::{Blocked, Denied, Failed, Interrupted, Missed};
        matches!(self, Failed | Interrupted | Blocked | Missed | Denied)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
