//! Finding terminals by name, among all the records.

use std::sync::Arc;

use super::control::info;
use super::info::TerminalInfo;
use super::reference::TerminalRef;
use crate::graph::Access;
use crate::model::{Actor, EntryKind, Kind};
use crate::workspace::context::Context;
use crate::workspace::gate::{Intent, check_reach};
use crate::workspace::lookup::{self, newest_terminal, newest_terminals};
use crate::workspace::refusals::Attempt;
use crate::workspace::text::clip;
use crate::{Error, ErrorCode, Result};

pub(crate) fn terminal(context: &Arc<Context>, reference: &str) -> Result<TerminalRef> {
    terminal_for(context, reference, "(use it)")
}

/// The same for running `cmd`, which a refusal has in the history.
pub(crate) fn terminal_for(
    context: &Arc<Context>,
    reference: &str,
    cmd: &str,
) -> Result<TerminalRef> {
    search(context, reference).inspect_err(|error| {
        Attempt { kind: EntryKind::Command, place: Some(reference), cmd, env: &[] }
            .note(context, error);
    })
}

fn search(context: &Arc<Context>, reference: &str) -> Result<TerminalRef> {
    let by_id = || {
        context
            .store
            .load(&lookup::process(context, reference).ok()?)
            .ok()
            .filter(|stored| stored.record.kind == Kind::Terminal)
    };
    let found = newest_terminal(context, reference)?.or_else(by_id);
    match &found {
        Some(stored) => check_reach(context, &stored.record, Intent::Read).map(drop)?,
        None => {
            if let Some(owner) =
                context.store.graph().ok().as_ref().and_then(|graph| graph.get(reference)?.owner())
            {
                context.store.admit(&context.actor, reference, owner, Access::Read)?;
            }
        }
    }
    let stored = found.ok_or_else(|| {
        let reference = context.redactor().redact(reference);
        let (name, root) = (clip(&reference, 80).0, context.root().display());
        Error::new(
            ErrorCode::NotFound,
            format!("there is no terminal {name:?} in {root}; open it first"),
        )
    })?;
    Ok(TerminalRef::new(context, stored))
}

pub(crate) fn terminals(context: &Arc<Context>) -> Result<Vec<TerminalInfo>> {
    if context.actor != Actor::Human {
        context.store.graph()?;
    }
    // One that was cleaned away meanwhile is no longer a terminal.
    let is_absent =
        |error: &Error| matches!(error.code(), ErrorCode::NotFound | ErrorCode::Unreachable);
    let all = newest_terminals(context)?
        .into_iter()
        .map(|one| info(&TerminalRef::new(context, one)).wait());
    all.filter(|info| !info.as_ref().is_err_and(is_absent)).collect()
}
