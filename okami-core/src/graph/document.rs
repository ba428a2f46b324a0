//! The graph as it is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Connection;
use crate::model::{Actor, ProcessId};
use crate::schedule::Schedule;
use crate::{Error, ErrorCode, Result};

/// The version of the graph's file, and of the schedules' histories.
pub(crate) const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Document {
    pub nodes: Vec<Entry>,
    pub connections: Vec<Connection>,
    /// The closed terminals that the person has removed, and whose records are still there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub removed: BTreeMap<String, ProcessId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    #[serde(flatten)]
    pub data: NodeData,
    /// A terminal that is known only from its record, and goes when that is cleaned away.
    #[serde(skip)]
    pub implied: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum NodeData {
    Agent,
    Terminal {
        owner: Actor,
    },
    /// A path within the workspace is relative, so that the workspace can move.
    File {
        path: String,
    },
    Spec {
        path: String,
    },
    Schedule(Box<Schedule>),
}

impl NodeData {
    pub(crate) fn owner(&self) -> Option<&Actor> {
        match self {
            NodeData::Terminal { owner } => Some(owner),
            _ => None,
        }
    }

    pub(crate) fn noun(&self) -> &'static str {
        match self {
            NodeData::Agent => "an agent",
            NodeData::Terminal { .. } => "a terminal",
            NodeData::File { .. } => "a file",
            NodeData::Spec { .. } => "a specification",
            NodeData::Schedule(_) => "a schedule",
        }
    }
}

impl Document {
    pub(crate) fn get(&self, name: &str) -> Option<&NodeData> {
        self.nodes.iter().find(|node| node.name == name).map(|node| &node.data)
    }

    pub(super) fn find(&self, name: &str) -> Result<&NodeData> {
        self.get(name).ok_or_else(|| {
            let message = format!("there is no node {name:?} in the graph; add it first");
            Error::new(ErrorCode::NotFound, message)
        })
    }

    /// Adds the terminals that have a record and no node: each by its name, newest shell and owner.
    pub(crate) fn imply(&mut self, terminals: Vec<(String, ProcessId, Actor)>) {
        self.removed.retain(|name, id| terminals.iter().any(|one| (&one.0, &one.1) == (name, id)));
        for (name, _, owner) in terminals {
            if self.get(&name).is_none() && !self.removed.contains_key(&name) {
                self.nodes.push(Entry { name, data: NodeData::Terminal { owner }, implied: true });
            }
        }
    }

    /// The nodes that `name` is connected to.
    fn neighbours<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a Entry, &'a Connection)> {
        self.connections.iter().filter_map(move |connection| {
            let other = connection.beyond(name)?;
            Some((self.nodes.iter().find(|node| node.name == other)?, connection))
        })
    }

    /// Each variable of a terminal, with its node's name and path.
    pub(crate) fn variables(&self, terminal: &str) -> Vec<(&str, &str, &str)> {
        let variables =
            self.neighbours(terminal).filter_map(|(node, connection)| match &node.data {
                NodeData::File { path } | NodeData::Spec { path } => {
                    Some((connection.env.as_deref()?, &*node.name, &**path))
                }
                _ => None,
            });
        variables.collect()
    }

    /// The schedules that deliver to a terminal, by name.
    pub(crate) fn schedules_of(&self, terminal: &str) -> Vec<(&str, &Schedule)> {
        let schedules = self.neighbours(terminal).filter_map(|(node, _)| match &node.data {
            NodeData::Schedule(schedule) => Some((&*node.name, &**schedule)),
            _ => None,
        });
        schedules.collect()
    }

    pub(crate) fn terminal_of(&self, schedule: &str) -> Option<&str> {
        self.neighbours(schedule).next().map(|(node, _)| &*node.name)
    }

    pub(crate) fn schedule_mut(&mut self, name: &str) -> Option<&mut Schedule> {
        match &mut self.nodes.iter_mut().find(|node| node.name == name)?.data {
            NodeData::Schedule(schedule) => Some(schedule),
            _ => None,
        }
    }
}
