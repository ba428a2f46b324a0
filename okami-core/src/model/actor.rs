//! Who asks.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, limits};

const HUMAN: &str = "human";

/// The human, or an agent by name. Every operation has one, and what it starts it owns.
///
/// In JSON it is the agent's name, or `"human"`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Actor {
    /// The person at the machine, who may act on anything.
    Human,
    /// An agent, which may change only what it owns.
    Agent(String),
}

impl Actor {
    /// The variable that tells `okami`, inside an agent's process, which agent it is.
    pub(crate) const VARIABLE: &str = "OKAMI_AGENT";

    pub(crate) fn agent(name: &str) -> Result<Actor> {
        check_name("an agent's name", name)?;
        if name.eq_ignore_ascii_case(HUMAN) {
            return Err(Error::invalid(format!(
                "an agent cannot be named {name:?}; pick another name"
            )));
        }
        Ok(Actor::Agent(name.to_owned()))
    }

    /// The agent `name`, as which the human and that agent itself can act.
    pub(crate) fn become_agent(&self, name: &str) -> Result<Actor> {
        let actor = Actor::agent(name)?;
        if *self != Actor::Human && *self != actor {
            let own = self.name();
            return Err(Error::invalid(format!(
                "this is the agent {own:?}, which cannot act as {name:?}"
            )));
        }
        Ok(actor)
    }

    /// The human may act on anything, and an agent on what it owns.
    pub(crate) fn may_change(&self, owner: &Actor) -> bool {
        *self == Actor::Human || self == owner
    }

    /// What the name of the owner of a schedule's commands begins with.
    pub(crate) const SCHEDULE: &str = "schedule:";

    /// The agent's name, or `"human"`.
    pub fn name(&self) -> &str {
        match self {
            Actor::Human => HUMAN,
            Actor::Agent(name) => name,
        }
    }
}

/// Refuses a name that could not be shown or typed again.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    limits::check(what, name.chars().count(), limits::NAME_CHARS, "characters")?;
    if name.is_empty() || name.trim() != name || name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "{what} cannot be {name:?}: it needs some text, with no control characters and no space at either end"
        )));
    }
    Ok(())
}

impl fmt::Display for Actor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl From<String> for Actor {
    fn from(name: String) -> Actor {
        if name == HUMAN { Actor::Human } else { Actor::Agent(name) }
    }
}

impl From<Actor> for String {
    fn from(actor: Actor) -> String {
        actor.name().to_owned()
    }
}
