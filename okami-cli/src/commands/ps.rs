//! `okami ps`.

use okami_core::{List, Workspace};

use crate::failure::Result;
use crate::table::{self, Column};
use crate::{describe, output, short};

/// Without `--all`, the table has this many of the processes that have left nothing running.
const NEWEST_FINISHED: usize = 10;

pub(super) fn run(workspace: &Workspace, all: bool, json: bool) -> Result<()> {
    let list = List::new().limit(usize::MAX).max_chars(usize::MAX);
    let listing =
        workspace.list(if all || json { list } else { list.finished(NEWEST_FINISHED) })?;
    listing.unreadable.iter().for_each(|one| output::warn(&one.message));
    if json {
        return output::print_json(&listing);
    }
    if listing.processes.is_empty() {
        return output::print_lines(&format!("No processes in {}.", workspace.root().display()));
    }
    let (mut shown, mut finished): (Vec<_>, Vec<_>) =
        listing.processes.iter().partition(|one| describe::is_live(one));
    shown.append(&mut finished);

    let rows = || shown.iter();
    table::print(vec![
        Column::plain("ID", rows().map(|one| &*one.id)),
        Column::plain("NAME", rows().map(|one| one.name.as_deref().unwrap_or_default()))
            .at_most(14),
        Column::plain("OWNER", rows().map(|one| one.owner.name())).at_most(10),
        Column::styled("STATE", rows().map(|one| describe::state(one))),
        Column::plain("AGE", rows().map(|one| short::age(one.started_at))),
        Column::plain("COMMAND", rows().map(|one| &one.cmd)),
    ])?;
    if listing.omitted == 0 {
        return Ok(());
    }
    output::print_lines(&format!("And {} more that finished; --all lists them.", listing.omitted))
}
