//! A call that waits for the person's decision.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Actor, DateTime, Kind};

/// An agent's call that waits for the person. Its text has secrets [redacted](crate::Redactor).
///
/// It displays as all that the person needs to decide, in text that cannot act on a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Approval {
    /// What to approve or deny it by.
    pub id: String,
    /// Who asks.
    pub agent: Actor,
    /// The command, or the shell of a new terminal.
    pub cmd: String,
    /// The folder that it would run in.
    pub cwd: String,
    /// What it would start. A command in a terminal starts neither.
    pub starts: Option<Kind>,
    /// The terminal that it would open, or run in.
    pub terminal: Option<String>,
    /// The variables that the agent has added to its environment.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Whether the agent could go on to type at it.
    pub interactive: bool,
    /// Why Okami would not run it otherwise.
    pub cause: String,
    /// The agent's own words, which nothing has checked.
    pub reason: Option<String>,
    /// When the agent first asked.
    #[serde(default)]
    #[schemars(with = "DateTime", !default)]
    pub asked_at: Timestamp,
    /// When it lapses.
    #[schemars(with = "DateTime")]
    pub expires_at: Timestamp,
}

/// What the person has decided of an [`Approval`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// The agent can repeat its call, once.
    Approved,
    /// A repeated call is refused.
    Denied,
}

/// Escapes what would not show as itself: controls, and characters that are invisible or reorder text.
struct Visible<'a>(&'a str);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|one| match one {
            '"' | '\'' | '\\' => write!(out, "{one}"),
            _ => write!(out, "{}", one.escape_debug()),
        })
    }
}

impl fmt::Display for Approval {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (agent, terminal) = (Visible(self.agent.name()), self.terminal.as_deref().map(Visible));
        match (self.starts, terminal) {
            (Some(Kind::Terminal), Some(name)) => {
                writeln!(out, "{agent} asks to open the terminal {name}, and run anything in it")
            }
            (_, Some(name)) => {
                writeln!(out, "{agent} asks to run a command in the terminal {name}")
            }
            _ if self.interactive => {
                writeln!(out, "{agent} asks to start a program, and type at it")
            }
            _ => writeln!(out, "{agent} asks to run a command"),
        }?;
        writeln!(out, "  cause    {}", Visible(&self.cause))?;
        self.reason.iter().try_for_each(|text| writeln!(out, "  reason   {}", Visible(text)))?;
        writeln!(out, "  folder   {}", Visible(&self.cwd))?;
        for (name, value) in &self.env {
            writeln!(out, "  env      {}={}", Visible(name), Visible(value))?;
        }
        // Last, and with a bar before each line, so that no line of it can pass for another field.
        let lines = self.cmd.split('\n').map(|line| format!("│ {}", Visible(line)));
        write!(out, "  command  {}", Vec::from_iter(lines).join("\n           "))
    }
}
