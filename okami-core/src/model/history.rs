//! One thing that has run in a workspace, or was to.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Actor, Approval, Command, CommandId, CommandState, DateTime, Kind, OptionalSeconds, Outcome,
    ProcessId, RunningCommand,
};

/// This much of a command or a reason is kept.
const MOST_CHARS: usize = 1000;

/// An entry in a workspace's history. Its text has secrets [redacted](crate::Redactor).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// When it started, fell due, or was refused or decided.
    #[schemars(with = "DateTime")]
    pub at: Timestamp,
    /// What it is.
    pub kind: EntryKind,
    /// Who ran it, or asked to.
    pub owner: Actor,
    /// Its terminal, the name or else the id of its job, or the agent that it prompts.
    #[serde(rename = "where")]
    pub place: Option<String>,
    /// Its command, up to 1,000 characters.
    pub cmd: String,
    /// Its exit code, if that is known.
    pub exit_code: Option<i32>,
    /// How long it ran, if its end was seen.
    #[serde(with = "OptionalSeconds")]
    pub duration: Option<Duration>,
    /// What became of it.
    pub outcome: Outcome,
    /// Why it did not run or did not end, or why it needed approval.
    pub reason: Option<String>,
    /// The id of its job, of its terminal's shell or of its approval.
    pub id: Option<ProcessId>,
    /// Its id in that terminal, by which a wait gets its output.
    pub command: Option<CommandId>,
}

/// What a [`HistoryEntry`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntryKind {
    /// A process of its own.
    Job,
    /// A command in a terminal.
    Command,
    /// A schedule's run.
    Schedule,
    /// A call that needed the person's approval.
    Approval,
    /// A read or a write of a file, which is there only if it was refused.
    File,
}

impl From<Kind> for EntryKind {
    /// That of what is done in a process of this kind.
    fn from(kind: Kind) -> EntryKind {
        if kind == Kind::Terminal { EntryKind::Command } else { EntryKind::Job }
    }
}

/// The start of a text that has been redacted.
pub(crate) fn abridge(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => format!("{}…", &text[..text.floor_char_boundary(end - 1)]),
        None => text.to_owned(),
    }
}

impl HistoryEntry {
    /// For something that happens now, and is nowhere yet.
    pub(crate) fn new(kind: EntryKind, owner: &Actor, cmd: &str, outcome: Outcome) -> HistoryEntry {
        let (place, exit_code, duration, reason, id, command) = Default::default();
        let (at, owner, cmd) = (Timestamp::now(), owner.clone(), abridge(cmd));
        HistoryEntry {
            at,
            kind,
            owner,
            place,
            cmd,
            exit_code,
            duration,
            outcome,
            reason,
            id,
            command,
        }
    }

    pub(crate) fn of_running(running: &RunningCommand) -> HistoryEntry {
        let is_scheduled = running.owner.name().starts_with(Actor::SCHEDULE);
        let kind = if is_scheduled { EntryKind::Schedule } else { EntryKind::Command };
        let entry = HistoryEntry::new(kind, &running.owner, &running.cmd, Outcome::Running);
        let at = running.started_at.unwrap_or(entry.at);
        HistoryEntry { at, command: running.command, ..entry }
    }

    /// For one that has just ended.
    pub(crate) fn of_command(command: &Command) -> HistoryEntry {
        HistoryEntry::of_running(&command.into()).ended(command.state, command.exit_code)
    }

    pub(crate) fn of_approval(approval: &Approval, outcome: Outcome) -> HistoryEntry {
        HistoryEntry {
            place: approval.terminal.clone(),
            reason: Some(abridge(&approval.cause)),
            id: ProcessId::parse(&approval.id),
            ..HistoryEntry::new(EntryKind::Approval, &approval.agent, &approval.cmd, outcome)
        }
    }

    /// The same, come to this `state` just now.
    pub(crate) fn ended(self, state: CommandState, exit_code: Option<i32>) -> HistoryEntry {
        let (outcome, reason) = Outcome::of(state, exit_code);
        let duration = Timestamp::now().duration_since(self.at).try_into().ok();
        let duration = duration.filter(|_| state != CommandState::Lost);
        HistoryEntry { outcome, reason, exit_code, duration, ..self }
    }
}
