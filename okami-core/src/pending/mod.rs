//! Calls that wait without holding a thread.
//!
//! An operation that can wait long is written as steps, which give a [`Pending`]. Its blocking form
//! runs them on the caller's thread, and [`Calls`] runs any number of them on a few.

mod blocker;
mod calls;
mod oneshot;
mod poller;
mod steps;
mod thread;

pub(crate) use blocker::Source;
pub use calls::{CallId, Calls};
pub(crate) use oneshot::{Sender, oneshot};
pub(crate) use poller::shared;
pub use steps::Pending;
pub(crate) use thread::blocking;
