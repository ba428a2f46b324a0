//! `okami ps`.

use anstyle::Style;
use jiff::Timestamp;
use okami_core::{Approval, List, Listing, ProcessInfo, Workspace};
use serde::Serialize;

use crate::failure::Result;
use crate::table::{self, Column};
use crate::{describe, output, short};

/// Without `--all`, the table has this many of the processes that have left nothing running.
const NEWEST_FINISHED: usize = 10;

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    listing: Listing,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    approvals: Vec<Approval>,
}

struct Row<'a> {
    id: &'a str,
    name: Option<&'a str>,
    owner: &'a str,
    state: (String, Style),
    since: Timestamp,
    command: String,
}

impl Row<'_> {
    fn of_process(one: &ProcessInfo) -> Row<'_> {
        Row {
            id: &one.id,
            name: one.name.as_deref(),
            owner: one.owner.name(),
            state: describe::state(one),
            since: one.started_at,
            command: describe::command(one).into(),
        }
    }

    fn of_approval(one: &Approval) -> Row<'_> {
        Row {
            id: &one.id,
            name: one.terminal.as_deref(),
            owner: one.agent.name(),
            state: describe::needs_you(),
            since: one.asked_at,
            command: format!("to approve: {}", one.cmd),
        }
    }
}

pub(super) fn run(workspace: &Workspace, all: bool, json: bool) -> Result<()> {
    let list = List::new().limit(usize::MAX).max_chars(usize::MAX);
    let listing =
        workspace.list(if all || json { list } else { list.finished(NEWEST_FINISHED) })?;
    let approvals = workspace.approvals()?;
    listing.unreadable.iter().for_each(|one| output::warn(&one.message));
    if json {
        return output::print_json(&Report { listing, approvals });
    }
    let mut processes = Vec::from_iter(&listing.processes);
    processes.sort_by_key(|one| (!one.needs_person, !describe::is_live(one)));
    let waiting = approvals.iter().map(Row::of_approval);
    let shown = Vec::from_iter(waiting.chain(processes.iter().copied().map(Row::of_process)));

    let rows = || shown.iter();
    table::print(vec![
        Column::plain("ID", rows().map(|row| row.id)),
        Column::plain("NAME", rows().map(|row| row.name.unwrap_or_default())).at_most(14),
        Column::plain("OWNER", rows().map(|row| row.owner)).at_most(10),
        Column::styled("STATE", rows().map(|row| row.state.clone())),
        Column::plain("AGE", rows().map(|row| short::age(row.since))),
        Column::plain("COMMAND", rows().map(|row| &row.command)),
    ])?;
    let root = crate::describe::place(workspace);
    let mut notes = Vec::from_iter(match (shown.is_empty(), listing.omitted) {
        (true, 0) => Some(format!("No processes in {root}.")),
        (true, more) => Some(format!("Nothing runs in {root}. {more} finished; --all lists them.")),
        (false, 0) => None,
        (false, more) => Some(format!("And {more} more that finished; --all lists them.")),
    });
    notes.extend((!approvals.is_empty()).then(|| "To decide, see `okami approvals`.".to_owned()));
    let asking = processes.iter().filter(|one| one.needs_person);
    notes.extend(asking.map(|one| format!("To give the password, run `okami attach {}`.", one.id)));
    notes.iter().try_for_each(|note| output::print_lines(note))
}
