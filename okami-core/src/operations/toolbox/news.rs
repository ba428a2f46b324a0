//! What has happened that a model has not been told: events, and the ends of its jobs.

use std::time::Duration;

use serde_json::{Value, json};

use super::memory::{Fact, Memory};
use super::status;
use crate::Result;
use crate::model::{Event, EventCursor, EventKind, ProcessId};
use crate::store::LoadError;
use crate::workspace::context::Context;
use crate::workspace::events::{self, Events};
use crate::workspace::text::MAX_CHARS;
use crate::workspace::unseen::{Origin, Seen};

/// One thing to tell.
pub(super) struct Item {
    pub line: String,
    /// The process that it is about.
    pub origin: Option<Origin>,
    /// It needs no telling if any of them has been told.
    pub facts: Vec<Fact>,
}

pub(super) struct News {
    pub items: Vec<Item>,
    /// Each event up to here is among them, or needs no telling.
    pub cursor: EventCursor,
    pub has_more: bool,
}

/// How much to tell at once. The first item always fits.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub items: usize,
    pub chars: usize,
}

impl News {
    /// The events after `cursor` and the ends of jobs, but for those that `is_known` accepts.
    pub(super) fn gather(
        context: &Context,
        memory: &Memory,
        cursor: EventCursor,
        mut room: Room,
        is_known: &dyn Fn(&Fact) -> bool,
    ) -> Result<News> {
        let mut news = News { items: Vec::new(), cursor, has_more: false };
        for (id, job) in memory.jobs.iter().filter(|(_, job)| !job.is_awaited) {
            let label = job.label.trim_start_matches(&**id).trim_start();
            let line = format!("a cancelled call started {label}, id {id}");
            let facts = vec![Fact::Started(id.clone())];
            news.add(Item { line, origin: None, facts }, &mut room, is_known);
        }
        // Looked at first, since a job's events are stored before its end.
        let ends = Vec::from_iter(memory.jobs.iter().filter_map(|(id, job)| {
            let line =
                format!("{}: {}", job.label, end_of(context, id).filter(|_| !job.is_awaited)?);
            let origin = Origin::Process(id.clone());
            Some(Item { line, origin: Some(origin.clone()), facts: vec![Fact::Ended(origin)] })
        }));
        while !news.has_more {
            let asked = Events::new().cursor(news.cursor).timeout(Duration::ZERO);
            let page = events::events(context, asked).wait()?;
            for event in &page.events {
                if news.add(describe(context, memory, event), &mut room, is_known) {
                    news.cursor = event.cursor;
                }
            }
            if page.events.is_empty() {
                news.cursor = page.cursor;
                break;
            }
        }
        ends.into_iter().for_each(|end| _ = news.add(end, &mut room, is_known));
        Ok(news)
    }

    /// Returns whether that is dealt with.
    fn add(&mut self, item: Item, room: &mut Room, is_known: &dyn Fn(&Fact) -> bool) -> bool {
        let is_among = |fact| self.items.iter().any(|other| other.facts.contains(fact));
        if item.facts.iter().any(|fact| is_known(fact) || is_among(fact)) {
            return !self.has_more;
        }
        let size = item.line.chars().count();
        self.has_more |= !self.items.is_empty() && (room.items == 0 || size > room.chars);
        if !self.has_more {
            *room = Room {
                items: room.items.saturating_sub(1),
                chars: room.chars.saturating_sub(size),
            };
            self.items.push(item);
        }
        !self.has_more
    }
}

fn end_of(context: &Context, id: &ProcessId) -> Option<String> {
    let status = match context.store.try_load(id).ok()? {
        Ok(stored) => stored.status,
        Err(LoadError::Gone) => return Some("ended, and its record is gone".to_owned()),
        Err(_) => return None,
    };
    let mut process = json!(status.state);
    process["killed_by"] = json!(status.killed_by);
    status.state.has_ended().then(|| status::state(&process))
}

fn describe(context: &Context, memory: &Memory, event: &Event) -> Item {
    let (fields, process) = (json!(event), Origin::Process(event.id.clone()));
    let label = match (memory.jobs.get(&event.id), &fields["name"]) {
        (Some(job), _) => job.label.clone(),
        (None, Value::String(name)) => name.clone(),
        (None, _) => event.id.to_string(),
    };
    let (line, ended) = match &event.kind {
        EventKind::Exit { .. } => {
            (format!("{label}: {}", status::state(&fields)), Some(process.clone()))
        }
        EventKind::Command { terminal, command, .. } => {
            let origin = Origin::Command(terminal.clone(), *command);
            // A wait with no id is for the newest command, and would never show these.
            let ended = context.store.folder(&event.id).command(Some(*command)).ok().flatten();
            let lines = ended.and_then(|it| Some(it.first_line..it.end_line?)).unwrap_or_default();
            let seen = memory.shown(&origin).map(|it| Seen::clone(&it.seen)).unwrap_or_default();
            let unread = match seen.unread_among(lines) {
                0 => String::new(),
                unread => format!(", {} unread", status::count(unread, "line")),
            };
            let state = status::state(&fields);
            (format!("{command} in terminal {terminal}: {state}{unread}"), Some(origin))
        }
        EventKind::Schedule { schedule, terminal, command, outcome, exit_code, reason } => {
            let command = command.map(|id| format!("{id} ")).unwrap_or_default();
            let why = reason.as_ref().map(|reason| status::brief(reason, 200));
            let why = why.or(exit_code.map(|code| format!("exit {code}"))).unwrap_or_default();
            (
                format!("schedule {schedule}, {command}in terminal {terminal}: {outcome}, {why}"),
                None,
            )
        }
        EventKind::Prompt { schedule, text } => (
            format!(
                "the person's schedule {schedule} prompts you: {}",
                status::brief(text, MAX_CHARS)
            ),
            None,
        ),
        EventKind::Approval { approval, .. } if fields["outcome"] == "approved" => {
            (format!("approval {approval}: approved, so repeat the call"), None)
        }
        EventKind::Approval { approval, .. } => (format!("approval {approval}: denied"), None),
        EventKind::Watch { line, offset, suppressed, .. } => {
            let is_shown = memory.shown(&process).is_some_and(|it| it.seen.has_line(*offset, line));
            let text =
                if is_shown { ", which you have seen".to_owned() } else { format!(": {line:?}") };
            let more =
                if *suppressed > 0 { format!(", after {suppressed} more") } else { String::new() };
            (format!("{label}: watch matched line {offset}{text}{more}"), None)
        }
    };
    let facts = ended.map(Fact::Ended).into_iter().chain([Fact::Event(event.cursor)]);
    Item { line, origin: Some(process), facts: facts.collect() }
}
