//! The operations of a workspace.

use okami_core::{Clean, ErrorCode, Events, List, OpenTerminal, Terminal, Workspace};

use crate::arguments::{Arguments, With};
use crate::failure::{Failure, Result};
use crate::graph;
use crate::handle::{Object, Reply, json, object};

pub(crate) fn call(workspace: &Workspace, operation: &str, given: &Arguments) -> Result<Reply> {
    match operation {
        "root" => json(workspace.root()),
        "actor" => json(workspace.actor()),
        "agent" => object(Object::Workspace(workspace.agent(&given.text("name")?)?)),
        "with_policy" => object(Object::Workspace(workspace.clone().with_policy(given.policy()?)?)),
        "policy" => json(workspace.policy()?),
        "check" => json(workspace.check(&given.cmd()?, given.text("cwd")?)?),
        "register_secret" => json(workspace.register_secret(&given.text("value")?)?),
        "redact" => json(workspace.redactor().redact(&given.text("text")?)),
        "settings" => json(workspace.settings()?),
        "call" => json(workspace.call(&given.text("tool")?, given.get("arguments")?)?),
        "start" => object(Object::Process(workspace.start(given.start()?)?)),
        "run" => json(workspace.run(given.start()?, given.wait()?)?),
        "process" => object(Object::Process(workspace.process(&given.text("reference")?)?)),
        "list" => {
            let list = List::new()
                .limit(given.get("limit")?)
                .with(given.given("state", Arguments::parse)?, List::state)
                .with(given.get("max_chars")?, List::max_chars);
            json(workspace.list(list)?)
        }
        "events" => {
            let events = Events::new()
                .timeout(given.timeout()?)
                .with(given.given("cursor", Arguments::parse)?, Events::cursor)
                .with(given.get("limit")?, Events::limit)
                .with(given.get("max_chars")?, Events::max_chars);
            json(workspace.events(events)?)
        }
        "terminal" => object(Object::Terminal(open_terminal(workspace, given)?)),
        "find_terminal" => object(Object::Terminal(workspace.terminal(&given.text("reference")?)?)),
        "terminals" => json(workspace.terminals()?),
        "clean" => json(workspace.clean(clean(given)?)?),
        "end_ephemeral" => {
            workspace.end_ephemeral();
            json(())
        }
        _ => graph::call(workspace, operation, given),
    }
}

fn open_terminal(workspace: &Workspace, given: &Arguments) -> Result<Terminal> {
    let name = given.text("name")?;
    let open = OpenTerminal::new(&name)
        .size(given.get("cols")?, given.get("rows")?)
        .ephemeral(given.get("ephemeral")?)
        .rc(given.get("rc")?)
        .unisolated(given.get("unisolated")?)
        .with(given.given("shell", Arguments::text)?, OpenTerminal::shell)
        .with(given.given("cwd", Arguments::text)?, OpenTerminal::cwd);
    let open = given.env()?.fold(open, |open, (name, value)| open.env(name, value));
    workspace.open_terminal(open).or_else(|error| {
        // One who may only read has no need to open what is open already.
        let reads_only = error.code() == ErrorCode::ReadOnly || error.rule() == Some("read_only");
        let is_open = |one: &Terminal| one.info().is_ok_and(|it| !it.process.state.has_ended());
        let found = reads_only.then(|| workspace.terminal(&name).ok()).flatten();
        found.filter(is_open).ok_or(error.into())
    })
}

fn clean(given: &Arguments) -> Result<Clean> {
    let clean = match (given.get("finished")?, given.get("leftovers")?) {
        (true, true) => Clean::deep(),
        (true, false) => Clean::finished(),
        (false, true) => Clean::leftovers(),
        (false, false) => return Err(Failure::invalid("ask for finished, leftovers or both")),
    };
    let ttl = given.given("ttl", Arguments::seconds)?;
    Ok(clean.dry_run(given.get("dry_run")?).with(ttl, Clean::ttl))
}
