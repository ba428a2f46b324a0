//! Finding a record by its name or id.

use std::collections::BTreeMap;

use super::context::Context;
use super::text::clip;
use crate::model::ProcessId;
use crate::store::Stored;
use crate::{Error, ErrorCode, Result};

/// The newest shell of each terminal, by name.
pub(super) type Terminals = BTreeMap<String, Stored>;

pub(crate) fn process(context: &Context, reference: &str) -> Result<ProcessId> {
    let (store, prefix) = (&context.store, reference.to_ascii_lowercase());
    let failed = |error| store.error(error);
    if let Some(id) = ProcessId::parse(&prefix)
        && store.refresh().map(|()| store.folder(&id).path().exists()).map_err(failed)?
    {
        return Ok(id);
    }
    let mut index = store.index().map_err(failed)?;
    let named = match index.named(reference).map_err(failed)? {
        None => index.search_named(reference).map_err(failed)?,
        named => named,
    };
    if let Some(newest) = named {
        return Ok(newest.record.id);
    }
    let all = index.newest(0, usize::MAX).map_err(failed)?;
    let mut ids = Vec::from_iter(all.into_iter().map(|(id, _)| id));
    ids.retain(|id| !prefix.is_empty() && id.starts_with(&prefix));
    match ids.as_slice() {
        [only] => Ok(only.clone()),
        [] => {
            let name = context.redactor().redact(reference);
            let (name, root) = (clip(&name, 80).0, context.root().display());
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
    Ok(terminals_by_name(context)?.into_values().collect())
}

pub(super) fn newest_terminal(context: &Context, name: &str) -> Result<Option<Stored>> {
    let found = context.store.index().and_then(|mut index| index.terminal(name));
    found.map_err(|error| context.store.error(error))
}

pub(super) fn terminals_by_name(context: &Context) -> Result<Terminals> {
    let all = context.store.index().and_then(|mut index| index.terminals());
    let named = |stored: Stored| (stored.record.name.clone().unwrap_or_default(), stored);
    Ok(all.map_err(|error| context.store.error(error))?.into_iter().map(named).collect())
}
