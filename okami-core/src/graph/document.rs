//! The graph as it is stored, the changes that it takes, and those that it refuses.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::reach::Reach;
use super::stored_node::{NodeData, StoredNode};
use super::variable::check_variable;
use super::view::Connection;
use crate::model::{Actor, ProcessId, check_name};
use crate::schedule::Schedule;
use crate::{Error, ErrorCode, Result, limits};

/// The version of the graph's file, and of the schedules' histories.
pub(crate) const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Document {
    pub nodes: Vec<StoredNode>,
    pub connections: Vec<Connection>,
    /// The closed terminals that the person has removed, and whose records are still there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub removed: BTreeMap<String, ProcessId>,
}

impl Document {
    pub(crate) fn get(&self, name: &str) -> Option<&NodeData> {
        self.nodes.iter().find(|node| node.name == name).map(|node| &node.data)
    }

    fn find(&self, name: &str) -> Result<&NodeData> {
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
                self.nodes.push(StoredNode {
                    name,
                    data: NodeData::Terminal { owner },
                    implied: true,
                });
            }
        }
    }

    /// The nodes that `name` is connected to.
    fn neighbours<'a>(
        &'a self,
        name: &str,
    ) -> impl Iterator<Item = (&'a StoredNode, &'a Connection)> {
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

    /// Every schedule, by name.
    pub(crate) fn schedules(&self) -> impl Iterator<Item = (&str, &Schedule)> {
        self.nodes.iter().filter_map(|node| match &node.data {
            NodeData::Schedule(schedule) => Some((&*node.name, &**schedule)),
            _ => None,
        })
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

    pub(crate) fn reach<'a>(&'a self, actor: &'a Actor) -> Reach<'a> {
        Reach::new(&self.nodes, &self.connections, actor)
    }

    pub(crate) fn add(&mut self, name: &str, data: NodeData) -> Result<()> {
        check_name("a node's name", name)?;
        if let Some(taken) = self.get(name) {
            let noun = taken.noun();
            return Err(Error::invalid(format!(
                "{name:?} is {noun} already; pick another name, or remove that"
            )));
        }
        let stored = self.nodes.iter().filter(|node| !node.implied).count();
        limits::check("the graph", stored + 1, limits::NODES, "nodes")?;
        self.nodes.push(StoredNode { name: name.to_owned(), data, implied: false });
        Ok(())
    }

    /// Its connections go with it.
    pub(crate) fn remove(&mut self, name: &str) -> Result<()> {
        self.find(name)?;
        self.nodes.retain(|node| node.name != name);
        self.connections.retain(|connection| connection.beyond(name).is_none());
        Ok(())
    }

    /// Of a connection that is there already, what is not given stays: no guardrail goes by accident.
    pub(crate) fn connect(&mut self, mut new: Connection) -> Result<()> {
        let (a, b) = (&*new.a, &*new.b);
        let mut ends = [(a, self.find(a)?), (b, self.find(b)?)];
        ends.sort_by_key(|(_, data)| {
            (!matches!(data, NodeData::Terminal { .. }), **data != NodeData::Agent)
        });
        let [(first, first_data), (second, second_data)] = ends;
        let pair =
            format!("{first:?} is {} and {second:?} is {}", first_data.noun(), second_data.noun());
        let refuse = |cause: &str| Err(Error::invalid(format!("{pair}, and {cause}")));
        let (takes_variable, takes_guardrail) = match (first_data, second_data) {
            _ if a == b => {
                return Err(Error::invalid(format!("{a:?} cannot be connected to itself")));
            }
            (NodeData::Terminal { .. }, NodeData::Agent) => (false, true),
            (NodeData::Terminal { .. }, NodeData::File { .. } | NodeData::Spec { .. }) => {
                (true, false)
            }
            (_, NodeData::Schedule(schedule)) if let Some(agent) = &schedule.agent => {
                return refuse(&format!(
                    "that prompts {:?}, which takes no connection",
                    agent.name()
                ));
            }
            (NodeData::Terminal { .. }, NodeData::Schedule(_)) => match self.terminal_of(second) {
                Some(other) if other != first => {
                    return refuse(&format!(
                        "that delivers to {other:?} already; disconnect those first"
                    ));
                }
                _ => (false, false),
            },
            (NodeData::Agent, NodeData::Agent | NodeData::File { .. } | NodeData::Spec { .. }) => {
                (false, false)
            }
            _ => {
                return refuse(
                    "those cannot be connected; a terminal connects to an agent, a file, a specification or a schedule, and an agent also to an agent, a file or a specification",
                );
            }
        };
        if new.env.is_some() && !takes_variable {
            return refuse("a variable is only for a terminal and a file or a specification");
        }
        if new.guardrail.is_some() && !takes_guardrail {
            return refuse("a guardrail is only for an agent and a terminal");
        }

        let place = self.connections.iter().position(|old| old.joins(a, b));
        let old = place.map(|place| &self.connections[place]);
        let from_name =
            || second.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let env =
            new.env.take().or_else(|| old?.env.clone()).or_else(|| takes_variable.then(from_name));
        if let Some(variable) = &env {
            check_variable(variable)?;
            let rival = self
                .variables(first)
                .into_iter()
                .find(|&(name, node, _)| name == variable && node != second);
            if let Some((_, node, _)) = rival {
                return Err(Error::invalid(format!(
                    "{variable} is in use for {node:?} in terminal {first:?}; give the connection another variable"
                )));
            }
        }
        let new = Connection { env, guardrail: new.guardrail.or_else(|| old?.guardrail), ..new };
        limits::check(
            "the graph",
            self.connections.len() + usize::from(place.is_none()),
            limits::CONNECTIONS,
            "connections",
        )?;
        self.nodes
            .iter_mut()
            .filter(|node| new.beyond(&node.name).is_some())
            .for_each(|node| node.implied = false);
        match place {
            Some(place) => self.connections[place] = new,
            None => self.connections.push(new),
        }
        Ok(())
    }

    /// A schedule with no terminal or agent has nowhere to fall due.
    pub(crate) fn pause_unconnected(&mut self) {
        for node in &mut self.nodes {
            if let NodeData::Schedule(schedule) = &mut node.data
                && schedule.agent.is_none()
            {
                schedule.resumed.take_if(|_| {
                    self.connections.iter().all(|one| one.beyond(&node.name).is_none())
                });
            }
        }
    }

    pub(crate) fn disconnect(&mut self, a: &str, b: &str) -> Result<()> {
        self.find(a).and(self.find(b))?;
        let place = self.connections.iter().position(|connection| connection.joins(a, b));
        let Some(place) = place else {
            let message = format!(
                "{a:?} and {b:?} have no connection of their own; see the graph for those there are"
            );
            return Err(Error::new(ErrorCode::NotFound, message));
        };
        drop(self.connections.remove(place));
        Ok(())
    }
}
