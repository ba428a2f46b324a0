//! Reading and changing the workspace's graph.

mod schedules;
mod variables;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;

pub(super) use variables::PathVariables;

use super::Workspace;
use super::gate::Intent;
use crate::graph::{Connection, Document, Graph, Node, NodeKind, Part};
use crate::model::Actor;
use crate::store::Stored;
use crate::{Error, ErrorCode, Result};

/// The newest shell of each terminal, by name.
type Terminals = BTreeMap<String, Stored>;

fn holds_secret() -> Error {
    Error::invalid(
        "this holds a secret, and the graph would store it; have a command take it from a variable",
    )
}

impl Workspace {
    /// The nodes that this actor reaches, and the connections among them.
    ///
    /// The person reaches all. So does every agent while none is declared. After that, an agent
    /// reaches its connected component and the terminals that it opened.
    ///
    /// # Errors
    ///
    /// `io` if the graph's file is damaged, or is from a newer Okami.
    pub fn graph(&self) -> Result<Graph> {
        let mut document = self.store.graph()?;
        let (terminals, now) = (self.add_terminals_to(&mut document)?, Timestamp::now());
        let reach = document.reach(&self.actor);
        let locate = |path: &str| {
            let path = self.root.join(path);
            path.canonicalize()
                .ok()
                .filter(|real| real.to_str().is_some())
                .map_or((path, true), |real| (real, false))
        };
        let mut nodes = Vec::new();
        for (name, part) in document.nodes.iter().map(|node| (&node.name, &node.part)) {
            let (shell, owner) = (terminals.get(name), part.owner());
            if !reach.has(name, owner) {
                continue;
            }
            let kind = match part {
                Part::Agent => NodeKind::Agent,
                Part::Terminal { owner } => {
                    let open = shell.is_some_and(|shell| !shell.status.state.has_ended());
                    NodeKind::Terminal { owner: owner.clone(), open }
                }
                Part::File { path } | Part::Spec { path } => match (part, locate(path)) {
                    (Part::File { .. }, (path, missing)) => NodeKind::File { path, missing },
                    (_, (path, missing)) => NodeKind::Spec { path, missing },
                },
                Part::Schedule(schedule) => NodeKind::Schedule {
                    schedule: schedule.describe(name, document.terminal_of(name), now).into(),
                },
            };
            nodes.push(Node { name: name.clone(), kind });
        }
        let names: HashSet<&String> = nodes.iter().map(|node| &node.name).collect();
        let among = document
            .connections
            .iter()
            .filter(|one| names.contains(&one.a) && names.contains(&one.b));
        Ok(Graph { connections: among.cloned().collect(), nodes })
    }

    /// Declares an agent. From the first one on, agents reach only what they are connected to.
    ///
    /// # Errors
    ///
    /// As for every change to the graph: `not_owner` for any agent, `invalid_argument` for a name
    /// that is bad or in use, `limit_exceeded`, and those of [`Workspace::graph`].
    pub fn add_agent(&self, name: &str) -> Result<()> {
        self.edit(&[name], |document, _| {
            Actor::agent(name).and_then(|_| document.add(name, Part::Agent))
        })
    }

    /// Adds a closed terminal, so that its connections hold from its first shell on. One that has
    /// been opened is a node already.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`].
    pub fn add_terminal(&self, name: &str) -> Result<()> {
        self.edit(&[name], |document, terminals| {
            let owner =
                terminals.get(name).map_or(Actor::Human, |removed| removed.record.owner.clone());
            document.add(name, Part::Terminal { owner })
        })
    }

    /// Adds a file or a folder. A relative `path` is in the workspace.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], and `not_found` if nothing is there.
    pub fn add_file(&self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        self.add_path(name, path.as_ref(), |path| Part::File { path })
    }

    /// Adds a specification, which connects as a file does.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_file`].
    pub fn add_spec(&self, name: &str, path: impl AsRef<Path>) -> Result<()> {
        self.add_path(name, path.as_ref(), |path| Part::Spec { path })
    }

