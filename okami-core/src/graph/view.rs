//! The graph as a host or an agent sees it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Actor, from_optional_name};
use crate::schedule::ScheduleInfo;
use crate::{Error, Result};

/// The nodes that an actor reaches, and the connections among them, from
/// [`Workspace::graph`](crate::Workspace::graph). It displays as a drawing for a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Graph {
    /// In the order in which they were added.
    pub nodes: Vec<Node>,
    /// In the order in which they were made.
    pub connections: Vec<Connection>,
}

/// One thing in a [`Graph`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Node {
    /// No other node in the workspace has it.
    pub name: String,
    /// What it is.
    #[serde(flatten)]
    pub kind: NodeKind,
}

/// What a [`Node`] is, with its details.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum NodeKind {
    /// An agent that the person has declared.
    Agent,
    /// A terminal, open or closed.
    #[non_exhaustive]
    Terminal {
        /// Who first opened or added it.
        owner: Actor,
        /// Whether its shell runs.
        open: bool,
    },
    /// A file or a folder.
    #[non_exhaustive]
    File {
        /// Absolute, and canonical unless it is missing.
        path: PathBuf,
        /// Nothing is at that path now.
        missing: bool,
    },
    /// A file that says what is to be done.
    #[non_exhaustive]
    Spec {
        /// As for a file.
        path: PathBuf,
        /// As for a file.
        missing: bool,
    },
    /// A command that falls due.
    #[non_exhaustive]
    Schedule {
        /// What, when and where.
        schedule: Box<ScheduleInfo>,
    },
}

/// A connection between two nodes. It has no direction.
///
/// ```
/// use okami_core::{Connection, Guardrail};
///
/// let gives_a_path = Connection::new("db", "check.sql").with_env("CHECK_SQL");
/// let only_reads = Connection::new("reviewer", "db").with_guardrail(Guardrail::TerminalReadOnly);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[must_use]
pub struct Connection {
    /// The name of one end.
    pub a: String,
    /// The name of the other.
    pub b: String,
    /// Between a terminal and a file or a specification: the variable that holds its path.
    pub env: Option<String>,
    /// Between an agent and a terminal: what that agent cannot do there.
    #[serde(default, deserialize_with = "from_optional_name")]
    pub guardrail: Option<Guardrail>,
}

/// A limit on one agent in one terminal. It parses from its name in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Guardrail {
    /// The agent has every view of the terminal, and can change nothing in it.
    TerminalReadOnly,
}

impl Connection {
    /// Between the nodes of these names.
    pub fn new(a: impl Into<String>, b: impl Into<String>) -> Connection {
        Connection { a: a.into(), b: b.into(), env: None, guardrail: None }
    }

    /// Names the variable. By default it is the file node's name in capitals, with `_` for any
    /// other character.
    pub fn with_env(self, variable: impl Into<String>) -> Connection {
        Connection { env: Some(variable.into()), ..self }
    }

    /// Limits the agent in the terminal.
    pub fn with_guardrail(self, guardrail: Guardrail) -> Connection {
        Connection { guardrail: Some(guardrail), ..self }
    }

    /// The other end, if `name` is one.
    pub(super) fn beyond(&self, name: &str) -> Option<&str> {
        (self.a == name).then_some(&*self.b).or((self.b == name).then_some(&self.a))
    }

    pub(super) fn joins(&self, one: &str, other: &str) -> bool {
        self.beyond(one) == Some(other)
    }
}

impl FromStr for Guardrail {
    type Err = Error;

    fn from_str(text: &str) -> Result<Guardrail> {
        let only = Guardrail::TerminalReadOnly;
        if text.trim().replace('-', "_").eq_ignore_ascii_case(&only.to_string()) {
            return Ok(only);
        }
        Err(Error::invalid(format!("there is no guardrail {text:?}; use {only}")))
    }
}

impl fmt::Display for Guardrail {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad("terminal_read_only")
    }
}
