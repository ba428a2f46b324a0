//! Commands that run in a terminal at set times.

use crate::args::Text;
use crate::call::call;
use crate::cancel::Cancel;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// Adds a paused schedule. `timing` is a JSON object with `every`, or with `cron` and perhaps `tz`. It
/// can have a `timeout` too.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_add(
    workspace: Option<&Workspace>,
    name: Text,
    terminal: Text,
    timing: Text,
    cmd: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let add = call(workspace, "add_schedule").object("timing", &timing).text("name", &name);
    add.text("terminal", &terminal).text("cmd", &cmd).answer(out)
}

/// Adds a paused schedule that gives `agent` this `text` as an event. `timing` has no `timeout`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_add_prompt(
    workspace: Option<&Workspace>,
    name: Text,
    agent: Text,
    timing: Text,
    text: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    let add = call(workspace, "add_prompt").object("timing", &timing).text("name", &name);
    add.text("agent", &agent).text("text", &text).answer(out)
}

/// An array of the schedules that this actor reaches.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_list(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "schedules").answer(out)
}

/// Lets a schedule fall due from now on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_resume(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "resume_schedule").text("name", &name).answer(out)
}

/// Pauses a schedule. A run that has started goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_pause(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "pause_schedule").text("name", &name).answer(out)
}

/// Fires a schedule once, and returns when its `command` has started, or after 2 s with the
/// `outcome` "pending".
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_run(
    workspace: Option<&Workspace>,
    name: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "run_schedule").text("name", &name).under(cancel).answer(out)
}

/// An array of its last 100 runs, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_history(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "schedule_history").text("name", &name).answer(out)
}

/// Removes a schedule and its history.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_remove(
    workspace: Option<&Workspace>,
    name: Text,
) -> Option<Box<Error>> {
    call(workspace, "remove_schedule").text("name", &name).run()
}
