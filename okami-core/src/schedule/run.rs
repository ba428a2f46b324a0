//! One run of a schedule, and what became of it.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Command, CommandId, CommandState, DateTime, ProcessId};

/// What a shell gives for a command that Ctrl-C ended, and for one that Ctrl-Z stopped.
const INTERRUPTED: i32 = 128 + libc::SIGINT;
const SUSPENDED: i32 = 128 + libc::SIGTSTP;

/// One entry in a schedule's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScheduleRun {
    /// Its number, from 1.
    pub run: u64,
    /// When it fell due.
    #[schemars(with = "DateTime")]
    pub due: Timestamp,
    /// What became of it.
    pub outcome: Outcome,
    /// How many runs it stands for: more than 1 at the end of a long row of missed or coalesced ones.
    pub count: u64,
    /// It was run by hand.
    pub manual: bool,
    /// The id of the terminal's shell, if that was open.
    pub process: Option<ProcessId>,
    /// Its command, for [`Terminal::wait`](crate::Terminal::wait), once that has started.
    pub command: Option<CommandId>,
    /// As the shell marked it.
    pub exit_code: Option<i32>,
    /// Why it did not run, or did not end.
    pub reason: Option<String>,
    /// The policy's rule, if that blocked it.
    pub rule: Option<String>,
}

/// What became of a [`ScheduleRun`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It waits for a free prompt.
    Pending,
    /// Its command runs.
    Running,
    /// Its command exited with 0.
    Completed,
    /// Its command exited with another code.
    Failed,
    /// Its command was cancelled, ended by Ctrl-C, stopped by Ctrl-Z, or lost.
    Interrupted,
    /// The policy refused it, or the settings are bad.
    Blocked,
    /// The terminal was closed, the machine slept, or it was withdrawn while it waited.
    Missed,
    /// An earlier run was still waiting.
    Coalesced,
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl ScheduleRun {
    pub(super) fn is_open(&self) -> bool {
        matches!(self.outcome, Outcome::Pending | Outcome::Running)
    }

    pub(crate) fn end(&mut self, outcome: Outcome, reason: impl Into<String>) {
        (self.outcome, self.reason) = (outcome, Some(reason.into()));
    }

    /// Takes on the state of its command.
    pub(crate) fn follow(&mut self, command: &Command) {
        (self.command, self.exit_code, self.reason) = (Some(command.id), command.exit_code, None);
        match (command.state, command.exit_code) {
            (CommandState::Running, _) => self.outcome = Outcome::Running,
            (CommandState::Cancelled, _) => self.end(Outcome::Interrupted, "it was cancelled"),
            (CommandState::Lost, _) | (_, None) => {
                self.end(Outcome::Interrupted, "nobody saw its end")
            }
            (_, Some(INTERRUPTED)) => self.end(Outcome::Interrupted, "it got Ctrl-C or INT"),
            (_, Some(SUSPENDED)) => self.end(Outcome::Interrupted, "it got Ctrl-Z"),
            (_, Some(0)) => self.outcome = Outcome::Completed,
            _ => self.outcome = Outcome::Failed,
        }
    }
}
