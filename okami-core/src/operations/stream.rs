//! Items as they come. Waiting for one is apart from taking it, so a cancelled wait loses none.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use schemars::SchemaGenerator;
use serde_json::{Value, json};

use super::handle::{Handle, IntoReply, Object, Optional, Reply};
use super::operation::operations;
use crate::Result;
use crate::model::ProcessId;
use crate::pending::Pending;

/// The items that have been fetched and not taken.
#[derive(Default)]
pub(super) struct Queue {
    items: VecDeque<Reply>,
    pub has_ended: bool,
}

impl Queue {
    pub(super) fn is_ready(&self) -> bool {
        self.has_ended || !self.items.is_empty()
    }

    /// `None` ends the stream.
    pub(super) fn push(&mut self, item: Option<impl IntoReply>) -> Result<()> {
        self.has_ended |= item.is_none();
        self.items.extend(item.map(IntoReply::into_reply).transpose()?);
        Ok(())
    }
}

type Fetch = dyn Fn(Arc<Mutex<Queue>>, Duration) -> Pending<()> + Send + Sync;

pub(super) struct Stream {
    queue: Arc<Mutex<Queue>>,
    /// That of an `exec_stream`.
    pub process: Option<ProcessId>,
    /// Until it is closed.
    fetch: Mutex<Option<Arc<Fetch>>>,
}

impl Object for Stream {
    const KIND: &str = "stream";
}

impl Stream {
    fn fill(&self, timeout: Duration) -> Pending<()> {
        let fetch = self.fetch.lock().clone().filter(|_| !self.queue.lock().is_ready());
        fetch.map_or(Pending::ready(Ok(())), |fetch| fetch(Arc::clone(&self.queue), timeout))
    }

    pub(super) fn has_ended(&self) -> bool {
        let queue = self.queue.lock();
        queue.has_ended && queue.items.is_empty()
    }

    /// Waits for items, and takes them all. It also gives whether they are the last.
    pub(super) fn take_all(self: Arc<Self>) -> Pending<(VecDeque<Reply>, bool)> {
        self.fill(Duration::MAX).then(move |()| {
            let mut queue = self.queue.lock();
            let taken =
                queue.is_ready().then(|| (std::mem::take(&mut queue.items), queue.has_ended));
            drop(queue);
            Ok(taken.map_or_else(|| self.take_all(), |taken| Pending::ready(Ok(taken))))
        })
    }

    /// `None` at the end or the timeout.
    pub(super) fn next(self: Arc<Self>, timeout: Duration) -> Pending<Option<Reply>> {
        let started = Instant::now();
        self.fill(timeout).then(move |()| {
            let item = self.queue.lock().items.pop_front();
            let left = timeout.saturating_sub(started.elapsed());
            let another_took_it = item.is_none() && !self.has_ended() && !left.is_zero();
            Ok(if another_took_it { self.next(left) } else { Pending::ready(Ok(item)) })
        })
    }
}

/// A stream of `T`, as an operation's result.
pub(super) struct StreamOf<T>(pub Arc<Stream>, PhantomData<T>);

impl<T> StreamOf<T> {
    /// `fetch` waits for more, up to a timeout, and queues it in the step in which it gets it.
    pub(super) fn new(
        fetch: impl Fn(Arc<Mutex<Queue>>, Duration) -> Pending<()> + Send + Sync + 'static,
    ) -> StreamOf<T> {
        StreamOf::of_process(None, fetch)
    }

    pub(super) fn of_process(
        process: Option<ProcessId>,
        fetch: impl Fn(Arc<Mutex<Queue>>, Duration) -> Pending<()> + Send + Sync + 'static,
    ) -> StreamOf<T> {
        let fetch = Mutex::new(Some(Arc::new(fetch) as Arc<Fetch>));
        StreamOf::of(Arc::new(Stream { queue: Arc::default(), process, fetch }))
    }

    pub(super) fn of(stream: Arc<Stream>) -> StreamOf<T> {
        StreamOf(stream, PhantomData)
    }
}

impl<T: IntoReply> IntoReply for StreamOf<T> {
    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Handle(Handle::of(self.0)))
    }

    fn describe(types: &mut SchemaGenerator) -> Value {
        json!({"stream": T::describe(types)})
    }
}

/// An item, whose type is that of its stream.
impl IntoReply for Reply {
    fn into_reply(self) -> Result<Reply> {
        Ok(self)
    }

    fn describe(_: &mut SchemaGenerator) -> Value {
        json!({"json": true})
    }
}

operations! {
    OPERATIONS on stream: Stream;

    /// Wait for the next item and take it. There is none at the end.
    Reads fn next() -> Optional<Reply> {
        stream.next(Duration::MAX).map(|item| Ok(Optional(item)))
    }

    /// Wait until there is an item or the stream has ended. Only a viewer's output has a timeout.
    Reads fn fill(timeout: Duration = Duration::MAX) -> () {
        stream.fill(timeout)
    }

    /// Take an item, if one is there.
    Computes fn take() -> Optional<Reply> {
        Ok(Optional(stream.queue.lock().items.pop_front()))
    }

    /// End it now, as dropping it would.
    Ends fn close() -> () {
        *stream.queue.lock() = Queue { has_ended: true, ..Queue::default() };
        stream.fetch.lock().take();
        Ok(())
    }

    /// Whether it has ended, and every item has been taken.
    Computes fn has_ended() -> bool {
        Ok(stream.has_ended())
    }
}
