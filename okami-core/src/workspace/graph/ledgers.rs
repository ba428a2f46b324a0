//! Keeping the schedules' histories, and the keepers that fire them, in line with the graph.

use jiff::Timestamp;

use crate::client::Link;
use crate::graph::{Document, NodeData};
use crate::model::ProcessId;
use crate::os::log_failure;
use crate::schedule::{Ledger, Schedule};
use crate::session::Request;
use crate::store::Stored;
use crate::workspace::context::Context;
use crate::workspace::lookup::Terminals;
use crate::{Error, ErrorCode, Result};

pub(super) fn not_found(name: &str) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("there is no schedule {name:?}; list the schedules to see their names"),
    )
}

pub(super) fn find<'a>(document: &'a Document, name: &str) -> Result<&'a Schedule> {
    match document.get(name) {
        Some(NodeData::Schedule(schedule)) => Ok(schedule),
        _ => Err(not_found(name)),
    }
}

/// Whether this shell's keeper fires schedules.
pub(super) fn fires(shell: &Stored) -> bool {
    !shell.status.state.has_ended()
}

/// Accounts for what no keeper has seen to.
pub(super) fn settle(context: &Context, ledger: &mut Ledger, schedule: &Schedule, is_fired: bool) {
    let is_kept = |id: &ProcessId| context.store.folder(id).is_kept().unwrap_or(true);
    ledger.abandon_unless(|run| run.process.as_ref().is_some_and(is_kept));
    if !is_fired {
        ledger.advance(schedule, Timestamp::now(), None);
    }
}

/// After a change to the graph, brings the histories and the keepers into line with it.
pub(super) fn follow_change_of_schedules(
    context: &Context,
    before: &Document,
    after: &Document,
    terminals: &Terminals,
) {
    let fired_by = |terminal: &str| terminals.get(terminal).filter(|shell| fires(shell));
    for node in &before.nodes {
        let NodeData::Schedule(old) = &node.data else { continue };
        match find(after, &node.name) {
            Err(_) => context.store.remove_ledger(old),
            // What it missed while it was resumed cannot be worked out later.
            Ok(new) if old.resumed.is_some() && new.resumed.is_none() => {
                let is_fired = before.terminal_of(&node.name).and_then(fired_by).is_some()
                    || old.agent.as_ref().is_some_and(|agent| context.store.is_listening(agent));
                let settled =
                    context.store.edit_ledger(old, |ledger| settle(context, ledger, old, is_fired));
                log_failure("record what a schedule has missed", settled);
            }
            Ok(_) => {}
        }
    }
    for node in &after.nodes {
        if let NodeData::Schedule(new) = &node.data
            && new.agent.is_some()
            && before.get(&node.name) != Some(&node.data)
        {
            log_failure("tell an agent of a schedule", context.store.add_schedule_event(new, None));
        }
    }
    // Each plans anew, and has whatever waits on it ask the graph again.
    for shell in terminals.values().filter(|shell| fires(shell)) {
        log_failure(
            "tell a keeper of the new graph",
            Link::new(&context.store, shell.clone()).tell(Request::GraphChanged),
        );
    }
}
