//! The person's side of a session: their viewers, their keys and the terminal's size.

use super::caller::Caller;
use super::console::Console;
use super::output::{drain, end_frame};
use super::password;
use super::shell::Shell;
use super::viewers::{Attach, Attached, check_size};
use crate::Result;
use crate::arbiter::Method;
use crate::os::pty::Activity;

/// Adds a viewer, whose first output is a repaint.
pub(super) fn attach(
    shell: Option<&mut Shell>,
    console: &mut Console,
    caller: Caller,
    options: Attach,
) -> Result<()> {
    console.check_interactive()?;
    check_size(options.size)?;
    let (backlog, needs_bell, notice) = Default::default();
    let viewer = Attached {
        caller: caller.clone(),
        options,
        backlog,
        needs_repaint: true,
        needs_bell,
        notice,
    };
    console.display.viewers.0.push(viewer);
    fit_to(shell, console, &caller);
    Ok(())
}

pub(super) fn detach(
    shell: Option<&mut Shell>,
    console: &mut Console,
    has_left: impl Fn(&Caller) -> bool,
) {
    let viewers = &mut console.display.viewers.0;
    if viewers.extract_if(.., |viewer| has_left(&viewer.caller)).count() == 0 {
        return;
    }
    let newest = viewers.iter().rfind(|one| !one.options.read_only).map(|one| one.caller.clone());
    password::forget_dropped(console);
    if let Some(newest) = newest {
        fit_to(shell, console, &newest);
    }
}

pub(super) fn resize_viewer(
    shell: Option<&mut Shell>,
    console: &mut Console,
    caller: &Caller,
    size: (u16, u16),
) {
    let Some(viewer) = console.display.viewers.get(caller).filter(|_| check_size(size).is_ok())
    else {
        return;
    };
    viewer.needs_repaint = true;
    if std::mem::replace(&mut viewer.options.size, size) != size {
        fit_to(shell, console, caller);
    }
}

/// The terminal takes the size of whoever last attached, resized or typed.
fn fit_to(shell: Option<&mut Shell>, console: &mut Console, caller: &Caller) {
    let options = console.display.viewers.get(caller).map(|viewer| viewer.options);
    if let Some(Attach { size, read_only: false, .. }) = options
        && Some(size) != console.display.size()
        && let Err(error) = resize(shell, console, size)
    {
        log::debug!("cannot fit the terminal to a viewer: {error}");
    }
}

pub(super) fn resize(
    mut shell: Option<&mut Shell>,
    console: &mut Console,
    (cols, rows): (u16, u16),
) -> Result<()> {
    console.check_interactive()?;
    check_size((cols, rows))?;
    drain(shell.as_deref_mut(), console);
    end_frame(shell, console);
    console.display.remember_secrets();
    console.display.decoder.resize(cols, rows)?;
    console.display.viewers.repaint_all();
    console.display.version += 1;
    console.kernel.resize(cols, rows);
    Ok(())
}

/// Sends a viewer's keys, or holds them while something of ours is on its way in.
pub(super) fn press(
    mut shell: Option<&mut Shell>,
    console: &mut Console,
    caller: &Caller,
    mut bytes: &[u8],
) {
    let may_type = console.display.viewers.get(caller).is_some_and(|one| !one.options.read_only);
    if !may_type || console.status.state.has_ended() {
        return;
    }
    fit_to(shell.as_deref_mut(), console, caller);
    drain(shell.as_deref_mut(), console);
    if !console.display.modes().focus_reports {
        // Nobody asked for these, and a shell would take them for text.
        while let [0x1b, b'[', b'I' | b'O', rest @ ..] = bytes {
            bytes = rest;
        }
    }
    if let Some(held) = &mut console.keyboard.held {
        return held.extend_from_slice(bytes);
    }
    let Some(shell) = shell else {
        password::pass_keys(console, bytes, false);
        return;
    };
    let reader_waits = console.keyboard.arbiter.method() == Method::Typed
        && bytes.contains(&b'\r')
        && console.kernel.activity() == Activity::Reading;
    if reader_waits {
        drain(Some(shell), console);
    }
    shell.before_keys(console);
    if password::pass_keys(console, bytes, reader_waits) {
        shell.after_key(console.now);
    }
}
