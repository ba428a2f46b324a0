//! Durable processes.

use std::ffi::{CString, c_char};
use std::ptr;

use serde_json::Value;

use crate::args::{self, Text, need, seconds};
use crate::boundary::{answer, free, give};
use crate::bytes::{Bytes, c_string};
use crate::cancel::{self, Cancel};
use crate::error::{Error, Fallible};
use crate::result::Json;
use crate::workspace::{Workspace, opened};

/// One command that runs in the background, under a keeper of its own.
pub struct Process {
    workspace: okami_core::Workspace,
    inner: okami_core::Process,
    id: CString,
}

impl Process {
    fn find(workspace: &okami_core::Workspace, reference: &str) -> Fallible<Process> {
        let inner = workspace.process(reference)?;
        Ok(Process { workspace: workspace.clone(), id: c_string(inner.id()), inner })
    }

    fn id(&self) -> (&'static str, Value) {
        ("id", self.inner.id().to_string().into())
    }
}

pub(crate) fn found(process: Option<&Process>) -> Fallible<&okami_core::Process> {
    Ok(&need(process, "process")?.inner)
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
/// `name`, `cwd`, `env`, `interactive`, `cols`, `rows`, `notify`, `watch`, `ephemeral`, `max_runtime`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_start(
    workspace: Option<&Workspace>,
    cmd: Text,
    options: Text,
    out: Option<&mut *mut Process>,
) -> Option<Box<Error>> {
    give(out, || {
        let workspace = opened(workspace)?;
        let arguments = options.arguments(&[("cmd", cmd.required("cmd")?.into())])?;
        let started = workspace.call("process_start", arguments)?;
        Process::find(workspace, started["id"].as_str().unwrap_or_default())
    })
}

/// Finds a process by its id, the start of its id, or its name.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_find(
    workspace: Option<&Workspace>,
    reference: Text,
    out: Option<&mut *mut Process>,
) -> Option<Box<Error>> {
    give(out, || Process::find(opened(workspace)?, reference.required("reference")?))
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
    answer(out, || {
        let process = need(process, "process")?;
        Ok(process.workspace.call("process_poll", options.arguments(&[process.id()])?)?)
    })
}

/// Waits, then polls. The result's `reason` is "exited", "matched" (a `line` matched the optional
/// regular expression `pattern`), "input" or "timeout". Options: `since`, `ends_on_input`,
/// `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_wait(
    process: Option<&Process>,
    timeout: f64,
    pattern: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (process, wait) = (found(process)?, args::wait(timeout, &pattern, &options)?);
        cancel::under(cancel, || process.wait(wait))
    })
}

/// A page of its log, as `text`. Options: `offset`, `limit`, `grep`, `column`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_log(
    process: Option<&Process>,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let process = need(process, "process")?;
        Ok(process.workspace.call("process_log", options.arguments(&[process.id()])?)?)
    })
}

/// Types the optional `text`, then Enter, at an interactive process. Options: `submit`, `keys`, `eof`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_write(
    process: Option<&Process>,
    text: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let process = need(process, "process")?;
        let arguments =
            options.arguments(&[process.id(), ("data", text.optional("text")?.into())])?;
        cancel::under(cancel, || process.workspace.call("process_write", arguments))
    })
}

/// Signals its process group or, on a terminal, the foreground group. `name` is one such as "INT".
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_signal(
    process: Option<&Process>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(found(process)?.signal(name.required("name")?.parse()?)?))
}

/// Sends it and its descendants TERM, then KILL after `grace`, and returns once all have gone.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_kill(
    process: Option<&Process>,
    grace: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (process, grace) = (found(process)?, seconds(grace, "grace")?);
        cancel::under(cancel, || process.kill(grace))
    })
}

/// Frees the handle. The process goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_free(process: Option<Box<Process>>) {
    free(process);
}
