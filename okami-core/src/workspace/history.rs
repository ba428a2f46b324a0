//! One timeline of what has run, was refused or was decided.

use std::time::Duration;

use derive_setters::Setters;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::gate::{Intent, check_reach};
use super::graph::schedules::runs_of;
use super::text::MAX_CHARS;
use crate::client::Link;
use crate::graph::Document;
use crate::model::{Actor, EntryKind, HistoryEntry, Kind, Outcome};
use crate::store::{HistoryLine, Sought};
use crate::{Error, Result, schedule};

/// Which entries [`Workspace::history`](crate::Workspace::history) returns: by default the newest 100.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct History {
    /// Only what has run within this many seconds.
    since: Option<Duration>,
    /// Only those of this agent, or of "human".
    #[setters(into)]
    owner: Option<String>,
    /// Only what is known not to have succeeded.
    failed: bool,
    /// The most to return; 100 by default.
    #[default(100)]
    #[schemars(range(min = 1))]
    limit: usize,
    /// Go on from the result that had this, to older entries.
    #[setters(into)]
    before: Option<String>,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    max_chars: usize,
}

impl History {
    /// The newest 100.
    pub fn new() -> History {
        History::default()
    }
}

/// The result of [`Workspace::history`](crate::Workspace::history).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HistoryPage {
    /// Those that ended last or still run, in the order in which they began.
    pub entries: Vec<HistoryEntry>,
    /// If there are older ones, the `before` that gets them.
    pub before: Option<String>,
}

pub(crate) fn history(context: &Context, asked: History) -> Result<HistoryPage> {
    let History { since, owner, failed, limit, before, max_chars } = asked;
    if limit == 0 {
        return Err(Error::invalid("limit is 0, so no page could hold an entry"));
    }
    let unknown = |_| Error::invalid("before is not that of an earlier result");
    let end = before.map_or(Ok(i64::MAX), |text| text.parse()).map_err(unknown)?;
    let start = since.and_then(|since| Timestamp::now().checked_sub(since).ok());
    let keys = start.map_or(i64::MIN, Timestamp::as_microsecond)..end;
    let owner = owner.map(Actor::from);
    let document = match context.store.graph() {
        Err(_) if context.actor == Actor::Human => Document::default(),
        document => document?,
    };
    let reach = document.reach(&context.actor);
    let is_asked_for = |HistoryLine { entry, .. }: &HistoryLine| {
        owner.as_ref().is_none_or(|owner| entry.owner == *owner)
            && (!failed || entry.outcome.is_failure())
    };
    let is_shown = |HistoryLine { entry, terminal_owner, .. }: &HistoryLine| {
        context.actor.may_change(&entry.owner)
            || match (terminal_owner, &entry.place) {
                (Some(owner), Some(terminal)) => reach.has(terminal, Some(owner)),
                _ => entry.kind == EntryKind::Job && entry.outcome != Outcome::Blocked,
            }
    };

    // First, so that what ends meanwhile is found twice and not missed.
    let mut unstored = running(context)?;
    unstored.extend(undecided(context)?);
    unstored.extend(runs_with_no_command(context, &document)?);
    unstored.retain(|line| {
        let goes_on = matches!(line.entry.outcome, Outcome::Running | Outcome::Pending);
        is_asked_for(line) && line.key < keys.end && (goes_on || line.key >= keys.start)
    });
    let most = limit.saturating_add(1);
    let sought = Sought { keys, owner: owner.as_ref(), only_failed: failed, most };
    let mut lines = context.store.history(&sought, &|line| is_asked_for(line) && is_shown(line))?;
    lines.extend(unstored);
    lines.sort_by_key(|line| std::cmp::Reverse(line.key));

    let mut size = 0;
    let fits = |(index, line): &(usize, &HistoryLine)| {
        size += line.entry.cmd.chars().count();
        *index == 0 || size <= max_chars
    };
    let count = lines.iter().take(limit).enumerate().take_while(fits).count();
    let before = (lines.len() > count).then(|| lines[count - 1].key.to_string());
    let mut entries = Vec::from_iter(lines.into_iter().take(count).map(|line| line.entry));
    entries.sort_by_key(|entry| (entry.at, entry.outcome == Outcome::Running));
    entries.dedup_by(|a, b| a.id.is_some() && (a.at, &a.id, a.command) == (b.at, &b.id, b.command));
    Ok(HistoryPage { entries, before })
}

fn from_its_start(entry: HistoryEntry) -> HistoryLine {
    HistoryLine { key: entry.at.as_microsecond(), terminal_owner: None, entry }
}

/// The jobs and the terminals' commands that run now.
fn running(context: &Context) -> Result<Vec<HistoryLine>> {
    let ids = context.store.index().and_then(|mut index| index.running());
    let mut lines = Vec::new();
    for id in ids.map_err(|error| context.store.error(error))? {
        let Ok(stored) = context.store.load(&id) else { continue };
        let record = stored.record.clone();
        if stored.status.state.has_ended() || check_reach(context, &record, Intent::Read).is_err() {
            continue;
        }
        let line = match record.kind {
            Kind::Process => Some(HistoryLine::of_job(&record, &stored.status)),
            Kind::Terminal => {
                let looked = Link::new(&context.store, stored).look(false).wait();
                let running = looked.ok().and_then(|(_, snapshot)| snapshot.running);
                let running = running.filter(|command| command.started_at.is_some());
                running.map(|it| HistoryLine::in_terminal(&record, HistoryEntry::of_running(&it)))
            }
        };
        lines.extend(line.map(|line| from_its_start(line.entry)));
    }
    Ok(lines)
}

/// The calls that wait for the person, or have lately waited in vain.
fn undecided(context: &Context) -> Result<Vec<HistoryLine>> {
    let mut all = context.store.approvals(false)?.undecided()?;
    all.retain(|approval| context.actor.may_change(&approval.agent));
    let lines = all.iter().map(|approval| {
        let has_lapsed =
            approval.expires_at.duration_since(Timestamp::now()) <= SignedDuration::ZERO;
        let outcome = if has_lapsed { Outcome::Missed } else { Outcome::Pending };
        let entry = HistoryEntry::of_approval(approval, outcome);
        from_its_start(HistoryEntry { at: approval.asked_at, ..entry })
    });
    Ok(lines.collect())
}

/// The runs of schedules that no terminal has stored as its commands.
fn runs_with_no_command(context: &Context, document: &Document) -> Result<Vec<HistoryLine>> {
    let (reach, mut lines) = (document.reach(&context.actor), Vec::new());
    for (name, schedule) in document.schedules() {
        if !reach.has(name, None) {
            continue;
        }
        let (owner, agent) = (schedule::owner(name), schedule.agent.as_ref());
        let place = agent.map(Actor::name).or(document.terminal_of(name));
        // One damaged history hides no other.
        let runs = runs_of(context, document, name).unwrap_or_default();
        lines.extend(runs.into_iter().filter(|run| run.command.is_none()).map(|run| {
            let more = (run.count > 1).then(|| format!(", {} times in a row", run.count));
            from_its_start(HistoryEntry {
                at: run.due,
                place: place.map(str::to_owned),
                reason: run.reason.map(|reason| reason + &more.unwrap_or_default()),
                ..HistoryEntry::new(EntryKind::Schedule, &owner, &schedule.cmd, run.outcome)
            })
        }));
    }
    Ok(lines)
}
