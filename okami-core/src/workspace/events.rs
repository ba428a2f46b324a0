//! Giving an owner its events, by waiting or through a channel.

use std::collections::HashSet;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};
use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::text::MAX_CHARS;
use crate::model::{Actor, Event, EventCursor, EventKind, Kind, ProcessId};
use crate::os::{self, FileWatch, ProcessHandle, poll, signal};
use crate::store::{Journal, Store};
use crate::{Error, Result, interrupt, redact};

/// How often to look when the kernel has no file watch left to give this user.
const WITHOUT_WATCH: Duration = Duration::from_millis(100);

/// Which events [`Workspace::events`](crate::Workspace::events) returns: by default the oldest 100, waiting up to 30 s.
#[derive(Debug, Clone, Copy, SmartDefault, Setters, Deserialize, JsonSchema)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Events {
    /// Where to go on from. "now" skips the past; by default it starts at the oldest event.
    #[default(EventCursor::OLDEST)]
    cursor: EventCursor,
    /// The most seconds to wait; 30 by default.
    #[default(Duration::from_secs(30))]
    timeout: Duration,
    /// The most events to return; 100 by default.
    #[default(100)]
    #[schemars(range(min = 1))]
    limit: usize,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    max_chars: usize,
}

impl Events {
    /// The oldest 100, waiting up to 30 s for the first.
    pub fn new() -> Events {
        Events::default()
    }
}

/// The result of [`Workspace::events`](crate::Workspace::events).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EventPage {
    /// Oldest first. It is empty if the time ran out.
    pub events: Vec<Event>,
    /// Where the next page starts.
    pub cursor: EventCursor,
    /// How many secrets are hidden in the events' lines.
    pub redactions: u64,
}

/// An actor's events on a channel, from [`Workspace::subscribe`](crate::Workspace::subscribe). Dropping it ends its thread.
#[derive(Debug)]
pub struct Subscription {
    receiver: Receiver<Result<Event>>,
    /// Closing these wakes the thread, whether it waits for an event or for room in the channel.
    _alive: (PipeWriter, Sender<()>),
}

impl Subscription {
    /// The channel. An error is its last item. A slow receiver misses nothing, as events wait on disk.
    pub fn receiver(&self) -> &Receiver<Result<Event>> {
        &self.receiver
    }
}

pub(crate) fn events(context: &Context, events: Events) -> Result<EventPage> {
    if events.limit == 0 {
        return Err(Error::invalid("limit is 0, so no page could hold an event"));
    }
    let until = poll::deadline(crate::interrupt::capped(events.timeout));
    let found = Feed::open(context, events.cursor)
        .and_then(|mut feed| Ok((feed.next(until, None)?, feed.cursor)));
    let (mut found, newest) = found.map_err(|error| context.store_error(error))?;
    if found.is_empty() {
        interrupt::check()?;
    }
    let mut size = 0;
    let fits = |event: &&Event| {
        if let EventKind::Watch { line, .. } = &event.kind {
            size += line.chars().count();
        }
        size <= events.max_chars
    };
    let count = found.iter().take(events.limit).take_while(fits).count().max(1);
    let cursor = if count < found.len() { found[count - 1].cursor } else { newest };
    found.truncate(count);
    let hidden = |event: &Event| match &event.kind {
        EventKind::Watch { line, .. } => redact::count(line),
        _ => 0,
    };
    Ok(EventPage { redactions: found.iter().map(hidden).sum(), events: found, cursor })
}

pub(crate) fn subscribe(context: &Context, cursor: EventCursor) -> Result<Subscription> {
    let subscribe = || {
        let feed = Feed::open(context, cursor)?;
        let (sender, receiver) = crossbeam_channel::bounded(64);
        let ((closed, open), (alive, dropped)) = (io::pipe()?, crossbeam_channel::bounded(0));
        signal::spawn_deaf("okami-events", move || forward(feed, &sender, &closed, &dropped))?;
        Ok(Subscription { receiver, _alive: (open, alive) })
    };
    subscribe().map_err(|error| context.store_error(error))
}

