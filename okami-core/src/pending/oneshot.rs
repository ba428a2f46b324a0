//! A value that another thread will give, as a [`Pending`].

use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;

use super::blocker::Source;
use super::poller::shared;
use super::steps::Pending;
use crate::os::poll::Waker;
use crate::{Error, Result};

struct Wake(Waker);

impl AsFd for Wake {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Source for Wake {
    fn take_in(&self) {
        self.0.clear();
    }
}

struct Slot<T> {
    /// It is `Some(None)` once the sender has gone without sending.
    value: Mutex<Option<Option<T>>>,
    wake: Arc<Wake>,
}

/// Ends the wait when it sends, or when it is dropped.
pub(crate) struct Sender<T>(Weak<Slot<T>>);

/// The wait gives `None` at `until`, or if nothing is sent.
pub(crate) fn oneshot<T: Send + 'static>(
    until: Instant,
) -> Result<(Sender<T>, Pending<Option<T>>)> {
    let wake = shared("", |_| true, || Ok(Arc::new(Wake(Waker::new()?))));
    let wake = wake.map_err(|error| Error::io("wait", error))?;
    let slot = Arc::new(Slot { value: Mutex::new(None), wake: Arc::clone(&wake) });
    let (sender, filled) = (Sender(Arc::downgrade(&slot)), Arc::clone(&slot));
    let blocked = Pending::blocked(Some(wake), until, move || filled.value.lock().is_some());
    Ok((sender, blocked.map(move |()| Ok(slot.value.lock().take().flatten()))))
}

impl<T> Sender<T> {
    pub(crate) fn is_wanted(&self) -> bool {
        self.0.strong_count() > 0
    }

    /// Only the first value counts.
    pub(crate) fn send(&self, value: T) {
        self.fill(Some(value));
    }

    fn fill(&self, value: Option<T>) {
        if let Some(slot) = self.0.upgrade() {
            slot.value.lock().get_or_insert(value);
            slot.wake.0.wake();
        }
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.fill(None);
    }
}
