//! Adding, running and asking after schedules. A terminal's keeper or an agent's wait fires them.

use std::time::Duration;

use jiff::Timestamp;

use super::edit::{edit, holds_secret};
use super::ledgers::{find, fires, not_found, settle};
use super::nodes::graph;
use super::prompts;
use crate::client::Link;
use crate::graph::{Connection, Document, NodeData, NodeKind};
use crate::job::check_command;
use crate::model::{Actor, Outcome, random_token};
use crate::protocol::Message;
use crate::schedule::{Resumed, Schedule, ScheduleInfo, ScheduleRun, ScheduledCommand, Timing};
use crate::workspace::context::Context;
use crate::workspace::gate::{check_is_person, check_owns};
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
    ScheduledCommand { cmd, timeout }: ScheduledCommand,
) -> Result<ScheduleInfo> {
    if timeout == Some(Duration::ZERO) {
        return Err(Error::invalid(
            "the timeout is 0; give it some time, or leave it out for no limit",
        ));
    }
    add(context, name, Some(terminal), Schedule { timeout, ..new_schedule(context, cmd, timing)? })
}

pub(crate) fn add_prompt(
    context: &Context,
    name: &str,
    agent: &str,
    timing: Timing,
    text: &str,
) -> Result<ScheduleInfo> {
    let (agent, usual) = (Some(Actor::agent(agent)?), new_schedule(context, text.into(), timing)?);
    add(context, name, None, Schedule { agent, ..usual })
}

fn new_schedule(context: &Context, cmd: String, timing: Timing) -> Result<Schedule> {
    check_command(&cmd)?;
    if !crate::redact::assigned_in(&cmd).is_empty() {
        return Err(holds_secret());
    }
    let (id, pinned) = (random_token()?, context.pins.pinned.clone());
    Ok(Schedule { id, cmd, timing, timeout: None, agent: None, pinned, resumed: None })
}

fn add(
    context: &Context,
    name: &str,
    terminal: Option<&str>,
    new: Schedule,
) -> Result<ScheduleInfo> {
    let info = new.describe(name, terminal, Timestamp::now());
    edit(
        context,
        &[name, &info.cmd, info.agent.as_ref().map_or("", Actor::name)],
        |document, _| {
            document.add(name, NodeData::Schedule(new.into()))?;
            terminal.map_or(Ok(()), |terminal| document.connect(Connection::new(terminal, name)))
        },
    )?;
    Ok(info)
}

pub(crate) fn schedules(context: &Context) -> Result<Vec<ScheduleInfo>> {
    let document = context.store.graph()?;
    let all = graph(context)?.nodes.into_iter().filter_map(|node| match node.kind {
        NodeKind::Schedule { schedule } => {
            // One damaged history hides no schedule.
            let last_run = runs_of(context, &document, &node.name).unwrap_or_default().pop();
            Some(ScheduleInfo { last_run, ..*schedule })
        }
        _ => None,
    });
    Ok(all.collect())
}

pub(crate) fn resume_schedule(context: &Context, name: &str) -> Result<ScheduleInfo> {
    change_schedule(context, name, |schedule, terminal| {
        terminal.or(schedule.agent.as_ref().map(Actor::name)).ok_or_else(|| unconnected(name))?;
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
    if let Some(agent) = &schedule.agent {
        check_is_person(context, "prompt an agent")?;
        return prompts::run_by_hand(&context.store, (name, schedule), agent);
    }
    let terminal = document.terminal_of(name).ok_or_else(|| unconnected(name))?;
    let Some(shell) = newest_terminal(context, terminal)?.filter(fires) else {
        context.store.edit_ledger(schedule, |ledger| {
            settle(context, ledger, schedule, false);
            ledger.miss_by_hand(schedule);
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
    find(&document, name)?;
    if !document.reach(&context.actor).has(name, None) {
        let message = format!(
            "the graph has no path from {:?} to schedule {name:?}; ask the person",
            context.actor.name()
        );
        return Err(Error::new(ErrorCode::Unreachable, message));
    }
    runs_of(context, &document, name)
}

/// Its history, with what nobody has been there to record.
pub(in crate::workspace) fn runs_of(
    context: &Context,
    document: &Document,
    name: &str,
) -> Result<Vec<ScheduleRun>> {
    let schedule = find(document, name)?;
    // In this order, what the keeper recorded before it went is not taken for abandoned.
    let shell = document
        .terminal_of(name)
        .map(|terminal| newest_terminal(context, terminal))
        .transpose()?;
    let is_fired = shell.flatten().is_some_and(|shell| fires(&shell))
        || schedule.agent.as_ref().is_some_and(|agent| context.store.is_listening(agent));
    let mut ledger = context.store.ledger(schedule)?;
    settle(context, &mut ledger, schedule, is_fired);
    Ok(ledger.runs)
}
