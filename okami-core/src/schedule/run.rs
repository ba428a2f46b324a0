//! One run of a schedule, and what became of it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Command, CommandId, DateTime, Outcome, ProcessId};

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

impl ScheduleRun {
    pub(super) fn is_open(&self) -> bool {
        matches!(self.outcome, Outcome::Pending | Outcome::Running)
    }

    pub(crate) fn end(&mut self, outcome: Outcome, reason: impl Into<String>) {
        (self.outcome, self.reason) = (outcome, Some(reason.into()));
    }

    /// Takes on the state of its command.
    pub(crate) fn follow(&mut self, command: &Command) {
        (self.command, self.exit_code) = (Some(command.id), command.exit_code);
        (self.outcome, self.reason) = Outcome::of(command.state, command.exit_code);
    }
}
