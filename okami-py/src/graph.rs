//! The operations on a workspace's graph and schedules.

use okami_core::{Connection, Timing, Workspace};
use serde_json::json;

use crate::arguments::{Arguments, With};
use crate::failure::{Failure, Result};
use crate::handle::{Reply, json, unknown};

pub(crate) fn call(workspace: &Workspace, operation: &str, given: &Arguments) -> Result<Reply> {
    let name = || given.text("name");
    match operation {
        "graph" => {
            let graph = workspace.graph()?;
            let mut drawn = json!(graph);
            drawn["text"] = graph.to_string().into();
            drawn["mermaid"] = graph.to_mermaid().into();
            json(drawn)
        }
        "add_agent" => json(workspace.add_agent(&name()?)?),
        "add_terminal" => json(workspace.add_terminal(&name()?)?),
        "add_file" => json(workspace.add_file(&name()?, given.text("path")?)?),
        "add_spec" => json(workspace.add_spec(&name()?, given.text("path")?)?),
        "remove_node" => json(workspace.remove_node(&name()?)?),
        "connect" => {
            let connection = Connection::new(given.text("a")?, given.text("b")?)
                .with(given.given("env", Arguments::text)?, Connection::with_env)
                .with(given.given("guardrail", Arguments::parse)?, Connection::with_guardrail);
            json(workspace.connect(connection)?)
        }
        "disconnect" => json(workspace.disconnect(&given.text("a")?, &given.text("b")?)?),
        "add_schedule" => {
            let terminal = given.text("terminal")?;
            json(workspace.add_schedule(&name()?, &terminal, timing(given)?, &given.cmd()?)?)
        }
        "schedules" => json(workspace.schedules()?),
        "resume_schedule" => json(workspace.resume_schedule(&name()?)?),
        "pause_schedule" => json(workspace.pause_schedule(&name()?)?),
        "remove_schedule" => json(workspace.remove_schedule(&name()?)?),
        "run_schedule" => json(workspace.run_schedule(&name()?)?),
        "schedule_history" => json(workspace.schedule_history(&name()?)?),
        _ => unknown(operation),
    }
}

fn timing(given: &Arguments) -> Result<Timing> {
    let (cron, zone) = (given.given("cron", Arguments::text)?, given.given("tz", Arguments::text)?);
    match (cron, zone, given.given("every", Arguments::seconds)?) {
        (Some(cron), zone, None) => Ok(Timing::cron(&cron, zone.as_deref())?),
        (None, None, Some(interval)) => Ok(Timing::every(interval)?),
        _ => Err(Failure::invalid("give either cron, with or without tz, or every")),
    }
}
