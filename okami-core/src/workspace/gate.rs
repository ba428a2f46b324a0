//! The one place that decides whether an actor may do a thing to a process.

use super::context::Context;
use super::refusals::Attempt;
use crate::client::{Link, Reader};
use crate::graph::Access;
use crate::model::{Actor, Kind, ProcessId};
use crate::store::{LoadError, Record, Stored};
use crate::{Error, ErrorCode, Result};

/// What a request would do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    Write,
    Signal,
    Kill,
    /// Run a command in a terminal. The caller adds a refusal to the history, with its text.
    Run,
    /// Act on one's own command there.
    Use,
    /// Send keys as the person.
    Type,
    Share,
}

/// The only way to a process's record or keeper.
pub(super) fn admit(context: &Context, id: &ProcessId, intent: Intent) -> Result<Link> {
    context.store.refresh().map_err(|error| context.store.error(error))?;
    admit_loaded(context, context.store.load(id).map_err(|error| error.about(id))?, intent)
}

/// The same for a record that has just been loaded.
pub(super) fn admit_loaded(context: &Context, stored: Stored, intent: Intent) -> Result<Link> {
    let id = &stored.record.id;
    let (owner, verb) = match intent {
        Intent::Read | Intent::Run => (&context.actor, "use"),
        Intent::Use => (&context.actor, "write to or cancel a command in"),
        Intent::Write => (&stored.record.owner, "write to"),
        Intent::Signal => (&stored.record.owner, "signal"),
        Intent::Kill => (&stored.record.owner, "end"),
        Intent::Type => (&Actor::Human, "type as the person in"),
        Intent::Share => (&Actor::Human, "share"),
    };
    let allowed = check_reach(context, &stored.record, intent).and_then(|reader| {
        check_owns(context, owner, format_args!("{verb} process {id}")).map(|()| reader)
    });
    let reader = allowed.inspect_err(|error| {
        if !matches!(intent, Intent::Read | Intent::Run) {
            let (kind, place) = (stored.record.kind.into(), Some(stored.record.label()));
            let cmd = format!("({verb} it)");
            Attempt { kind, place, cmd: &cmd, env: &[] }.note(context, error);
        }
    })?;
    let mut link = Link::new(&context.store, stored);
    (link.reader, link.pool) = (reader, Some(context.connections.clone()));
    Ok(link)
}

/// Asks the graph, if an agent is after a terminal. Any agent may read a plain process.
pub(super) fn check_reach(
    context: &Context,
    record: &Record,
    intent: Intent,
) -> Result<Option<Reader>> {
    if context.actor == Actor::Human || record.kind != Kind::Terminal {
        return Ok(None);
    }
    let (terminal, owner) = (record.name.clone().unwrap_or_default(), record.owner.clone());
    let access = if intent == Intent::Read { Access::Read } else { Access::Change };
    context.store.admit(&context.actor, &terminal, &owner, access)?;
    Ok(Some(Reader { store: context.store.clone(), agent: context.actor.clone(), terminal, owner }))
}

/// Refuses an `action` that is for `owner` or the human.
pub(super) fn check_owns(
    context: &Context,
    owner: &Actor,
    action: impl std::fmt::Display,
) -> Result<()> {
    if context.actor.may_change(owner) {
        return Ok(());
    }
    let who = if *owner == Actor::Human {
        String::new()
    } else {
        format!("its owner {:?} or ", owner.name())
    };
    Err(Error::new(
        ErrorCode::NotOwner,
        format!("{:?} cannot {action}; only {who}the person can", context.actor.name()),
    ))
}

/// Refuses an `action` that changes what agents may do. Agents' commands run in the person's
/// confined terminals too, so nothing in one counts as the person.
pub(super) fn check_is_person(context: &Context, action: &str) -> Result<()> {
    check_owns(context, &Actor::Human, action)?;
    if context.enclosing.is_some() {
        let message = format!("a confined job cannot {action}; do that from a shell outside it");
        return Err(Error::new(ErrorCode::NotOwner, message));
    }
    Ok(())
}

/// With a damaged record the owner is unknown, so only the human may ask its keeper to kill.
pub(super) fn admits_blind_kill(context: &Context, id: &ProcessId) -> bool {
    context.actor == Actor::Human && matches!(context.store.load(id), Err(LoadError::Damaged(_)))
}
