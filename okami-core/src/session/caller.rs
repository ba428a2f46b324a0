//! Whom an answer is for.

use std::fmt;
use std::sync::Arc;

use super::snapshot::Snapshot;
use crate::Result;

/// Where answers go, such as a connection. Neither method may block.
pub(crate) trait Recipient: Send + Sync {
    fn reply(&self, request: u64, reply: Result<Snapshot>);

    /// Bytes for a viewer to draw.
    fn draw(&self, _request: u64, _bytes: &[u8]) {}
}

impl<F: Fn(Result<Snapshot>) + Send + Sync> Recipient for F {
    fn reply(&self, _request: u64, reply: Result<Snapshot>) {
        self(reply);
    }
}

/// One request of a [`Recipient`]. A session only compares it, and puts it in effects.
#[derive(Clone)]
pub(crate) struct Caller {
    pub recipient: Arc<dyn Recipient>,
    pub request: u64,
}

impl Caller {
    /// One whose replies go to `take`.
    pub(crate) fn new(take: impl Fn(Result<Snapshot>) + Send + Sync + 'static) -> Caller {
        Caller { recipient: Arc::new(take), request: 0 }
    }

    pub(crate) fn reply(&self, reply: Result<Snapshot>) {
        self.recipient.reply(self.request, reply);
    }

    pub(crate) fn draw(&self, bytes: &[u8]) {
        self.recipient.draw(self.request, bytes);
    }

    pub(crate) fn is_from<R: ?Sized>(&self, recipient: &Arc<R>) -> bool {
        std::ptr::addr_eq(Arc::as_ptr(&self.recipient), Arc::as_ptr(recipient))
    }
}

impl PartialEq for Caller {
    fn eq(&self, other: &Caller) -> bool {
        self.request == other.request && self.is_from(&other.recipient)
    }
}

impl fmt::Debug for Caller {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "request {}", self.request)
    }
}
