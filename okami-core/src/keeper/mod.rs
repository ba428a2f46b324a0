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

use launch::{HOST_CAN_KEEP, KEEP};
pub(crate) use launch::{HostLease, find_program, launch, launch_through};

/// Lets this program serve as its own keeper, so that no `okami` binary need be installed.
///
/// Call it on the first line of `main`, before any thread starts. In an ordinary run it returns at
/// once. In a copy of the program that Okami started to keep a job, it does that and never returns.
pub fn init() {
    let outcome = match std::env::args_os().nth(1) {
        Some(first) if first == KEEP => launch::detach().and_then(|()| run::keep()),
        _ => return HOST_CAN_KEEP.store(true, Ordering::Relaxed),
    };
    std::process::exit(i32::from(outcome.is_err()));
}
