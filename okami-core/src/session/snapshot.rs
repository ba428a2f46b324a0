//! What a session answers with.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::{Actor, Command, CommandId, Highlight, InputState, RunningCommand, Status};
use crate::transcript::{Picture, QUIET, Tail};

/// A session at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub status: Status,
    pub tail: Tail,
    /// How long there has been no output.
    pub quiet_for: Duration,
    pub waiting_for_input: Option<bool>,
    /// The columns and rows of its terminal.
    pub size: Option<(u16, u16)>,
    pub attached: usize,
    /// Whose commands wait for the prompt, in order.
    pub queued: Vec<Actor>,
    /// The command that was asked about, if the session remembers it.
    pub command: Option<Command>,
    /// The last that has started in a terminal's present shell.
    pub last_command: Option<CommandId>,
    pub running: Option<RunningCommand>,
    /// It asks for a secret. That is looked for only along with `waiting_for_input`.
    pub needs_person: bool,
    /// Only in answer to a request to inspect a terminal.
    pub terminal: Option<TerminalStatus>,
    /// Only in answer to a request for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
    /// No keeper gave it.
    #[serde(skip)]
    pub is_from_disk: bool,
}

impl Snapshot {
    /// Whether an unfinished line is likely to stay as it is.
    pub(crate) fn has_paused(&self) -> bool {
        self.status.state.has_ended()
            || self.waiting_for_input == Some(true)
            || self.quiet_for >= QUIET
    }
}

/// A terminal's input state, folder and screen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TerminalStatus {
    pub input: InputState,
    pub shared: bool,
    pub cwd: Option<String>,
    pub foreground: Option<String>,
    pub screen: String,
    #[serde(default)]
    pub highlights: Vec<Highlight>,
    /// Row and column.
    pub cursor: (u16, u16),
    /// Why its input is unknown.
    pub trouble: Option<String>,
}
