//! Adding, running and asking after schedules. A terminal's keeper fires them.

use std::time::Duration;

use jiff::Timestamp;

use super::edit::{edit, holds_secret};
use super::ledgers::{find, fires, not_found, settle};
use super::nodes::graph;
use crate::client::Link;
use crate::graph::{Connection, NodeData, NodeKind};
use crate::job::check_command;
use crate::model::{Actor, random_token};
use crate::protocol::Message;
use crate::schedule::{Outcome, Resumed, Schedule, ScheduleInfo, ScheduleRun, Timing};
use crate::workspace::context::Context;
use crate::workspace::gate::check_owns;
use crate::workspace::lookup::newest_terminal;
use crate::{Error, ErrorCode, Result};

const KEEPER_TIMEOUT: Duration = Duration::from_secs(10);

fn unconnected(name: &str) -> Error {
    Error::invalid(format!("schedule {name:?} has no terminal; connect it to one"))
}

pub(crate) fn add_schedule(
    context: &Context,
    name: &str,
    terminal: &str,
    timing: Timing,
    cmd: &str,
) -> Result<ScheduleInfo> {
    check_command(cmd)?;
    if !crate::redact::assigned_in(cmd).is_empty() {
        return Err(holds_secret());
    }
    let (id, pinned) = (random_token()?, context.pins.pinned.clone());
    let schedule = Schedule { id, cmd: cmd.to_owned(), timing, pinned, resumed: None };
    let info = schedule.describe(name, Some(terminal), Timestamp::now());
    edit(context, &[name, cmd], |document, _| {
        document.add(name, NodeData::Schedule(schedule.into()))?;
        document.connect(Connection::new(terminal, name))
    })?;
    Ok(info)
}

pub(crate) fn schedules(context: &Context) -> Result<Vec<ScheduleInfo>> {
    let all = graph(context)?.nodes.into_iter().filter_map(|node| match node.kind {
        NodeKind::Schedule { schedule } => Some(*schedule),
        _ => None,
    });
    Ok(all.collect())
}

pub(crate) fn resume_schedule(context: &Context, name: &str) -> Result<ScheduleInfo> {
    change_schedule(context, name, |schedule, terminal| {
        terminal.ok_or_else(|| unconnected(name))?;
        schedule.resumed.get_or_insert_with(|| Resumed {
            at: Timestamp::now(),
            store: context.store.fingerprint(),
        });
        schedule.pinned = context.pins.pinned.clone().or(schedule.pinned.take());
        Ok(())
    })
}

pub(crate) fn pause_schedule(context: &Context, name: &str) -> Result<ScheduleInfo> {
    change_schedule(context, name, |schedule, _| {
        schedule.resumed = None;
        Ok(())
    })
}

fn change_schedule(
    context: &Context,
    name: &str,
    change: impl FnOnce(&mut Schedule, Option<&str>) -> Result<()>,
) -> Result<ScheduleInfo> {
    let mut info = None;
    edit(context, &[], |document, _| {
        let terminal = document.terminal_of(name).map(str::to_owned);
        let schedule = document.schedule_mut(name).ok_or_else(|| not_found(name))?;
        change(schedule, terminal.as_deref())?;
        info = Some(schedule.describe(name, terminal.as_deref(), Timestamp::now()));
        Ok(())
    })?;
    info.ok_or_else(|| not_found(name))
}

pub(crate) fn remove_schedule(context: &Context, name: &str) -> Result<()> {
    edit(context, &[], |document, _| {
        find(document, name)?;
        document.remove(name)
    })
}

pub(crate) fn run_schedule(context: &Context, name: &str) -> Result<ScheduleRun> {
    check_owns(context, &Actor::Human, "run a schedule")?;
    let document = context.store.graph()?;
    let schedule = find(&document, name)?;
    let terminal = document.terminal_of(name).ok_or_else(|| unconnected(name))?;
    let Some(shell) = newest_terminal(context, terminal)?.filter(fires) else {
        context.store.edit_ledger(schedule, |ledger| {
            settle(context, ledger, schedule, false);
            let mut run = ledger.next(Timestamp::now(), Outcome::Missed);
            (run.manual, run.reason) = (true, Some("the terminal was closed".into()));
            ledger.add(run);
        })?;
        let message = format!("terminal {terminal:?} is closed; open it");
        return Err(Error::new(ErrorCode::NotRunning, message));
    };
    let request = Message::Fire {
        schedule: name.to_owned(),
        pinned: context.pins.pinned.clone().map(Box::new),
    };
    Link::new(&context.store, shell).order(&request, KEEPER_TIMEOUT).wait()?;
    let run = context.store.ledger(schedule)?.runs.into_iter().rfind(|run| run.manual);
    match run.ok_or_else(|| not_found(name))? {
        ScheduleRun { outcome: Outcome::Blocked, rule, reason, .. } => {
            let message = reason.unwrap_or_default();
            Err(match rule {
                Some(rule) => Error::denied(&rule, None, message),
                None => Error::new(ErrorCode::InvalidConfig, message),
            })
        }
        run => Ok(run),
    }
}

pub(crate) fn schedule_history(context: &Context, name: &str) -> Result<Vec<ScheduleRun>> {
    let document = context.store.graph()?;
    let schedule = find(&document, name)?;
    if !document.reach(&context.actor).has(name, None) {
        let message = format!(
            "the graph has no path from {:?} to schedule {name:?}; ask the person",
            context.actor.name()
        );
        return Err(Error::new(ErrorCode::Unreachable, message));
    }
    // In this order, what the keeper recorded before it went is not taken for abandoned.
    let shell = document
        .terminal_of(name)
        .map(|terminal| newest_terminal(context, terminal))
        .transpose()?;
    let mut ledger = context.store.ledger(schedule)?;
    settle(context, &mut ledger, schedule, shell.flatten().is_some_and(|shell| fires(&shell)));
    Ok(ledger.runs)
}
