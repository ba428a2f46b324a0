//! What an actor reaches, and what it may do there.

use std::collections::{HashMap, HashSet};

use super::stored_node::{NodeData, StoredNode};
use super::view::Connection;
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
    nodes: &'a [StoredNode],
    connections: &'a [Connection],
    actor: &'a Actor,
    /// `None` for everything.
    component: Option<HashSet<&'a str>>,
}

/// The names that a path leads to from `start`.
pub(super) fn component<'a>(connections: &'a [Connection], start: &'a str) -> HashSet<&'a str> {
    let mut neighbours: HashMap<&str, Vec<&str>> = HashMap::new();
    for connection in connections {
        neighbours.entry(&connection.a).or_default().push(&connection.b);
        neighbours.entry(&connection.b).or_default().push(&connection.a);
    }
    let (mut pending, mut component) = (vec![start], HashSet::new());
    while let Some(name) = pending.pop() {
        component.insert(name);
        pending.extend(neighbours.remove(name).unwrap_or_default());
    }
    component
}

impl<'a> Reach<'a> {
    pub(super) fn new(
        nodes: &'a [StoredNode],
        connections: &'a [Connection],
        actor: &'a Actor,
    ) -> Reach<'a> {
        let agents = || nodes.iter().filter(|node| node.data == NodeData::Agent);
        // Only a declared agent reaches anything. A file's name gains nothing.
        let own = || agents().find(|node| node.name == actor.name());
        let component = (*actor != Actor::Human && agents().next().is_some())
            .then(|| own().map(|node| component(connections, &node.name)).unwrap_or_default());
        Reach { nodes, connections, actor, component }
    }

    fn data(&self, name: &str) -> Option<&NodeData> {
        self.nodes.iter().find(|node| node.name == name).map(|node| &node.data)
    }

    /// Whether it reaches the node `name`, which has an `owner` if it is a terminal.
    pub(crate) fn has(&self, name: &str, owner: Option<&Actor>) -> bool {
        // A terminal that was removed may have left its name to a node of another kind.
        let is_that_node =
            || owner.is_none() || matches!(self.data(name), Some(NodeData::Terminal { .. }));
        owner == Some(self.actor)
            || self
                .component
                .as_ref()
                .is_none_or(|component| component.contains(name) && is_that_node())
            || (owner.is_none() && self.is_prompted_by(name))
    }

    fn is_prompted_by(&self, name: &str) -> bool {
        matches!(self.data(name), Some(NodeData::Schedule(it)) if it.agent.as_ref() == Some(self.actor))
    }

    /// Refuses what the graph does not let this actor do in a terminal.
    pub(crate) fn admit(&self, terminal: &str, owner: &Actor, access: Access) -> Result<()> {
        let agent = self.actor.name();
        if !self.has(terminal, Some(owner)) {
            let way_out = match self.data(agent) {
                Some(NodeData::Agent) => "connect them",
                _ => "add this agent and connect them",
            };
            let message = format!(
                "the graph has no path from {agent:?} to terminal {terminal:?}; open a terminal of another name, or ask the person to {way_out}"
            );
            return Err(Error::new(ErrorCode::Unreachable, message));
        }
        let mut guarded = self.connections.iter().filter(|one| one.guardrail.is_some());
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
