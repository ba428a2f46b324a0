//! A command that ran in a terminal, and who has the terminal's input.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, DateTime};
use crate::{Error, Result};

/// A command's id within its terminal, such as `c7`. It lasts across restarts.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
pub struct CommandId(pub(crate) u64);

/// Where a command is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CommandState {
    /// The shell has not marked its end.
    Running,
    /// It ended by itself, or at the person's Ctrl-C.
    Finished,
    /// It ended after a cancel. Its exit code can still be 0.
    Cancelled,
    /// Its shell, connection or keeper went away first.
    Lost,
}

/// Who has a terminal's input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InputState {
    /// The prompt is provably empty, and a command can go in.
    Free,
    /// The person has, or may have, an unfinished line.
    HumanTyping,
    /// A command or a program runs.
    Busy,
    /// A password is being asked for.
    Secret,
    /// The terminal is closed, or its shell has not shown a prompt.
    Unknown,
}

/// What a session knows of a command, and its keeper stores.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Command {
    pub id: CommandId,
    pub cmd: String,
    pub owner: Actor,
    pub state: CommandState,
    pub exit_code: Option<i32>,
    /// Its output is the lines from `first_line` up to `end_line`.
    pub first_line: u64,
    pub end_line: Option<u64>,
    pub human_input: bool,
    pub subshell: bool,
    pub remote: bool,
    /// The shell's folder before it and, once it has ended, after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// That is not the folder in which its owner's last command left the shell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cwd_changed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
}

/// What runs in a terminal now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunningCommand {
    /// Who ran it.
    pub owner: Actor,
    /// Its text or, if the person's shell keeps that out of its history, the name of its program.
    pub cmd: String,
    /// Its id, unless the person typed it.
    pub command: Option<CommandId>,
    /// When it started, if its text is known.
    #[schemars(with = "Option<DateTime>")]
    pub started_at: Option<Timestamp>,
}

impl From<&Command> for RunningCommand {
    fn from(command: &Command) -> RunningCommand {
        let Command { id, owner, cmd, started_at, .. } = command;
        let (owner, cmd, started_at) = (owner.clone(), cmd.clone(), *started_at);
        RunningCommand { owner, cmd, command: Some(*id), started_at }
    }
}

impl FromStr for CommandId {
    type Err = Error;

    fn from_str(text: &str) -> Result<CommandId> {
        let number = text.strip_prefix(['c', 'C']).unwrap_or(text).parse();
        number.map(CommandId).map_err(|_| {
            Error::invalid(format!("{text:?} is no command's id; one looks like \"c7\""))
        })
    }
}

impl fmt::Display for CommandId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "c{}", self.0)
    }
}

impl TryFrom<String> for CommandId {
    type Error = Error;

    fn try_from(text: String) -> Result<CommandId> {
        text.parse()
    }
}

impl From<CommandId> for String {
    fn from(id: CommandId) -> String {
        id.to_string()
    }
}
