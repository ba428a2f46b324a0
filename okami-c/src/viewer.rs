//! The person's side of a terminal.

use okami_core::operations::Handle;

use crate::args::{Data, Text};
use crate::boundary::free;
use crate::bytes::Bytes;
use crate::call::{call, object};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::process::Process;
use crate::result::Json;
use crate::session::Session;
use crate::terminal::Terminal;

/// The person's side of a terminal: output to draw, and a way to send their keys.
pub struct Viewer(Handle);

object!(Viewer, "viewer");

/// Attaches a viewer of this size to a terminal. Options: `read_only`, which an agent must set.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_attach(
    terminal: Option<&Terminal>,
    cols: u32,
    rows: u32,
    options: Text,
    out: Option<&mut *mut Viewer>,
) -> Option<Box<Error>> {
    call(terminal, "attach").options(&options).size(cols, rows).give(out)
}

/// As `okami_terminal_attach`, for an interactive process.
#[unsafe(no_mangle)]
pub extern "C" fn okami_process_attach(
    process: Option<&Process>,
    cols: u32,
    rows: u32,
    options: Text,
    out: Option<&mut *mut Viewer>,
) -> Option<Box<Error>> {
    call(process, "attach").options(&options).size(cols, rows).give(out)
}

/// As `okami_terminal_attach`, for a session.
#[unsafe(no_mangle)]
pub extern "C" fn okami_session_attach(
    session: Option<&Session>,
    cols: u32,
    rows: u32,
    options: Text,
    out: Option<&mut *mut Viewer>,
) -> Option<Box<Error>> {
    call(session, "attach").options(&options).size(cols, rows).give(out)
}

/// Waits for bytes to draw; the first repaint the whole screen. They are empty at the timeout, and
/// NULL once the process has ended or the viewer has detached.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_read(
    viewer: Option<&Viewer>,
    timeout: f64,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(viewer, "read").seconds("timeout", timeout).under(cancel).give(out)
}

/// Sends what the person's terminal sent: keys, mouse and paste.
///
/// # Safety
///
/// `data` has `len` bytes, which need not be UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn okami_viewer_send_keys(
    viewer: Option<&Viewer>,
    data: Data,
    len: usize,
) -> Option<Box<Error>> {
    // SAFETY: the caller's promise.
    call(viewer, "send_keys").bytes(unsafe { data.slice(len) }).run()
}

/// Says that the person's terminal has this size now. A repaint follows.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_resize(
    viewer: Option<&Viewer>,
    cols: u32,
    rows: u32,
) -> Option<Box<Error>> {
    call(viewer, "resize").size(cols, rows).run()
}

/// The modes that the output read so far has set, as in `okami_screen_info`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_modes(
    viewer: Option<&Viewer>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(viewer, "modes").answer(out)
}

/// Bytes that undo those modes in the person's terminal, and put its cursor on a fresh line.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_restore(
    viewer: Option<&Viewer>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(viewer, "restore").give(out)
}

/// Detaches, which ends a read under way. The process goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_detach(viewer: Option<&Viewer>) -> Option<Box<Error>> {
    call(viewer, "detach").run()
}

/// Detaches and frees a viewer.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_free(viewer: Option<Box<Viewer>>) {
    free(viewer);
}
