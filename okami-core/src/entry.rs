//! The first line of a program that Okami may start again, as a keeper or a session.

use crate::{keeper, server};

/// Lets this program serve as its own keeper, so that no `okami` binary need be installed.
///
/// Call it on the first line of `main`, before any thread starts. In an ordinary run it returns at
/// once. In a copy of the program that Okami started to keep a job, it does that and never returns.
pub fn init() {
    keeper::use_this_program();
    let outcome = match std::env::args_os().nth(1) {
        Some(first) if first == keeper::KEEP => keeper::run(),
        Some(first) if first == server::SESSION => server::run_session(),
        _ => return,
    };
    std::process::exit(i32::from(outcome.is_err()));
}
