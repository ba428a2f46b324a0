//! `okami history`.

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use okami_core::{History, HistoryEntry, Outcome, Workspace};

use crate::failure::Result;
use crate::table::{self, Column};
use crate::{args, output, short};

pub(super) fn run(workspace: &Workspace, given: args::History, json: bool) -> Result<()> {
    let asked = History::new().failed(given.failed).limit(given.limit).max_chars(usize::MAX);
    let asked = given.since.into_iter().fold(asked, History::since);
    let page = workspace.history(given.owner.into_iter().fold(asked, History::owner))?;
    if json {
        return output::print_json(&page);
    }
    if page.entries.is_empty() {
        return output::print_lines(&format!(
            "Nothing like that in {}.",
            crate::describe::place(workspace)
        ));
    }
    let local = |time: Timestamp| time.to_zoned_datetime(TimeZone::system());
    let is_today = local(page.entries[0].at).date() == local(Timestamp::now()).date();
    let format = if is_today { "%T" } else { "%m-%d %R" };
    let rows = || page.entries.iter();
    table::print(vec![
        Column::plain("AT", rows().map(|one| local(one.at).strftime(format).to_string())),
        Column::plain("OWNER", rows().map(|one| one.owner.name())).at_most(16),
        Column::plain("WHERE", rows().map(|one| one.place.as_deref().unwrap_or_default()))
            .at_most(12),
        Column::styled("OUTCOME", rows().map(outcome)),
        Column::plain(
            "TOOK",
            rows().map(|one| one.duration.map(short::duration).unwrap_or_default()),
        ),
        Column::plain("COMMAND", rows().map(|one| &one.cmd)),
    ])?;
    page.before.inspect(|_| output::note("there are older ones, which a larger -n shows"));
    Ok(())
}

fn outcome(HistoryEntry { outcome, exit_code, .. }: &HistoryEntry) -> (String, Style) {
    let colour = AnsiColor::on_default;
    match (outcome, exit_code) {
        (Outcome::Failed, Some(code)) => (format!("failed {code}"), colour(AnsiColor::Red)),
        (Outcome::Blocked | Outcome::Denied, _) => (outcome.to_string(), colour(AnsiColor::Red)),
        (Outcome::Running, _) => (outcome.to_string(), colour(AnsiColor::Green)),
        (Outcome::Completed | Outcome::Approved, _) => (outcome.to_string(), Style::new().dimmed()),
        _ => (outcome.to_string(), colour(AnsiColor::Yellow)),
    }
}
