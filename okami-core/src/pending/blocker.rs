//! What a call waits for.

use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Instant;

use crate::{Error, Result, interrupt};

/// A file descriptor that calls wait on.
pub(crate) trait Source: AsFd + Send + Sync + 'static {
    /// Consumes what has made it readable, without blocking. Only whoever polls it calls this. If
    /// it stays readable afterwards, every call that waits on it must be ready.
    fn take_in(&self);
}

pub(super) struct Blocker {
    pub source: Option<Arc<dyn Source>>,
    pub until: Instant,
    pub is_ready: Box<dyn Fn() -> bool + Send>,
}

impl Blocker {
    pub(super) fn is_due(&self, now: Instant) -> bool {
        now >= self.until || (self.is_ready)()
    }

    /// Polls its source on this thread until it is due.
    pub(super) fn block(&self) -> Result<()> {
        let fds = Vec::from_iter(self.source.iter().map(|source| source.as_fd()));
        while !(self.is_ready)() {
            let ready = interrupt::readable(&fds, Some(self.until))?;
            if ready.map_err(|error| Error::io("wait", error))?.is_none() {
                break;
            }
            self.source.iter().for_each(|source| source.take_in());
        }
        Ok(())
    }
}
