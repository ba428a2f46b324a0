//! Commands that run in a terminal at set times.

use okami_core::Timing;
use serde::Deserialize;

use crate::args::{Text, seconds};
use crate::boundary::{answer, run};
use crate::cancel::{self, Cancel};
use crate::error::Error;
use crate::result::Json;
use crate::workspace::{Workspace, opened};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct When {
    cron: Option<String>,
    tz: Option<String>,
    every: Option<f64>,
}

/// Adds a paused schedule. `timing` is a JSON object with `every`, or with `cron` and perhaps `tz`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_add(
    workspace: Option<&Workspace>,
    name: Text,
    terminal: Text,
    timing: Text,
    cmd: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let timing = match timing.parse("timing")? {
            When { cron: Some(cron), tz, every: None } => Timing::cron(&cron, tz.as_deref())?,
            When { cron: None, tz: None, every: Some(every) } => {
                Timing::every(seconds(every, "every")?)?
            }
            _ => return Err(Error::invalid("timing needs either every, or cron and perhaps tz")),
        };
        let (name, terminal) = (name.required("name")?, terminal.required("terminal")?);
        Ok(opened(workspace)?.add_schedule(name, terminal, timing, cmd.required("cmd")?)?)
    })
}

/// An array of the schedules that this actor reaches.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_list(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(opened(workspace)?.schedules()?))
}

/// Lets a schedule fall due from now on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_resume(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(opened(workspace)?.resume_schedule(name.required("name")?)?))
}

/// Pauses a schedule. A run that has started goes on.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_pause(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(opened(workspace)?.pause_schedule(name.required("name")?)?))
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
    answer(out, || {
        let (workspace, name) = (opened(workspace)?, name.required("name")?);
        cancel::under(cancel, || workspace.run_schedule(name))
    })
}

/// An array of its last 100 runs, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_history(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(opened(workspace)?.schedule_history(name.required("name")?)?))
}

/// Removes a schedule and its history.
#[unsafe(no_mangle)]
pub extern "C" fn okami_schedule_remove(
    workspace: Option<&Workspace>,
    name: Text,
) -> Option<Box<Error>> {
    run(|| Ok(opened(workspace)?.remove_schedule(name.required("name")?)?))
}
