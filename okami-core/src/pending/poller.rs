//! One thread that polls for all the calls that are blocked.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::sync::{Arc, Weak};
use std::time::Instant;

use crossbeam_channel::RecvTimeoutError;
use parking_lot::Mutex;

use super::blocker::{Blocker, Source};
use crate::os::poll::{self, PollSet, Waker};
use crate::{Error, Result, interrupt};

thread_local! {
    /// Set on the workers of a poller.
    static CURRENT: RefCell<Option<Arc<Poller>>> = const { RefCell::new(None) };
}

pub(super) struct Parked {
    /// The call that it belongs to, if that can be cancelled.
    pub call: Option<u64>,
    pub blocker: Blocker,
    pub wake: Box<dyn FnOnce() + Send>,
}

pub(super) struct Poller {
    waker: Waker,
    /// `None` once it has been closed.
    parked: Mutex<Option<Vec<Parked>>>,
    sources: Mutex<HashMap<(TypeId, String), Weak<dyn Any + Send + Sync>>>,
}

impl Poller {
    pub(super) fn new() -> io::Result<Poller> {
        let parked = Mutex::new(Some(Vec::new()));
        Ok(Poller { waker: Waker::new()?, parked, sources: Mutex::default() })
    }

    /// Makes this thread one of its workers.
    pub(super) fn adopt_thread(self: &Arc<Self>) {
        CURRENT.set(Some(Arc::clone(self)));
    }

    pub(super) fn park(&self, parked: Parked) {
        if let Some(all) = self.parked.lock().as_mut() {
            all.push(parked);
        }
        self.waker.wake();
    }

    /// Takes out what belongs to `call`.
    pub(super) fn remove(&self, call: u64) -> Option<Parked> {
        self.waker.wake();
        self.parked.lock().as_mut()?.extract_if(.., |one| one.call == Some(call)).next()
    }

    pub(super) fn close(&self) {
        let dropped = self.parked.lock().take();
        self.waker.wake();
        drop(dropped);
    }

    /// Until it is closed.
    pub(super) fn run(&self) {
        loop {
            let (now, mut guard) = (Instant::now(), self.parked.lock());
            let Some(parked) = guard.as_mut() else { return };
            let due = Vec::from_iter(parked.extract_if(.., |one| one.blocker.is_due(now)));
            let until = parked.iter().map(|one| one.blocker.until).min();
            let sources = parked.iter().filter_map(|one| one.blocker.source.as_ref());
            let sources: HashMap<_, _> =
                sources.map(|one| (one.as_fd().as_raw_fd(), one)).collect();
            let sources = Vec::from_iter(sources.into_values().cloned());
            drop(guard);
            due.into_iter().for_each(|one| (one.wake)());

            let mut set = PollSet::default();
            sources.iter().for_each(|source| _ = set.add(source.as_fd(), true, false));
            let woken = set.add(self.waker.as_fd(), true, false);
            let ready = set.wait(until);
            if ready.is_readable(woken) {
                self.waker.clear();
            }
            let readable = sources.iter().enumerate().filter(|&(at, _)| ready.is_readable(at));
            readable.for_each(|(_, source)| source.take_in());
        }
    }
}

/// Whether this thread is one of the few that all the calls of a [`Calls`](crate::Calls) share.
pub(super) fn is_worker() -> bool {
    CURRENT.try_with(|current| current.borrow().is_some()).unwrap_or(false)
}

/// Blocks this thread. A worker leaves the polling to its poller, since the source may be shared.
pub(super) fn block_on(blocker: Blocker) -> Result<()> {
    let Some(poller) = CURRENT.try_with(|current| current.borrow().clone()).ok().flatten() else {
        return blocker.block();
    };
    let (sender, woken) = crossbeam_channel::bounded(1);
    poller.park(Parked { call: None, blocker, wake: Box::new(move || _ = sender.send(())) });
    loop {
        let ask_again = interrupt::check()?.unwrap_or(poll::deadline(std::time::Duration::MAX));
        match woken.recv_deadline(ask_again) {
            Ok(()) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Error::interrupted()),
        }
    }
}

/// The source with this `key` that other calls of the same [`Calls`](crate::Calls) are using, if it
/// `is_usable`, or else a new one. A call on its caller's thread always gets a new one.
pub(crate) fn shared<S: Source>(
    key: &str,
    is_usable: impl FnOnce(&S) -> bool,
    make: impl FnOnce() -> io::Result<Arc<S>>,
) -> io::Result<Arc<S>> {
    let Some(poller) = CURRENT.try_with(|current| current.borrow().clone()).ok().flatten() else {
        return make();
    };
    let (key, mut sources) = ((TypeId::of::<S>(), key.to_owned()), poller.sources.lock());
    let known = sources.get(&key).and_then(Weak::upgrade).and_then(|any| any.downcast::<S>().ok());
    if let Some(source) = known.filter(|source| is_usable(source)) {
        return Ok(source);
    }
    let source = make()?;
    sources.retain(|_, source| source.strong_count() > 0);
    sources.insert(key, Arc::downgrade(&source) as Weak<dyn Any + Send + Sync>);
    Ok(source)
}
