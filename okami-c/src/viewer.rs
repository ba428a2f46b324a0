//! The person's side of a terminal.

use okami_core::Attach;
use serde::Deserialize;

use crate::args::{Data, Text, cells, need, seconds};
use crate::boundary::{answer, free, give, give_optional, run};
use crate::bytes::Bytes;
use crate::cancel::{self, Cancel};
use crate::error::{Error, Fallible};
use crate::process::{self, Process};
use crate::result::Json;
use crate::session::{self, Session};
use crate::terminal::{self, Terminal};

/// The person's side of a terminal: output to draw, and a way to send their keys.
pub struct Viewer(okami_core::Viewer);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AttachOptions {
    read_only: bool,
}

fn attach(cols: u32, rows: u32, options: &Text) -> Fallible<Attach> {
    let options: AttachOptions = options.parse("options")?;
    Ok(Attach::new(cells(cols), cells(rows)).read_only(options.read_only))
}

fn attached(viewer: Option<&Viewer>) -> Fallible<&okami_core::Viewer> {
    Ok(&need(viewer, "viewer")?.0)
}

/// Attaches a viewer of this size to a terminal. Options: `read_only`, which an agent must set.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_attach(
    terminal: Option<&Terminal>,
    cols: u32,
    rows: u32,
    options: Text,
    out: Option<&mut *mut Viewer>,
) -> Option<Box<Error>> {
    give(out, || Ok(Viewer(terminal::found(terminal)?.attach(attach(cols, rows, &options)?)?)))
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
    give(out, || Ok(Viewer(process::found(process)?.attach(attach(cols, rows, &options)?)?)))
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
    give(out, || Ok(Viewer(session::spawned(session)?.attach(attach(cols, rows, &options)?)?)))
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
    give_optional(out, || {
        let viewer = attached(viewer)?;
        let read = cancel::in_slices(
            cancel,
            seconds(timeout, "timeout")?,
            |slice| Ok(viewer.read_timeout(slice)),
            |read| read.as_ref().is_none_or(|bytes| !bytes.is_empty()),
        )?;
        Ok(read.map(Bytes::new))
    })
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
    run(|| Ok(attached(viewer)?.send_keys(unsafe { data.slice(len) }?)?))
}

/// Says that the person's terminal has this size now. A repaint follows.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_resize(
    viewer: Option<&Viewer>,
    cols: u32,
    rows: u32,
) -> Option<Box<Error>> {
    run(|| Ok(attached(viewer)?.resize(cells(cols), cells(rows))?))
}

/// The modes that the output read so far has set, as in `okami_screen_info`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_modes(
    viewer: Option<&Viewer>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(attached(viewer)?.modes()))
}

/// Bytes that undo those modes in the person's terminal, and put its cursor on a fresh line.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_restore(
    viewer: Option<&Viewer>,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    give(out, || Ok(Bytes::new(attached(viewer)?.restore())))
}

/// Detaches, which ends a read under way. The process goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_detach(viewer: Option<&Viewer>) -> Option<Box<Error>> {
    run(|| attached(viewer).map(okami_core::Viewer::detach))
}

/// Detaches and frees a viewer.
#[unsafe(no_mangle)]
pub extern "C" fn okami_viewer_free(viewer: Option<Box<Viewer>>) {
    free(viewer);
}
