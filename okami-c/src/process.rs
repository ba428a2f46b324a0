//! Durable processes.

use std::ffi::{CString, c_char};
use std::ptr;

use okami_core::operations::{Handle, Reply};

use crate::args::{self, Text};
use crate::boundary::{free, give};
use crate::bytes::{Bytes, c_string};
use crate::call::{Call, FromReply, Object, call};
use crate::cancel::Cancel;
use crate::error::{Error, Fallible};
use crate::result::Json;
use crate::screen::Screen;
use crate::workspace::Workspace;

/// One command that runs in the background, under a keeper of its own.
pub struct Process {
    handle: Handle,
    id: CString,
}

impl Object for Process {
    const NAME: &str = "process";

    fn handle(&self) -> &Handle {
        &self.handle
    }
}

impl FromReply for Process {
    fn from_reply(reply: Reply) -> Fallible<Process> {
        let handle = Handle::from_reply(reply)?;
        let id: String = Call::new(Ok(handle.clone()), "id").get()?;
        Ok(Process { handle, id: c_string(&id) })
    }
}

/// Joins `count` words into a shell line that splits into the same words.
///
/// # Safety
///
/// `words` has `count` strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_shell_line(
    words: *const *const c_char,
    count: usize,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || {
        // SAFETY: `Text` is a transparent string pointer, and the count is the caller's promise.
        let words: &[Text] = unsafe { args::slice(words.cast(), count, "words") }?;
        let words: Fallible<Vec<_>> = words.iter().map(|word| word.required("a word")).collect();
        Ok(Bytes::new(okami_core::shell_line(words?)?))
    })
}

/// Starts a shell line, and returns once it runs. Options are those of the tool `process_start`:
/// `name`, `cwd`, `env`, `stdin`, `interactive`, `cols`, `rows`, `notify`, `watch`, `ephemeral`,
/// `max_runtime`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_start(
    workspace: Option<&Workspace>,
    cmd: Text,
    options: Text,
    out: Option<&mut *mut Process>,
) -> Option<Box<Error>> {
    call(workspace, "start").tool_options(&options).text("cmd", &cmd).give(out)
}

/// Finds a process by its id, the start of its id, or its name.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_find(
    workspace: Option<&Workspace>,
    reference: Text,
    out: Option<&mut *mut Process>,
) -> Option<Box<Error>> {
    call(workspace, "process").text("reference", &reference).give(out)
}

/// Its id, or NULL for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_id(process: Option<&Process>) -> *const c_char {
    process.map_or(ptr::null(), |process| process.id.as_ptr())
}

/// The process as it is now, with its last 20 lines as `output`. Options: `since`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_poll(
    process: Option<&Process>,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(process, "poll").tool_options(&options).answer(out)
}

/// Waits, then polls. The result's `reason` is "exited", "matched" (a `line` matched the optional
/// regular expression `pattern`), "input", "quiet" or "timeout". Options: `since` (a line's number
/// or "now"), `quiet`, `until` ("exit"), `ends_on_input`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_wait(
    process: Option<&Process>,
    timeout: f64,
    pattern: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let wait = call(process, "wait").options(&options).seconds("timeout", timeout);
    wait.optional("pattern", &pattern).under(cancel).answer(out)
}

/// A page of its log, as `text`. Options: `offset`, `limit`, `grep`, `context`, `column`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_log(
    process: Option<&Process>,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(process, "log").tool_options(&options).answer(out)
}

/// A copy of what its screen shows, in colour and with secrets hidden, and with no history, title or
/// links. `okami_screen_screenshot` draws it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_screen(
    process: Option<&Process>,
    out: Option<&mut *mut Screen>,
) -> Option<Box<Error>> {
    call(process, "screen").give(out)
}

/// Types the optional `text`, then Enter, at an interactive process. Options: `submit`, `keys`, `eof`,
/// and before the text `cols` with `rows`, `click` (an object with `row` and `col`) and `scroll`.
/// With `wait`, `pattern` or `quiet` it then waits, and gives what `okami_process_wait` does, with
/// only the output that is new.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_write(
    process: Option<&Process>,
    text: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(process, "write").tool_options(&options).optional("data", &text).under(cancel).answer(out)
}

/// Signals its process group or, on a terminal, the foreground group. `name` is one such as "INT".
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_signal(
    process: Option<&Process>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(process, "signal").checked("signal", name.required("name")).answer(out)
}

/// Sends it and its descendants TERM, then KILL after `grace`, and returns once all have gone.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_kill(
    process: Option<&Process>,
    grace: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(process, "kill").seconds("grace", grace).under(cancel).answer(out)
}

/// Frees the handle. The process goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_free(process: Option<Box<Process>>) {
    free(process);
}
