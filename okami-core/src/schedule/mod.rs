//! When a command falls due, and what became of it. Values in, values out: the time is an argument.

mod ledger;
mod run;
#[cfg(test)]
mod tests;
mod timing;
mod zone;

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use ledger::{Ledger, NOT_WAITING};
pub use run::ScheduleRun;
pub use timing::Timing;

use crate::model::{Actor, DateTime, OptionalSeconds, ProcessId};
use crate::policy::SandboxPolicy;

/// A schedule at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScheduleInfo {
    /// Its name.
    pub name: String,
    /// The terminal that it delivers to, unless it has been disconnected.
    pub terminal: Option<String>,
    /// The agent that it prompts instead.
    pub agent: Option<Actor>,
    /// Its command, or the text of its prompt.
    pub cmd: String,
    /// How long its command may run before it is cancelled.
    #[serde(with = "OptionalSeconds")]
    pub timeout: Option<Duration>,
    /// When it falls due.
    #[serde(flatten)]
    pub timing: Timing,
    /// It falls due only when it is run by hand.
    pub paused: bool,
    /// When it next falls due.
    #[schemars(with = "Option<DateTime>")]
    pub next_due: Option<Timestamp>,
    /// Its newest run. Only a list of schedules has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_run: Option<ScheduleRun>,
}

/// What a schedule runs in its terminal. A string converts to one.
#[derive(Debug, Clone)]
#[must_use]
pub struct ScheduledCommand {
    pub(crate) cmd: String,
    pub(crate) timeout: Option<Duration>,
}

impl ScheduledCommand {
    /// A command that may run for any time.
    pub fn new(cmd: impl Into<String>) -> ScheduledCommand {
        ScheduledCommand { cmd: cmd.into(), timeout: None }
    }

    /// Cancels a run that takes longer, so that one stuck at a prompt frees the terminal.
    pub fn timeout(self, timeout: Duration) -> ScheduledCommand {
        ScheduledCommand { timeout: Some(timeout), ..self }
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for ScheduledCommand {
    fn from(cmd: &T) -> ScheduledCommand {
        ScheduledCommand::new(cmd.as_ref())
    }
}

/// A schedule as the graph stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// Names its history, which a later schedule of the same name does not get.
    pub id: String,
    pub cmd: String,
    #[serde(flatten)]
    pub timing: Timing,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "OptionalSeconds")]
    pub timeout: Option<Duration>,
    /// Who gets `cmd` as a prompt. It has no terminal then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<Actor>,
    /// The policy that its host had pinned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pinned: Option<SandboxPolicy>,
    /// `None` while it is paused.
    pub resumed: Option<Resumed>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Resumed {
    pub at: Timestamp,
    /// The store in which it was resumed. In a copy, as in a cloned repository, it runs nothing.
    pub store: String,
}

impl Schedule {
    /// Its id in events, and in their journal.
    pub(crate) fn short_id(&self) -> ProcessId {
        ProcessId::of_number(u64::from_str_radix(&self.id, 16).unwrap_or_default() as u32)
    }

    pub(crate) fn since(&self) -> Option<Timestamp> {
        self.resumed.as_ref().map(|resumed| resumed.at)
    }

    pub(crate) fn next_due(&self, now: Timestamp) -> Option<Timestamp> {
        self.timing.due_after(self.since()?, now).next()
    }

    pub(crate) fn describe(
        &self,
        name: &str,
        terminal: Option<&str>,
        now: Timestamp,
    ) -> ScheduleInfo {
        ScheduleInfo {
            name: name.to_owned(),
            terminal: terminal.map(str::to_owned),
            agent: self.agent.clone(),
            cmd: self.cmd.clone(),
            timeout: self.timeout,
            timing: self.timing.clone(),
            paused: self.resumed.is_none(),
            next_due: self.next_due(now),
            last_run: None,
        }
    }
}

/// Who a schedule's commands belong to. Inside one, `okami` is that agent and not the person.
pub(crate) fn owner(name: &str) -> Actor {
    let whole = Actor::SCHEDULE.chars().chain(name.chars());
    Actor::Agent(whole.take(crate::limits::NAME_CHARS).collect())
}
