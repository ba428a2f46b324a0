//! What a new connection gives agents beyond its own two ends.

use std::collections::HashSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::Document;
use super::reach::component;
use super::stored_node::NodeData;
use super::view::Connection;

/// What follows from a connection, from [`Workspace::connect`](crate::Workspace::connect).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Connected {
    /// Each agent that comes to reach a terminal, but for the very pair that was connected.
    pub gains: Vec<Gain>,
}

/// The terminals that an agent reaches by way of a new connection. No guardrail covers them.
///
/// It displays as a sentence for the person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Gain {
    /// The agent's name.
    pub agent: String,
    /// The terminals' names.
    pub terminals: Vec<String>,
}

impl Connected {
    /// What `new` would give, in a graph that does not have it yet.
    pub(crate) fn by(new: &Connection, before: &Document) -> Connected {
        let [of_a, of_b] = [&new.a, &new.b].map(|end| component(&before.connections, end));
        let beyond = |name: &str| -> Option<&HashSet<&str>> {
            match (of_a.contains(name), of_b.contains(name)) {
                (true, false) => Some(&of_b),
                (false, true) => Some(&of_a),
                _ => None,
            }
        };
        let agents = before.nodes.iter().filter(|node| node.data == NodeData::Agent);
        let gains = agents.filter_map(|agent| {
            let joined = beyond(&agent.name)?;
            let gained = before.nodes.iter().filter(|node| {
                node.data.owner().is_some_and(|owner| owner.name() != agent.name)
                    && joined.contains(&*node.name)
                    && !new.joins(&agent.name, &node.name)
            });
            let terminals = Vec::from_iter(gained.map(|node| node.name.clone()));
            (!terminals.is_empty()).then(|| Gain { agent: agent.name.clone(), terminals })
        });
        Connected { gains: gains.collect() }
    }
}

impl fmt::Display for Gain {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names = Vec::from_iter(self.terminals.iter().map(|name| format!("{name:?}")));
        let noun = if names.len() == 1 { "terminal" } else { "terminals" };
        write!(out, "{:?} also gains {noun} {}, with no guardrail", self.agent, names.join(", "))
    }
}
