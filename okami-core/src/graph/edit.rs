//! The changes that a graph takes, and those that it refuses.

use super::document::Entry;
use super::{Connection, Document, NodeData};
use crate::model::check_name;
use crate::{Error, ErrorCode, Result, limits};

/// Okami sets the first two. A shell sets the rest itself, or would not work with a path in them.
const RESERVED: &str = "TERM COLORTERM PATH HOME SHELL USER PWD OLDPWD IFS ENV ZDOTDIR PS0 PS1 PS2 \
    PROMPT PROMPT_COMMAND HISTFILE RANDOM SECONDS LINENO LINES COLUMNS SHLVL SHELLOPTS PPID UID EUID \
    OPTIND _ argv path status";
const RESERVED_STARTS: [&str; 4] = ["BASH", "OKAMI_", "__okami", "LD_"];

/// Refuses what cannot be the name of a path variable.
pub(crate) fn check_variable(name: &str) -> Result<()> {
    limits::check("a variable's name", name.len(), limits::NAME_CHARS, "characters")?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let cause = if !is_plain || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        "is no variable's name: one has only letters, digits and _, and no digit first"
    } else if RESERVED.split(' ').any(|one| one == name)
        || RESERVED_STARTS.iter().any(|start| name.starts_with(start))
    {
        "is reserved"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("{name:?} {cause}; give the connection another variable")))
}

impl Document {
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
        self.nodes.push(Entry { name: name.to_owned(), data, implied: false });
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
        let [(first, first_part), (second, second_part)] = ends;
        let pair =
            format!("{first:?} is {} and {second:?} is {}", first_part.noun(), second_part.noun());
        let refuse = |cause: &str| Err(Error::invalid(format!("{pair}, and {cause}")));
        let (takes_variable, takes_guardrail) = match (first_part, second_part) {
            _ if a == b => {
                return Err(Error::invalid(format!("{a:?} cannot be connected to itself")));
            }
            (NodeData::Terminal { .. }, NodeData::Agent) => (false, true),
            (NodeData::Terminal { .. }, NodeData::File { .. } | NodeData::Spec { .. }) => {
                (true, false)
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

    /// A schedule with no terminal has nowhere to fall due.
    pub(crate) fn pause_unconnected(&mut self) {
        for node in &mut self.nodes {
            if let NodeData::Schedule(schedule) = &mut node.data {
                schedule.resumed.take_if(|_| {
                    self.connections.iter().all(|one| one.beyond(&node.name).is_none())
                });
            }
        }
    }

    pub(crate) fn disconnect(&mut self, a: &str, b: &str) -> Result<()> {
        self.find(a).and(self.find(b))?;
        let place = self.connections.iter().position(|connection| connection.joins(a, b));
        let message = || {
            format!(
                "{a:?} and {b:?} have no connection of their own; see the graph for those there are"
            )
        };
        let _ = self
            .connections
            .remove(place.ok_or_else(|| Error::new(ErrorCode::NotFound, message()))?);
        Ok(())
    }
}
