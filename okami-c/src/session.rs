//! One child inside the host, with no files and no keeper.

use std::ffi::c_char;

use okami_core::operations::Handle;

use crate::args::{self, Text};
use crate::boundary::{answer, free};
use crate::bytes::Bytes;
use crate::call::{call, fields, library, object};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::result::Json;
use crate::screen::Screen;

/// One child of the host itself, with no files, no keeper, no policy and no redaction.
pub struct Session(Handle);

object!(Session, "session");

/// What goes with its state in a result.
const WITH_STATE: &[&str] = &["pid", "waiting_for_input"];

/// Runs a shell line on a terminal. Options: `cwd`, `env`, `cols`, `rows`, and `pipes` for none.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_spawn(
    cmd: Text,
    options: Text,
    out: Option<&mut *mut Session>,
) -> Option<Box<Error>> {
    library("session").options(&options).text("cmd", &cmd).give(out)
}

/// The same for a program and its arguments, which no shell reads.
///
/// # Safety
///
/// `argv` ends with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_session_spawn_args(
    argv: *const *const c_char,
    options: Text,
    out: Option<&mut *mut Session>,
) -> Option<Box<Error>> {
    // SAFETY: the caller's promise.
    library("session").options(&options).checked("cmd", unsafe { args::words(argv) }).give(out)
}

/// Waits for its end, and gives its `state`, `exit_code`, `signal`, `pid` and `waiting_for_input`
/// then or at the timeout. A timeout of 0 only asks.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_wait(
    session: Option<&Session>,
    timeout: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let wait = call(session, "wait").seconds("timeout", timeout).under(cancel);
    answer(out, || fields(session, wait.get()?, WITH_STATE))
}

/// Waits for a line that matches `pattern`, after the last write. It gives NULL if the child ends
/// or the time runs out first.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_wait_for(
    session: Option<&Session>,
    timeout: f64,
    pattern: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    let wait = call(session, "wait_for").seconds("timeout", timeout).text("pattern", &pattern);
    wait.under(cancel).give(out)
}

/// Types the optional `text`, then Enter. Options: `submit`, `keys`, `eof`, `cols` with `rows`,
/// `click`, `scroll`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_write(
    session: Option<&Session>,
    text: Text,
    options: Text,
) -> Option<Box<Error>> {
    call(session, "write").options(&options).optional("data", &text).run()
}

/// Its last `lines` lines of output, as plain text.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_tail(
    session: Option<&Session>,
    lines: usize,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(session, "tail").value("lines", lines).give(out)
}

/// A copy of its screen as it is now, less the history. NULL on pipes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_screen(
    session: Option<&Session>,
    out: Option<&mut *mut Screen>,
) -> Option<Box<Error>> {
    call(session, "screen").give(out)
}

/// As `okami_screen_take_changed_rows`, for its screen.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_take_changed_rows(
    session: Option<&Session>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(session, "take_changed_rows").answer(out)
}

/// Changes the size of its terminal.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_resize(
    session: Option<&Session>,
    cols: u32,
    rows: u32,
) -> Option<Box<Error>> {
    call(session, "resize").size(cols, rows).run()
}

/// As `okami_process_signal`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_signal(
    session: Option<&Session>,
    name: Text,
) -> Option<Box<Error>> {
    call(session, "signal").checked("signal", name.required("name")).run()
}

/// As `okami_process_kill`, with the result of `okami_session_wait`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_kill(
    session: Option<&Session>,
    grace: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let kill = call(session, "kill").seconds("grace", grace).under(cancel);
    answer(out, || fields(session, kill.get()?, WITH_STATE))
}

/// Kills the child and its descendants, and frees the session.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_free(session: Option<Box<Session>>) {
    free(session);
}
