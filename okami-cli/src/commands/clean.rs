//! `okami clean` and `okami process clean`.

use okami_core::{Clean, RemovalKind, Workspace};

use crate::failure::Result;
use crate::table::{self, Column};
use crate::{open, output, short};

pub(super) fn run(workspace: &Workspace, what: Clean, json: bool) -> Result<()> {
    open::warn_of_settings(workspace);
    let cleaned = workspace.clean(what)?;
    if json {
        return output::print_json(&cleaned);
    }
    if cleaned.removed.is_empty() {
        return output::print_lines("Nothing to remove.");
    }
    let all = || cleaned.removed.iter();
    let kind = |kind| match kind {
        RemovalKind::Process => "finished process",
        RemovalKind::DeadSocket => "dead socket",
        RemovalKind::HalfMadeRecord => "half-made record",
        RemovalKind::AbandonedStore => "abandoned store",
        _ => "leftover",
    };
    table::print(vec![
        Column::plain("WHAT", all().map(|one| kind(one.kind))),
        Column::plain("SIZE", all().map(|one| short::size(one.bytes))),
        Column::plain("PATH", all().map(|one| one.path.to_string_lossy())),
    ])?;
    let verb = if cleaned.dry_run { "Would remove" } else { "Removed" };
    let items = short::count(cleaned.removed.len() as u64, "item");
    output::print_lines(&format!("{verb} {items}, {}.", short::size(cleaned.bytes)))
}
