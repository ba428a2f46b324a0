//! What every result says about a process.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::clip;
use crate::model::{Actor, DateTime, KilledBy, Kind, ProcessId, RunningCommand, State};
use crate::policy::Backend;
use crate::session::Snapshot;
use crate::store::Record;

/// A process at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProcessInfo {
    /// Its id.
    pub id: ProcessId,
    /// What sort of thing it is.
    pub kind: Kind,
    /// The name that it was given.
    pub name: Option<String>,
    /// Its command line. One that is over the cap on text is cut, and ends in `…`.
    pub cmd: String,
    /// Who started it.
    pub owner: Actor,
    /// Where it is in its life.
    #[serde(flatten)]
    pub state: State,
    /// The pid that leads its process group. Once it has ended, the number may be someone else's.
    pub pid: u32,
    /// The pid of its keeper, with the same caveat.
    pub keeper_pid: u32,
    /// Descendants still alive after the command itself has ended or been lost.
    pub survivors: usize,
    /// Whether it is blocked on its terminal, if the kernel gives evidence either way.
    pub waiting_for_input: Option<bool>,
    /// Whether it asks for a password or another secret, which is the person's to give.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_person: bool,
    /// For a terminal, the command that runs in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub running: Option<RunningCommand>,
    /// Whether it has a terminal.
    pub interactive: bool,
    /// The folder that it started in.
    pub cwd: String,
    /// Where it runs.
    pub backend: Backend,
    /// Why Okami ended it, if Okami did.
    pub killed_by: Option<KilledBy>,
    /// When it started.
    #[schemars(with = "DateTime")]
    pub started_at: Timestamp,
    /// When it ended, if anyone saw.
    #[schemars(with = "Option<DateTime>")]
    pub ended_at: Option<Timestamp>,
}

/// However small the cap on output, the command stays recognisable.
pub(super) fn brief_command(cmd: &str, max_chars: usize) -> String {
    let most = max_chars.max(200);
    match clip(cmd, most) {
        (whole, 0) => whole.to_owned(),
        (start, _) => format!("{}…", clip(start, most - 1).0),
    }
}

impl ProcessInfo {
    pub(super) fn new(record: &Record, snapshot: &Snapshot, max_chars: usize) -> ProcessInfo {
        let status = &snapshot.status;
        ProcessInfo {
            id: record.id.clone(),
            kind: record.kind,
            name: record.name.clone(),
            cmd: brief_command(&record.cmd, max_chars),
            owner: record.owner.clone(),
            state: status.state.clone(),
            pid: status.leader.pid.cast_unsigned(),
            keeper_pid: record.keeper.pid.cast_unsigned(),
            survivors: status.survivors,
            waiting_for_input: snapshot.waiting_for_input,
            needs_person: snapshot.needs_person,
            running: snapshot.running.clone(),
            interactive: record.size.is_some(),
            cwd: record.cwd.clone(),
            backend: record.backend,
            killed_by: status.killed_by,
            started_at: record.started_at,
            ended_at: status.ended_at,
        }
    }
}
