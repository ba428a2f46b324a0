//! A process's output as a stream.

use okami_core::operations::Handle;

use crate::boundary::free;
use crate::call::{call, object};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::process::Process;
use crate::result::Json;

/// A place in a process's output. Calls on it take turns.
pub struct Follow(Handle);

object!(Follow, "follow");

/// Follows its output, with no cap on text, from its last `lines` lines on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_follow(
    process: Option<&Process>,
    lines: u64,
    out: Option<&mut *mut Follow>,
) -> Option<Box<Error>> {
    call(process, "follow").value("lines", lines).give(out)
}

/// Waits for the next piece, or gives NULL once the process has ended. A piece has an `offset`, and
/// its `kind` is "lines" or "unfinished", with `text`, or "dropped", with `count`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_follow_next(
    follow: Option<&Follow>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(follow, "next").under(cancel).answer(out)
}

/// Stops following.
#[unsafe(no_mangle)]
pub extern "C" fn okami_follow_free(follow: Option<Box<Follow>>) {
    free(follow);
}
