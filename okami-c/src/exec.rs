//! Exact bytes: running a command to its end or as a stream, and reading or writing a file.

use std::ffi::c_char;

use okami_core::operations::Handle;

use crate::args::{self, Data, Text};
use crate::boundary::free;
use crate::bytes::Bytes;
use crate::call::{call, object};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// The output of a command as it comes. Calls on it take turns.
pub struct Stream(Handle);

object!(Stream, "stream");

/// Runs a shell line to its end, with the `len` bytes of `input` as its stdin. The result has the
/// fields of a process, `timed_out` and `truncated`; `okami_result_bytes` gives its "/stdout" and
/// "/stderr". A timeout or a cancel kills it and all its descendants. Options: `cwd`, `env`,
/// `timeout`, `max_bytes`, `name`, `escalate`, `reason`.
///
/// # Safety
///
/// `input` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_exec(
    workspace: Option<&Workspace>,
    cmd: Text,
    input: Data,
    len: usize,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let exec = call(workspace, "exec").options(&options).text("command", &cmd);
    // SAFETY: the caller's promise.
    exec.bytes(unsafe { input.slice(len) }).under(cancel).answer(out)
}

/// The same for a program and its arguments, which no shell reads.
///
/// # Safety
///
/// `argv` ends with NULL, and `input` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_exec_args(
    workspace: Option<&Workspace>,
    argv: *const *const c_char,
    input: Data,
    len: usize,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    // SAFETY: the caller's promises.
    let (words, input) = unsafe { (args::words(argv), input.slice(len)) };
    let exec = call(workspace, "exec").options(&options).checked("command", words);
    exec.bytes(input).under(cancel).answer(out)
}

/// Runs a shell line as `okami_exec` does, and returns once it runs.
///
/// # Safety
///
/// `input` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_exec_stream(
    workspace: Option<&Workspace>,
    cmd: Text,
    input: Data,
    len: usize,
    options: Text,
    out: Option<&mut *mut Stream>,
) -> Option<Box<Error>> {
    let exec = call(workspace, "exec_stream").options(&options).text("command", &cmd);
    // SAFETY: the caller's promise.
    exec.bytes(unsafe { input.slice(len) }).give(out)
}

/// The same for a program and its arguments.
///
/// # Safety
///
/// `argv` ends with NULL, and `input` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_exec_stream_args(
    workspace: Option<&Workspace>,
    argv: *const *const c_char,
    input: Data,
    len: usize,
    options: Text,
    out: Option<&mut *mut Stream>,
) -> Option<Box<Error>> {
    // SAFETY: the caller's promises.
    let (words, input) = unsafe { (args::words(argv), input.slice(len)) };
    let exec = call(workspace, "exec_stream").options(&options).checked("command", words);
    exec.bytes(input).give(out)
}

/// Waits for the next item, or gives NULL after the last. Output has a `stream`, "stdout" or
/// "stderr", and the bytes "/data". The last item is the result of `okami_exec`, less the output.
/// A cancel ends only the wait.
#[unsafe(no_mangle)]
pub extern "C" fn okami_stream_next(
    stream: Option<&Stream>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(stream, "next").under(cancel).answer(out)
}

/// Frees a stream. Before the command's end, that kills it and all its descendants.
#[unsafe(no_mangle)]
pub extern "C" fn okami_stream_free(stream: Option<Box<Stream>>) {
    free(stream);
}

/// The bytes of a file that this actor's commands could read. A relative `path` starts at the
/// workspace. Options: `redacted`, `max_bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_read_file(
    workspace: Option<&Workspace>,
    path: Text,
    options: Text,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(workspace, "read_file").options(&options).text("path", &path).give(out)
}

/// Replaces or makes a file that this actor's commands could write. Option: `redacted`.
///
/// # Safety
///
/// `data` has `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_write_file(
    workspace: Option<&Workspace>,
    path: Text,
    data: Data,
    len: usize,
    options: Text,
) -> Option<Box<Error>> {
    let write = call(workspace, "write_file").options(&options).text("path", &path);
    // SAFETY: the caller's promise.
    write.bytes(unsafe { data.slice(len) }).run()
}
