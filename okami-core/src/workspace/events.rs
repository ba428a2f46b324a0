//! Giving an owner its events, by waiting or through a channel.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, select};
use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::graph::prompts::Listener;
use super::text::MAX_CHARS;
use crate::model::{Actor, Event, EventCursor, EventKind};
use crate::os::{poll, signal};
use crate::pending::{Pending, Source};
use crate::store::{EventWatch, Store};
use crate::{Cancel, Error, ErrorCode, Result, interrupt, redact};

/// How often to look when there is no watch, or it does not hear of everything.
const WITHOUT_WATCH: Duration = Duration::from_millis(100);

/// Which events [`Workspace::events`](crate::Workspace::events) returns: by default the oldest 100, waiting up to 30 s.
#[derive(Debug, Clone, Copy, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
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
    /// This and `_alive` wake the thread, whether it waits for an event or for room in the channel.
    cancel: Cancel,
    _alive: Sender<()>,
}

impl Subscription {
    /// Sends the events of `first`, and then of each page that `next` gives after a cursor.
    pub(crate) fn start(
        first: EventPage,
        mut next: impl FnMut(EventCursor) -> Result<EventPage> + Send + 'static,
    ) -> Result<Subscription> {
        let (sender, receiver) = crossbeam_channel::bounded(64);
        let (cancel, (alive, dropped)) = (Cancel::default(), crossbeam_channel::bounded(0));
        let stop = cancel.clone();
        let forward = move || {
            let send = |item| {
                select! { send(sender, item) -> sent => sent.is_ok(), recv(dropped) -> _ => false }
            };
            let mut page = first;
            while page.events.into_iter().map(Ok).all(send) {
                match stop.run(|| next(page.cursor)) {
                    Ok(more) => page = more,
                    Err(error) if error.code() == ErrorCode::Interrupted => return,
                    Err(error) => {
                        send(Err(error));
                        return;
                    }
                }
            }
        };
        signal::spawn_without_signals("okami-events", forward)
            .map_err(|error| Error::io("start a thread", error))?;
        Ok(Subscription { receiver, cancel, _alive: alive })
    }

    /// The channel. An error is its last item. A slow receiver misses nothing, as events wait on disk.
    pub fn receiver(&self) -> &Receiver<Result<Event>> {
        &self.receiver
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.cancel.fire();
    }
}

pub(crate) fn events(context: &Context, events: Events) -> Pending<EventPage> {
    if events.limit == 0 {
        return Pending::ready(Err(Error::invalid("limit is 0, so no page could hold an event")));
    }
    let until = poll::deadline(interrupt::capped(events.timeout));
    wait(Feed::new(context, events), until)
}

fn wait(mut feed: Feed, until: Instant) -> Pending<EventPage> {
    Pending::begin(|| {
        let page = feed.read(Instant::now() < until).map_err(|error| feed.store.error(error))?;
        if !page.events.is_empty() || Instant::now() >= until {
            return Ok(Pending::ready(Ok(page)));
        }
        Ok(feed.news(until).then(move |()| Ok(wait(feed, until))))
    })
}

pub(crate) fn subscribe(context: &Context, cursor: EventCursor) -> Result<Subscription> {
    let mut feed = Feed::new(context, Events::new().cursor(cursor));
    let read = |feed: &mut Feed| feed.read(true).map_err(|error| feed.store.error(error));
    // One feed for all the pages, since closing its watch would delay each.
    Subscription::start(read(&mut feed)?, move |_| {
        let page = read(&mut feed)?;
        if page.events.is_empty() {
            feed.news(poll::deadline(Duration::MAX)).wait()?;
        }
        Ok(page)
    })
}

/// One actor's events, a page at a time.
struct Feed {
    store: Store,
    actor: Actor,
    /// Its cursor moves on with each page.
    events: Events,
    watch: Option<Arc<EventWatch>>,
    /// The watch's count of changes before the last page was read.
    seen: u64,
    /// The watch does not hear of everything.
    must_poll: bool,
    listener: Option<Listener>,
}

impl Feed {
    fn new(context: &Context, events: Events) -> Feed {
        let (store, actor) = (context.store.clone(), context.actor.clone());
        let listener = Listener::new(context);
        Feed { store, actor, events, watch: None, seen: 0, must_poll: false, listener }
    }

    /// The next page. If that is empty and the caller `will_wait`, the watch hears of the next event.
    fn read(&mut self, will_wait: bool) -> io::Result<EventPage> {
        // Closing a watch takes the kernel milliseconds, so none is made while there are events.
        if self.watch.is_none() || !will_wait {
            let page = self.page(will_wait)?;
            if !page.events.is_empty() || !will_wait {
                return Ok(page);
            }
        }
        self.watch = self.store.watch(self.watch.take())?;
        self.seen = self.watch.as_ref().map_or(0, |watch| watch.changes());
        // After the watch is there, which hears of a new schedule too.
        self.listener.iter_mut().for_each(|it| it.fire_due(&self.store, &self.actor));
        let has_died = self.watch.as_ref().is_none_or(|watch| watch.take_deaths());
        self.page(!has_died)
    }

    /// Dead keepers are looked for first, unless the caller `hears_of_deaths`.
    fn page(&mut self, hears_of_deaths: bool) -> io::Result<EventPage> {
        let Events { cursor, limit, max_chars, .. } = self.events;
        let (reader, must_poll) = self.store.events(&self.actor, cursor, !hears_of_deaths)?;
        let (mut count, mut size) = (0, 0);
        let (events, cursor) = reader.read(|event| {
            (count, size) = (count + 1, size + line_of(event).chars().count());
            count <= limit && size <= max_chars
        })?;
        (self.events.cursor, self.must_poll) = (cursor, must_poll);
        let redactions = events.iter().map(|event| redact::count(line_of(event))).sum();
        Ok(EventPage { events, cursor, redactions })
    }

    /// Finishes when there may be another page, or at `until`.
    fn news(&self, until: Instant) -> Pending<()> {
        let (watch, seen) = (self.watch.clone(), self.seen);
        let source = watch.clone().map(|watch| watch as Arc<dyn Source>);
        let has_news = move || watch.as_ref().is_some_and(|watch| watch.changes() != seen);
        Pending::blocked(source, self.next_look().min(until), has_news)
    }

    fn next_look(&self) -> Instant {
        let is_deaf = self.must_poll || self.watch.is_none();
        let usual = poll::deadline(if is_deaf { WITHOUT_WATCH } else { Duration::MAX });
        self.listener.as_ref().and_then(|it| it.next_look).map_or(usual, |due| due.min(usual))
    }
}

fn line_of(event: &Event) -> &str {
    match &event.kind {
        EventKind::Watch { line: text, .. } | EventKind::Prompt { text, .. } => text,
        _ => "",
    }
}
