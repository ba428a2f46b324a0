//! What an actor reaches, and what it may do there.

use std::collections::{HashMap, HashSet};

use super::{Document, NodeData};
use crate::model::Actor;
use crate::{Error, ErrorCode, Result};

/// What a request needs of a terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Change,
}

/// What one actor reaches.
pub(crate) struct Reach<'a> {
    document: &'a Document,
    actor: &'a Actor,
    /// `None` for everything.
    component: Option<HashSet<&'a str>>,
}

impl Document {
    pub(crate) fn reach<'a>(&'a self, actor: &'a Actor) -> Reach<'a> {
        let is_limited =
            *actor != Actor::Human && self.nodes.iter().any(|node| node.data == NodeData::Agent);
        Reach { document: self, actor, component: is_limited.then(|| self.component(actor.name())) }
    }

    /// Empty unless an agent of this name is declared. A file's name gains nothing.
    fn component<'a>(&'a self, agent: &'a str) -> HashSet<&'a str> {
        let mut neighbours: HashMap<&str, Vec<&str>> = HashMap::new();
        for connection in &self.connections {
            neighbours.entry(&connection.a).or_default().push(&connection.b);
            neighbours.entry(&connection.b).or_default().push(&connection.a);
        }
        let mut pending =
            Vec::from_iter((self.get(agent) == Some(&NodeData::Agent)).then_some(agent));
        let mut component = HashSet::new();
        while let Some(name) = pending.pop() {
            component.insert(name);
            pending.extend(neighbours.remove(name).unwrap_or_default());
        }
        component
    }
}

impl Reach<'_> {
    /// Whether it reaches the node `name`, which has an `owner` if it is a terminal.
    pub(crate) fn has(&self, name: &str, owner: Option<&Actor>) -> bool {
        // A terminal that was removed may have left its name to a node of another kind.
        let is_that_node = || {
            owner.is_none() || matches!(self.document.get(name), Some(NodeData::Terminal { .. }))
        };
        owner == Some(self.actor)
            || self
                .component
                .as_ref()
                .is_none_or(|component| component.contains(name) && is_that_node())
    }

    /// Refuses what the graph does not let this actor do in a terminal.
    pub(crate) fn admit(&self, terminal: &str, owner: &Actor, access: Access) -> Result<()> {
        let agent = self.actor.name();
        if !self.has(terminal, Some(owner)) {
            let way_out = match self.document.get(agent) {
                Some(NodeData::Agent) => "connect them",
                _ => "add this agent and connect them",
            };
            let message = format!(
                "the graph has no path from {agent:?} to terminal {terminal:?}; open a terminal of another name, or ask the person to {way_out}"
            );
            return Err(Error::new(ErrorCode::Unreachable, message));
        }
        let mut guarded = self.document.connections.iter().filter(|one| one.guardrail.is_some());
        if access == Access::Change
            && *self.actor != Actor::Human
            && guarded.any(|one| one.joins(agent, terminal))
        {
            let message = format!(
                "{agent:?} has the guardrail terminal_read_only on terminal {terminal:?}, so it can only read there; open a terminal of another name, or ask the person"
            );
            return Err(Error::new(ErrorCode::ReadOnly, message));
        }
        Ok(())
    }
}
