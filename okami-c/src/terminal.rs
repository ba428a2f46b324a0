//! The agent's side of a shared terminal.

use okami_core::operations::Handle;

use crate::args::Text;
use crate::boundary::free;
use crate::call::{call, object};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::result::Json;
use crate::screen::Screen;
use crate::workspace::Workspace;

/// A named, long-lived shell that a person and agents share.
pub struct Terminal(Handle);

object!(Terminal, "terminal");

/// Opens a terminal, or finds it open, and returns once its prompt is up. Options: `shell`, `rc`,
/// `cwd`, `env`, `cols`, `rows`, `ephemeral`, `unisolated`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_open(
    workspace: Option<&Workspace>,
    name: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Terminal>,
) -> Option<Box<Error>> {
    call(workspace, "open_terminal").options(&options).text("name", &name).under(cancel).give(out)
}

/// Finds a terminal, open or closed, by its name or its shell's id.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_find(
    workspace: Option<&Workspace>,
    reference: Text,
    out: Option<&mut *mut Terminal>,
) -> Option<Box<Error>> {
    call(workspace, "find_terminal").text("reference", &reference).give(out)
}

/// The terminal as it is now, with a view as `text`. Options are those of the tool `terminal_read`:
/// `view` ("screen", "tail" or "buffer"), `lines`, `offset`, `limit`, `grep`, `context`, `column`,
/// `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_read(
    terminal: Option<&Terminal>,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(terminal, "read").tool_options(&options).answer(out)
}

/// A copy of what its screen shows, in colour and with secrets hidden, and with no history, title or
/// links. `okami_screen_screenshot` draws it.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_screen(
    terminal: Option<&Terminal>,
    out: Option<&mut *mut Screen>,
) -> Option<Box<Error>> {
    call(terminal, "screen").give(out)
}

/// Runs a command, if the prompt is free, and waits for it. Past `timeout` it goes on, and the
/// result's `command` is its id. Options: `cwd`, `wait_for_prompt`, `pattern`, `quiet`,
/// `until` ("exit"), `ends_on_input`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_run(
    terminal: Option<&Terminal>,
    cmd: Text,
    timeout: f64,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let run = call(terminal, "run").options(&options).text("cmd", &cmd);
    run.seconds("timeout", timeout).under(cancel).answer(out)
}

/// Waits for a command, such as "c7", as `okami_process_wait` does for a process. NULL is
/// the one that runs, or else the last.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_wait(
    terminal: Option<&Terminal>,
    command: Text,
    timeout: f64,
    pattern: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let wait = call(terminal, "wait").options(&options).optional("command", &command);
    wait.seconds("timeout", timeout).optional("pattern", &pattern).under(cancel).answer(out)
}

/// Interrupts a command, kills it if that does not do, and returns once it has ended. NULL is the
/// one that runs.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_cancel(
    terminal: Option<&Terminal>,
    command: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(terminal, "cancel").optional("command", &command).under(cancel).answer(out)
}

/// Types the optional `text`, then Enter, at this actor's running command. Options: `submit`, `keys`,
/// and before the text `cols` with `rows`, `click` (an object with `row` and `col`) and `scroll`.
/// With `wait`, `pattern` or `quiet` it then waits, and gives what `okami_terminal_wait` does.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_write(
    terminal: Option<&Terminal>,
    text: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(terminal, "write").tool_options(&options).optional("data", &text).under(cancel).answer(out)
}

/// Lets agents run commands in a shell that the person has opened in it, such as one over ssh.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_share(
    terminal: Option<&Terminal>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(terminal, "share").under(cancel).answer(out)
}

/// Starts its shell anew. The history goes on, and viewers must attach again.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_restart(
    terminal: Option<&Terminal>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(terminal, "restart").under(cancel).answer(out)
}

/// Ends its shell and all that runs in it. Its history stays readable.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_close(
    terminal: Option<&Terminal>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(terminal, "close").under(cancel).answer(out)
}

/// Frees the handle. The terminal stays open.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_free(terminal: Option<Box<Terminal>>) {
    free(terminal);
}
