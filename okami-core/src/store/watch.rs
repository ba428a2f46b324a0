//! Hearing that a store may have new events, with one file descriptor however many jobs it has.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use super::events::JOURNAL;
use super::files;
use super::index::RUNNING;
use super::layout::Layout;
use crate::os::lock::{self, LockMode};
use crate::os::{FileWatch, log_failure};
use crate::pending::Source;

#[derive(Debug)]
pub(crate) struct EventWatch {
    layout: Layout,
    watch: FileWatch,
    changes: AtomicU64,
    news: Mutex<News>,
}

#[derive(Debug)]
struct News {
    /// The entries whose keepers have died. `Some` at first, as any may have before the watch began.
    deaths: Option<Vec<String>>,
    is_whole: bool,
}

impl EventWatch {
    pub(super) fn new(layout: Layout) -> io::Result<EventWatch> {
        let watch = FileWatch::new(&layout.index(JOURNAL), &layout.index(RUNNING))?;
        let news = Mutex::new(News { deaths: Some(Vec::new()), is_whole: true });
        Ok(EventWatch { layout, watch, changes: AtomicU64::new(0), news })
    }

    /// Rises whenever there may be something new.
    pub(crate) fn changes(&self) -> u64 {
        self.changes.load(Ordering::SeqCst)
    }

    /// Whether it still hears of all that happens in this store.
    pub(super) fn covers(&self, layout: &Layout) -> bool {
        self.layout == *layout && self.news.lock().is_whole
    }

    /// Whether a keeper may have died since this was last asked.
    pub(crate) fn take_deaths(&self) -> bool {
        let Some(deaths) = self.news.lock().deaths.take() else { return false };
        // The kernel tells of a file's closing just before it frees the lock.
        for name in deaths {
            if let Ok(file) = files::open(&self.layout.index(RUNNING).join(name)) {
                let freed = lock::lock(&file, LockMode::Shared, Duration::from_secs(1)).map(drop);
                log_failure("wait for a keeper's lock", freed);
            }
        }
        true
    }
}

impl AsFd for EventWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.watch.as_fd()
    }
}

impl Source for EventWatch {
    fn take_in(&self) {
        let (closed, mut news) = (self.watch.take(), self.news.lock());
        match closed {
            Some(closed) if closed.is_empty() => {}
            Some(closed) => news.deaths.get_or_insert_default().extend(closed),
            None => news.is_whole = false,
        }
        self.changes.fetch_add(1, Ordering::SeqCst);
    }
}
