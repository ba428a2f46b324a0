//! When a command falls due, and what became of it. Values in, values out: the time is an argument.

mod ledger;
mod run;
#[cfg(test)]
mod tests;
mod timing;
mod zone;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use ledger::Ledger;
pub use run::{Outcome, ScheduleRun};
pub use timing::Timing;

use crate::model::{Actor, DateTime};
use crate::policy::SandboxPolicy;

/// A schedule at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScheduleInfo {
    /// Its name.
    pub name: String,
    /// The terminal that it delivers to, unless it has been disconnected.
    pub terminal: Option<String>,
    /// Its command.
    pub cmd: String,
    /// When it falls due.
    #[serde(flatten)]
    pub timing: Timing,
    /// It falls due only when it is run by hand.
    pub paused: bool,
    /// When it next falls due.
    #[schemars(with = "Option<DateTime>")]
    pub next_due: Option<Timestamp>,
}

/// A schedule as the graph stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Schedule {
    /// Names its history, which a later schedule of the same name does not get.
    pub id: String,
    pub cmd: String,
    #[serde(flatten)]
    pub timing: Timing,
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
            cmd: self.cmd.clone(),
            timing: self.timing.clone(),
            paused: self.resumed.is_none(),
            next_due: self.next_due(now),
        }
    }
}

/// Who a schedule's commands belong to. Inside one, `okami` is that agent and not the person.
pub(crate) fn owner(name: &str) -> Actor {
    Actor::Agent(format!("schedule:{name}").chars().take(crate::limits::NAME_CHARS).collect())
}
