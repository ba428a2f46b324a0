//! Where a process is in its life.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Where a process is in its life.
///
/// In JSON it is the three fields `state`, `exit_code` and `signal`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Fields", into = "Fields")]
#[non_exhaustive]
pub enum State {
    /// It is alive.
    Running,
    /// A signal has paused it.
    Stopped,
    /// It has ended, and all that it wrote can be read.
    Exited(Exit),
    /// Nobody saw its end: its keeper was killed, or the machine restarted.
    Lost,
}

/// How a process ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit {
    /// Its exit code; 128 plus the number if a signal ended it.
    pub code: i32,
    /// That signal's name, such as `"KILL"`.
    pub signal: Option<String>,
}

/// A [`State`] without its details.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// See [`State::Running`].
    Running,
    /// See [`State::Stopped`].
    Stopped,
    /// See [`State::Exited`].
    Exited,
    /// See [`State::Lost`].
    Lost,
}

/// What sort of thing a process is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// One command in the background.
    #[default]
    Process,
    /// A shell that a person and agents share.
    Terminal,
}

/// Why Okami itself ended a process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KilledBy {
    /// Someone asked for a kill.
    Request,
    /// It ran past its `max_runtime`.
    MaxRuntime,
    /// It was ephemeral, and its host went away.
    HostGone,
    /// Its keeper was told to end, as at a shutdown, or its record was deleted.
    Shutdown,
}

impl State {
    /// This state without its details.
    pub fn phase(&self) -> Phase {
        match self {
            State::Running => Phase::Running,
            State::Stopped => Phase::Stopped,
            State::Exited(_) => Phase::Exited,
            State::Lost => Phase::Lost,
        }
    }

    /// Whether it is exited or lost.
    pub fn has_ended(&self) -> bool {
        matches!(self, State::Exited(_) | State::Lost)
    }

    /// The exit code, if anyone saw one.
    pub fn exit_code(&self) -> Option<i32> {
        match self {
            State::Exited(exit) => Some(exit.code),
            _ => None,
        }
    }

    /// The same, unless a signal ended it.
    pub(crate) fn own_exit_code(&self) -> Option<i32> {
        self.exit_code().filter(|_| matches!(self, State::Exited(Exit { signal: None, .. })))
    }
}

impl Phase {
    const ALL: [Phase; 4] = [Phase::Running, Phase::Stopped, Phase::Exited, Phase::Lost];

    fn name(self) -> &'static str {
        match self {
            Phase::Running => "running",
            Phase::Stopped => "stopped",
            Phase::Exited => "exited",
            Phase::Lost => "lost",
        }
    }
}

impl FromStr for Phase {
    type Err = Error;

    fn from_str(text: &str) -> Result<Phase> {
        let found =
            Phase::ALL.into_iter().find(|phase| phase.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| {
            let known = Phase::ALL.map(Phase::name).join(", ");
            Error::invalid(format!("there is no state {text:?}; use one of {known}"))
        })
    }
}

/// Reads `running`, `exited 0` or `exited 137 (KILL)`.
impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            State::Exited(Exit { code, signal: Some(name) }) => {
                write!(out, "exited {code} ({name})")
            }
            State::Exited(Exit { code, signal: None }) => write!(out, "exited {code}"),
            other => out.write_str(other.phase().name()),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Fields {
    /// It is `lost` if nobody saw its end.
    state: Phase,
    /// Never a guess. It is 128 plus the number if a signal ended it.
    exit_code: Option<i32>,
    /// The signal that ended it, such as `KILL`.
    signal: Option<String>,
}

impl From<State> for Fields {
    fn from(state: State) -> Fields {
        let (phase, exit_code) = (state.phase(), state.exit_code());
        let signal = if let State::Exited(exit) = state { exit.signal } else { None };
        Fields { state: phase, exit_code, signal }
    }
}

impl From<Fields> for State {
    fn from(Fields { state, exit_code, signal }: Fields) -> State {
        match (state, exit_code) {
            (Phase::Running, _) => State::Running,
            (Phase::Stopped, _) => State::Stopped,
            (Phase::Exited, Some(code)) => State::Exited(Exit { code, signal }),
            (Phase::Exited, None) | (Phase::Lost, _) => State::Lost,
        }
    }
}