    fn add_path(&self, name: &str, path: &Path, part: fn(String) -> Part) -> Result<()> {
        let whole = self.root.join(path);
        self.edit(&[name, &path.to_string_lossy()], |document, _| {
            let real = whole.canonicalize().map_err(|error| {
                Error::new(
                    ErrorCode::NotFound,
                    format!("cannot add {whole:?}: {error}; give a path that exists"),
                )
            })?;
            // Links stay as they are, and are followed anew whenever a shell starts.
            let kept = whole
                .strip_prefix(&self.root)
                .unwrap_or(&whole)
                .to_str()
                .filter(|_| real.to_str().is_some());
            let kept = kept.ok_or_else(|| {
                Error::invalid(format!("the path {real:?} is not UTF-8; rename it"))
            })?;
            document.add(name, part(kept.to_owned()))
        })
    }

    /// Removes a node and its connections. A terminal must be closed, and its history stays.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], `not_found`, and `busy` for an open terminal.
    pub fn remove_node(&self, name: &str) -> Result<()> {
        self.edit(&[], |document, terminals| {
            let is_terminal = matches!(document.get(name), Some(Part::Terminal { .. }));
            if let Some(shell) = terminals.get(name).filter(|_| is_terminal) {
                if !shell.status.state.has_ended() {
                    return Err(Error::new(
                        ErrorCode::Busy,
                        format!("terminal {name:?} is open; close it first"),
                    ));
                }
                document.removed.insert(name.to_owned(), shell.record.id.clone());
            }
            document.remove(name)
        })
    }

    /// Connects two nodes. If they are connected already, it changes only what `connection` gives.
    ///
    /// Reach and guardrails hold from the next call, and also end a wait that is under way. A
    /// variable holds from the terminal's next shell.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`]; `not_found` for an unknown node; and `invalid_argument` for a
    /// pair that cannot be connected, or a variable or guardrail that it cannot have.
    pub fn connect(&self, connection: Connection) -> Result<()> {
        self.edit(&[connection.env.as_deref().unwrap_or_default()], |document, _| {
            document.connect(connection.clone())
        })
    }

    /// Removes the connection between two nodes, with its variable or guardrail. A schedule that
    /// loses its terminal is paused.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], and `not_found` if there is none.
    pub fn disconnect(&self, a: &str, b: &str) -> Result<()> {
        self.edit(&[], |document, _| document.disconnect(a, b))
    }

    fn terminals_by_name(&self) -> Result<Terminals> {
        let named = |stored: Stored| (stored.record.name.clone().unwrap_or_default(), stored);
        Ok(self.newest_terminals()?.into_iter().map(named).collect())
    }

    fn add_terminals_to(&self, document: &mut Document) -> Result<Terminals> {
        let all = self.terminals_by_name()?;
        let each = all
            .iter()
            .map(|(name, one)| (name.clone(), one.record.id.clone(), one.record.owner.clone()));
        document.imply(each.collect());
        Ok(all)
    }

    /// Refuses a process the name of a terminal that it would keep from being opened: one that the
    /// graph stores, or one that this actor may not use.
    pub(super) fn check_name_is_no_terminals(&self, name: &str) -> Result<()> {
        let Some(document) = self.store.graph().ok().filter(|document| !document.nodes.is_empty())
        else {
            return Ok(());
        };
        let is_anothers = |shell: Stored| self.check_reach(&shell.record, Intent::Use).is_err();
        if document.get(name).and_then(Part::owner).is_some()
            || self.newest_terminal(name)?.is_some_and(is_anothers)
        {
            return Err(Error::invalid(format!("{name:?} is a terminal's name; pick another")));
        }
        Ok(())
    }

    /// The only way to change the graph. `stored` is the caller's text that the change would store.
    fn edit(
        &self,
        stored: &[&str],
        change: impl FnOnce(&mut Document, &Terminals) -> Result<()>,
    ) -> Result<()> {
        self.redacting(|| {
            self.check_owns(&Actor::Human, "change the graph or a schedule")?;
            let redactor = std::cell::LazyCell::new(|| self.redactor());
            if stored.iter().any(|text| !text.is_empty() && redactor.redact(text) != *text) {
                return Err(holds_secret());
            }
            let (before, after) = self.store.edit_graph(|document| {
                let terminals = self.add_terminals_to(document)?;
                let before = document.clone();
                change(document, &terminals)?;
                document.pause_unconnected();
                Ok((before, document.clone()))
            })?;
            // Listed anew, since a keeper that started meanwhile may have read the old graph.
            self.follow_change_of_schedules(&before, &after, &self.terminals_by_name()?);
            Ok(())
        })
    }
}
