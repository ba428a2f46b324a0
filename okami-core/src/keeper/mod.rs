//! The small process that owns one job, and the means to start it.

mod diagnostics;
mod end;
mod home;
mod insider;
mod launch;
mod listener;
mod log_feed;
mod lookout;
mod queue;
mod recorder;
mod relay;
mod run;
mod scheduler;
mod serve;
mod ticker;

use std::sync::atomic::Ordering;

use launch::HOST_CAN_KEEP;
pub(crate) use launch::{HostLease, KEEP, find_program, launch, launch_through};

/// Has this program keep the jobs that it starts, unless another is named.
pub(crate) fn use_this_program() {
    HOST_CAN_KEEP.store(true, Ordering::Relaxed);
}

/// The whole life of a keeper.
pub(crate) fn run() -> std::io::Result<()> {
    launch::detach().and_then(|()| run::keep())
}
