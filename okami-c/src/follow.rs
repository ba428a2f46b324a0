//! A process's output as a stream.

use std::sync::{Mutex, PoisonError};

use crate::args::need;
use crate::boundary::{answer, free, give, give_optional};
use crate::cancel::{self, Cancel};
use crate::error::Error;
use crate::process::{Process, found};
use crate::result::Json;

/// A place in a process's output. Calls on it take turns.
pub struct Follow(Mutex<okami_core::Follow>);

/// Follows its output, with no cap on text, from its last `lines` lines on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_follow(
    process: Option<&Process>,
    lines: u64,
    out: Option<&mut *mut Follow>,
) -> Option<Box<Error>> {
    give(out, || Ok(Follow(Mutex::new(found(process)?.follow(lines)?))))
}

/// Waits for the next piece, or gives NULL once the process has ended. A piece has an `offset`, and
/// its `kind` is "lines" or "unfinished", with `text`, or "dropped", with `count`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_follow_next(
    follow: Option<&Follow>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let next = || {
        let mut follow = need(follow, "follow")?.0.lock().unwrap_or_else(PoisonError::into_inner);
        cancel::under(cancel, || follow.next().transpose())
    };
    match out {
        Some(_) => give_optional(out, || next()?.as_ref().map(Json::of).transpose()),
        None => answer(None, next),
    }
}

/// Stops following.
#[unsafe(no_mangle)]
pub extern "C" fn okami_follow_free(follow: Option<Box<Follow>>) {
    free(follow);
}
