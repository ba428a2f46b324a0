//! `okami ps`.

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use okami_core::{Kind, List, ProcessInfo, State, Workspace};

use crate::failure::Result;
use crate::output;
use crate::table::{self, Column};

/// Without `--all`, the table has this many of the processes that have left nothing running.
const NEWEST_FINISHED: usize = 10;

pub(super) fn run(workspace: &Workspace, all: bool, json: bool) -> Result<()> {
    let listing = workspace.list(List::new().limit(usize::MAX).max_chars(usize::MAX))?;
    for unreadable in &listing.unreadable {
        output::note(&format!("warning: {}", unreadable.message));
    }
    if json {
        return output::print_json(&listing);
    }
    if listing.processes.is_empty() {
        return output::print_lines(&format!("No processes in {}.", workspace.root().display()));
    }
    let (mut shown, mut finished): (Vec<_>, Vec<_>) =
        listing.processes.iter().partition(|one| !one.state.has_ended() || one.survivors > 0);
    let older =
        finished.split_off(if all { finished.len() } else { finished.len().min(NEWEST_FINISHED) });
    shown.append(&mut finished);

    let now = Timestamp::now();
    let rows = || shown.iter();
    table::print(vec![
        Column::plain("ID", rows().map(|one| &*one.id)),
        Column::plain("NAME", rows().map(|one| one.name.as_deref().unwrap_or_default()))
            .at_most(14),
        Column::plain("OWNER", rows().map(|one| one.owner.name())).at_most(10),
        Column::styled("STATE", rows().map(|one| state(one))),
        Column::plain(
            "AGE",
            rows().map(|one| {
                table::age(now.duration_since(one.started_at).try_into().unwrap_or_default())
            }),
        ),
        Column::plain("COMMAND", rows().map(|one| &one.cmd)),
    ])?;
    if older.is_empty() {
        return Ok(());
    }
    output::print_lines(&format!("And {} more that finished; --all lists them.", older.len()))
}

fn state(process: &ProcessInfo) -> (String, Style) {
    let colour = |colour: AnsiColor| colour.on_default();
    let (text, style) = match &process.state {
        State::Running if process.kind == Kind::Terminal => {
            ("terminal".into(), colour(AnsiColor::Green))
        }
        State::Running if process.waiting_for_input == Some(true) => {
            ("running (input)".into(), colour(AnsiColor::Cyan))
        }
        State::Running => (process.state.to_string(), colour(AnsiColor::Green)),
        State::Exited(exit) if exit.code == 0 => (process.state.to_string(), Style::new().dimmed()),
        State::Exited(_) => (process.state.to_string(), colour(AnsiColor::Red)),
        other => (other.to_string(), colour(AnsiColor::Yellow)),
    };
    match process.survivors {
        0 => (text, style),
        left => (format!("{text}, {left} left"), colour(AnsiColor::Yellow)),
    }
}
