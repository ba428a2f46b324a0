//! The one way to change the graph.

use super::ledgers::follow_change_of_schedules;
use crate::graph::Document;
use crate::workspace::context::Context;
use crate::workspace::gate::check_is_person;
use crate::workspace::lookup::{Terminals, terminals_by_name};
use crate::{Error, Result};

pub(super) fn holds_secret() -> Error {
    Error::invalid(
        "this holds a secret, and the graph would store it; have a command take it from a variable",
    )
}

pub(super) fn add_terminals_to(context: &Context, document: &mut Document) -> Result<Terminals> {
    let all = terminals_by_name(context)?;
    let each = all
        .iter()
        .map(|(name, one)| (name.clone(), one.record.id.clone(), one.record.owner.clone()));
    document.imply(each.collect());
    Ok(all)
}

/// The only way to change the graph. `stored` is the caller's text that the change would store.
pub(super) fn edit(
    context: &Context,
    stored: &[&str],
    change: impl FnOnce(&mut Document, &Terminals) -> Result<()>,
) -> Result<()> {
    context.redacting(|| {
        check_is_person(context, "change the graph or a schedule")?;
        let redactor = std::cell::LazyCell::new(|| context.redactor());
        if stored.iter().any(|text| !text.is_empty() && redactor.redact(text) != *text) {
            return Err(holds_secret());
        }
        let (before, after) = context.store.edit_graph(|document| {
            let terminals = add_terminals_to(context, document)?;
            let before = document.clone();
            change(document, &terminals)?;
            document.pause_unconnected();
            Ok((before, document.clone()))
        })?;
        // Listed anew, since a keeper that started meanwhile may have read the old graph.
        follow_change_of_schedules(context, &before, &after, &terminals_by_name(context)?);
        Ok(())
    })
}