fn forward(
    mut feed: Feed,
    sender: &Sender<Result<Event>>,
    closed: &PipeReader,
    dropped: &Receiver<()>,
) {
    let send =
        |item| select! { send(sender, item) -> sent => sent.is_ok(), recv(dropped) -> _ => false };
    loop {
        let goes_on = match feed.next(poll::deadline(Duration::MAX), Some(closed.as_fd())) {
            Ok(events) => !events.is_empty() && events.into_iter().map(Ok).all(send),
            Err(error) => {
                send(Err(Error::io("read events", error)));
                false
            }
        };
        if !goes_on {
            return;
        }
    }
}

struct Feed {
    store: Store,
    journal: Journal,
    owner: Actor,
    cursor: EventCursor,
    /// Processes that have no more events for us.
    spent: HashSet<ProcessId>,
    /// The keepers that owe an exit event. If one dies, it falls to us.
    keepers: Vec<ProcessHandle>,
    watch: Option<FileWatch>,
}

impl Feed {
    fn open(context: &Context, cursor: EventCursor) -> io::Result<Feed> {
        let (store, owner) = (context.store.clone(), context.actor.clone());
        let journal = store.journal()?;
        let cursor = if cursor == EventCursor::NOW { journal.newest()? } else { cursor };
        Ok(Feed {
            store,
            journal,
            owner,
            cursor,
            spent: HashSet::new(),
            keepers: Vec::new(),
            watch: None,
        })
    }

    /// All new events, once there are any. None at the deadline, when `stop` is readable, or on an
    /// interruption.
    fn next(&mut self, until: Instant, stop: Option<BorrowedFd>) -> io::Result<Vec<Event>> {
        loop {
            let events = self.collect()?;
            if !events.is_empty() || Instant::now() >= until {
                return Ok(events);
            }
            if self.watch.is_none() {
                self.watch =
                    FileWatch::new(&[&self.store.counter_path(), &self.store.processes()]).ok();
                if self.watch.is_some() {
                    continue;
                }
            }
            let wake = if self.watch.is_some() {
                until
            } else {
                until.min(Instant::now() + WITHOUT_WATCH)
            };
            let sources =
                self.watch.iter().map(AsFd::as_fd).chain(self.keepers.iter().map(AsFd::as_fd));
            let fds: Vec<BorrowedFd> = stop.into_iter().chain(sources).collect();
            let Ok(ready) = interrupt::readable(&fds, Some(wake)) else { return Ok(Vec::new()) };
            if ready? == Some(0) && stop.is_some() {
                return Ok(Vec::new());
            }
            if self.watch.as_ref().is_some_and(|watch| !watch.rearm()) {
                return Err(io::Error::new(
                    io::ErrorKind::NotFound,
                    "it was deleted during the wait",
                ));
            }
        }
    }

    fn collect(&mut self) -> io::Result<Vec<Event>> {
        // Read first: what is stored while we look is left for the next time, and so is not skipped.
        let newest = self.journal.newest()?;
        let (mut found, mut added) = (Vec::new(), false);
        self.keepers.clear();
        for id in self.store.ids()? {
            if self.spent.contains(&id) {
                continue;
            }
            let Ok(mut stored) = self.store.try_load(&id)? else { continue };
            let record = &stored.record;
            let is_ours = record.owner == self.owner && (record.notify || !record.watch.is_empty());
            // Anyone can have run a command in a terminal.
            if !is_ours && record.kind != Kind::Terminal {
                self.spent.insert(id);
                continue;
            }
            if record.notify && !stored.status.state.has_ended() {
                match ProcessHandle::open(&record.keeper)? {
                    Some(keeper) => self.keepers.push(keeper),
                    None => stored = self.store.try_load(&id)?.unwrap_or(stored),
                }
            }
            let folder = &stored.folder;
            if stored.record.notify && !stored.kept && folder.exit_event()?.is_none() {
                added |= match self.journal.add_exit(folder, &id, stored.status.state.clone()) {
                    Err(error) if os::is_shortage(&error) => return Err(error),
                    added => added.unwrap_or(false),
                };
            }
            let mut events = folder.events_after(self.cursor)?;
            events.retain(|event| !matches!(&event.kind, EventKind::Command { owner, .. } if *owner != self.owner));
            if !stored.kept && events.is_empty() {
                self.spent.insert(id);
            }
            found.extend(events.into_iter().filter(|event| event.cursor <= newest));
        }
        if added {
            return self.collect();
        }
        found.sort_by_key(|event| event.cursor);
        found.dedup();
        self.cursor = self.cursor.max(newest);
        Ok(found)
    }
}
