//! Finding a record by its name or id.

use std::collections::BTreeMap;

use super::context::Context;
use super::text::clip;
use crate::model::{Kind, ProcessId};
use crate::store::Stored;
use crate::{Error, ErrorCode, Result};

/// The newest shell of each terminal, by name.
pub(super) type Terminals = BTreeMap<String, Stored>;

pub(crate) fn process(context: &Context, reference: &str) -> Result<ProcessId> {
    let lower = reference.to_ascii_lowercase();
    let exact = ProcessId::parse(&lower).filter(|id| context.store.folder(id).path().exists());
    exact.map_or_else(|| search(context, reference, &lower), Ok)
}

fn search(context: &Context, name: &str, prefix: &str) -> Result<ProcessId> {
    let records = context.store.readable().map_err(|error| context.store_error(error))?;
    let named = records.filter(|one| one.record.name.as_deref() == Some(name));
    // One that runs is the newest, whatever has been done to the clock.
    if let Some(newest) =
        named.max_by_key(|one| (!one.status.state.has_ended(), one.record.started_at))
    {
        return Ok(newest.record.id);
    }
    let mut ids = context.store.ids().map_err(|error| context.store_error(error))?;
    ids.retain(|id| !prefix.is_empty() && id.starts_with(prefix));
    match ids.as_slice() {
        [only] => Ok(only.clone()),
        [] => {
            let name = context.redactor().redact(name);
            let (name, root) = (clip(&name, 80).0, context.root.display());
            let message = format!(
                "there is no process {name:?} in {root}; list the processes to see their ids and names"
            );
            Err(Error::new(ErrorCode::NotFound, message))
        }
        [first, second, ..] => Err(Error::invalid(format!(
            "{} ids start with {prefix:?}, such as {first} and {second}; give more digits",
            ids.len()
        ))),
    }
}

/// The newest record of each terminal, by name.
pub(super) fn newest_terminals(context: &Context) -> Result<Vec<Stored>> {
    let records = context.store.readable().map_err(|error| context.store_error(error))?;
    let mut all: Vec<Stored> = records.filter(|one| one.record.kind == Kind::Terminal).collect();
    all.sort_by_key(|one| {
        (
            one.record.name.clone(),
            one.status.state.has_ended(),
            std::cmp::Reverse(one.record.started_at),
        )
    });
    all.dedup_by_key(|one| one.record.name.clone());
    Ok(all)
}

pub(super) fn newest_terminal(context: &Context, name: &str) -> Result<Option<Stored>> {
    let has_name = |one: &Stored| {
        one.record.kind == Kind::Terminal && one.record.name.as_deref() == Some(name)
    };
    let last = context.found.lock().get(name).cloned();
    let last = last.and_then(|id| context.store.load(&id).ok());
    if let Some(open) = last.filter(|one| has_name(one) && !one.status.state.has_ended()) {
        return Ok(Some(open));
    }
    let all = newest_terminals(context)?;
    let entry = |one: &Stored| Some((one.record.name.clone()?, one.record.id.clone()));
    *context.found.lock() = all.iter().filter_map(entry).collect();
    Ok(all.into_iter().find(has_name))
}

pub(super) fn terminals_by_name(context: &Context) -> Result<Terminals> {
    let named = |stored: Stored| (stored.record.name.clone().unwrap_or_default(), stored);
    Ok(newest_terminals(context)?.into_iter().map(named).collect())
}
