//! The operations on a workspace's graph and schedules. Only the person changes those.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::operations;
use crate::graph::{Connected, Connection, Graph, Placement};
use crate::pending::blocking;
use crate::schedule::{ScheduleInfo, ScheduleRun, ScheduledCommand, Timing};
use crate::workspace::context::Context;
use crate::workspace::graph::permissions::{self, Permissions};
use crate::workspace::graph::{canvas, nodes, schedules};
use crate::{Error, Result};

/// The nodes that an actor reaches, the connections among them, and drawings of those.
#[derive(Serialize, Deserialize, JsonSchema)]
struct DrawnGraph {
    #[serde(flatten)]
    graph: Graph,
    /// A drawing for a terminal.
    text: String,
    /// A Mermaid flowchart.
    mermaid: String,
}

operations! {
    OPERATIONS on context: Context;

    /// See the agents, terminals, files, specifications and schedules that you are connected to. A
    /// connection's env is a variable in that terminal with the file's path. With the guardrail
    /// terminal_read_only you can only read that terminal. Only the person changes these.
    Reads fn read_graph() -> Graph { nodes::graph(&context) }

    /// Get what this actor reaches, with drawings of it.
    Reads fn graph() -> DrawnGraph {
        let graph = nodes::graph(&context)?;
        Ok(DrawnGraph { text: graph.to_string(), mermaid: graph.to_mermaid(), graph })
    }

    /// Declare an agent. From the first on, agents reach only what they are connected to.
    Changes fn add_agent(name: String) -> () { nodes::add_agent(&context, &name) }

    /// Add a closed terminal, so that its connections hold from its first shell on.
    Changes fn add_terminal(name: String) -> () { nodes::add_terminal(&context, &name) }

    /// Add a file or a folder. A relative path is in the workspace.
    Changes fn add_file(name: String, path: PathBuf) -> () { nodes::add_file(&context, &name, path) }

    /// Add a specification, which connects as a file does.
    Changes fn add_spec(name: String, path: PathBuf) -> () { nodes::add_spec(&context, &name, path) }

    /// Remove a node and its connections. A terminal must be closed.
    Ends fn remove_node(name: String) -> () { nodes::remove_node(&context, &name) }

    /// Connect two nodes, and get the terminals that agents gain besides.
    Changes fn connect() with(connection: Connection) -> Connected { nodes::connect(&context, connection) }

    /// Get what connect would give or refuse, and change nothing.
    Reads fn check_connection() with(connection: Connection) -> Connected {
        nodes::check_connection(&context, connection)
    }

    /// Get what an agent can reach, and where it can write. An agent can ask only about itself.
    Reads fn permissions(agent: String) -> Permissions { permissions::permissions(&context, &agent) }

    /// Get the place on the canvas of each node that has one, by name.
    Reads fn layout() -> BTreeMap<String, Placement> { canvas::layout(&context) }

    /// Move and size a node on the canvas.
    Changes fn place(name: String) with(placement: Placement) -> () {
        canvas::place(&context, &name, placement)
    }

    /// Remove the connection between two nodes, with its variable or guardrail.
    Ends fn disconnect(a: String, b: String) -> () { nodes::disconnect(&context, &a, &b) }

    /// Add a paused schedule that delivers a command to a terminal. Give either cron or every.
    Changes fn add_schedule(
        name: String,
        terminal: String,
        cmd: String,
        /// It is due at the times of this cron expression.
        cron: Option<String>,
        /// The time zone of cron; this machine's by default.
        tz: Option<String>,
        /// It is due at this interval, in seconds.
        every: Option<Duration>,
        /// Cancel a run after this many seconds; never by default.
        timeout: Option<Duration>,
    ) -> ScheduleInfo {
        let (timing, cmd) = (timing(cron, tz, every)?, ScheduledCommand { cmd, timeout });
        schedules::add_schedule(&context, &name, &terminal, timing, cmd)
    }

    /// Add a paused schedule that gives an agent some text as an event, if it waits for one then.
    Changes fn add_prompt(
        name: String,
        agent: String,
        text: String,
        /// It is due at the times of this cron expression.
        cron: Option<String>,
        /// The time zone of cron; this machine's by default.
        tz: Option<String>,
        /// It is due at this interval, in seconds.
        every: Option<Duration>,
    ) -> ScheduleInfo {
        schedules::add_prompt(&context, &name, &agent, timing(cron, tz, every)?, &text)
    }

    /// List the schedules that this actor reaches.
    Reads fn schedules() -> Vec<ScheduleInfo> { schedules::schedules(&context) }

    /// Let a schedule fall due from now on.
    Runs fn resume_schedule(name: String) -> ScheduleInfo { schedules::resume_schedule(&context, &name) }

    /// Pause a schedule. A run that waits is withdrawn, and one that has started goes on.
    Changes fn pause_schedule(name: String) -> ScheduleInfo { schedules::pause_schedule(&context, &name) }

    /// Remove a schedule and its history.
    Ends fn remove_schedule(name: String) -> () { schedules::remove_schedule(&context, &name) }

    /// Fire a schedule now. It returns once the command has started, or after 2 s with the outcome
    /// "pending".
    Runs fn run_schedule(name: String) -> ScheduleRun {
        blocking(move || schedules::run_schedule(&context, &name))
    }

    /// Get the last 100 entries of a schedule's history, oldest first.
    Reads fn schedule_history(name: String) -> Vec<ScheduleRun> {
        schedules::schedule_history(&context, &name)
    }
}

fn timing(cron: Option<String>, zone: Option<String>, every: Option<Duration>) -> Result<Timing> {
    match (cron, zone, every) {
        (Some(cron), zone, None) => Timing::cron(&cron, zone.as_deref()),
        (None, None, Some(interval)) => Timing::every(interval),
        _ => Err(Error::invalid("give either cron, with or without tz, or every")),
    }
}
