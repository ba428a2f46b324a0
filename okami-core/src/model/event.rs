//! What an owner is told without asking.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, CommandId, CommandState, DateTime, Decision, Outcome, ProcessId, State};
use crate::{Error, Result};

/// Something that happened to a process, an approval or a schedule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
    /// The process, the approval or the schedule.
    pub id: ProcessId,
    /// The name of the process, the terminal or the schedule, if it has one.
    pub name: Option<String>,
    /// When it happened or, for a lost process, was noticed.
    #[schemars(with = "DateTime")]
    pub at: Timestamp,
    /// Read on from here to get the events after this one.
    pub cursor: EventCursor,
}

/// The kind of an [`Event`], with its details.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A process that was started with `notify` has ended.
    #[non_exhaustive]
    Exit {
        /// Exited or lost.
        #[serde(flatten)]
        state: State,
    },
    /// A command in a terminal has ended, after the call that ran it had returned.
    #[non_exhaustive]
    Command {
        /// The terminal's name.
        terminal: String,
        /// The command.
        command: CommandId,
        /// Who ran it, and so gets this event.
        owner: Actor,
        /// How it ended.
        state: CommandState,
        /// Its exit code, if that is known.
        exit_code: Option<i32>,
    },
    /// The person has decided on a call that needed their approval.
    #[non_exhaustive]
    Approval {
        /// The id that the call's error gave.
        approval: String,
        /// If it is approved, repeat the call.
        outcome: Decision,
    },
    /// A schedule that this agent reaches has had a run that failed, was blocked or timed out.
    #[non_exhaustive]
    Schedule {
        /// The schedule's name.
        schedule: String,
        /// The terminal's name.
        terminal: String,
        /// The run's command, if that started.
        command: Option<CommandId>,
        /// What became of the run.
        outcome: Outcome,
        /// Its exit code, if that is known.
        exit_code: Option<i32>,
        /// Why it did not run, or did not end.
        reason: Option<String>,
    },
    /// A schedule prompts this agent.
    #[non_exhaustive]
    Prompt {
        /// The schedule's name.
        schedule: String,
        /// What the person wants done.
        text: String,
    },
    /// A line of output matched a watch.
    #[non_exhaustive]
    Watch {
        /// The watch.
        pattern: String,
        /// The line, up to its first 1,000 characters.
        line: String,
        /// The line's number in the log.
        offset: u64,
        /// Earlier matches that the rate limit folded into this one.
        suppressed: u64,
    },
}

/// A place among a workspace's events. Keep it as text to go on after a restart.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
pub struct EventCursor(pub(crate) u64);

impl EventCursor {
    /// Before the oldest event that is kept.
    pub const OLDEST: EventCursor = EventCursor(0);
    /// After the newest event at the time of the call.
    pub const NOW: EventCursor = EventCursor(u64::MAX);
}

impl FromStr for EventCursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<EventCursor> {
        if text.eq_ignore_ascii_case("now") {
            return Ok(EventCursor::NOW);
        }
        text.parse().map(EventCursor).map_err(|_| {
            Error::invalid(format!(
                "{text:?} is no cursor; use \"now\" or the cursor of an earlier result"
            ))
        })
    }
}

impl fmt::Display for EventCursor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if *self == EventCursor::NOW { out.write_str("now") } else { self.0.fmt(out) }
    }
}

impl TryFrom<String> for EventCursor {
    type Error = Error;

    fn try_from(text: String) -> Result<EventCursor> {
        text.parse()
    }
}

impl From<EventCursor> for String {
    fn from(cursor: EventCursor) -> String {
        cursor.to_string()
    }
}
