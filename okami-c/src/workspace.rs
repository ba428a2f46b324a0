//! Opening a workspace, and what concerns all of it.

use std::path::Path;

use okami_core::{Clean, Events};
use serde::Deserialize;
use serde_json::json;

use crate::args::{Text, need, seconds, with};
use crate::boundary::{answer, free, give, run};
use crate::cancel::{self, Cancel};
use crate::error::{Error, Fallible};
use crate::keeper;
use crate::result::Json;

/// A folder whose processes are supervised, as one actor sees it.
pub struct Workspace(pub(crate) okami_core::Workspace);

impl Workspace {
    fn with_installed_keeper(opened: okami_core::Workspace) -> Workspace {
        Workspace(with(opened, keeper::installed(), okami_core::Workspace::with_keeper))
    }
}

pub(crate) fn opened(workspace: Option<&Workspace>) -> Fallible<&okami_core::Workspace> {
    Ok(&need(workspace, "workspace")?.0)
}

/// Opens the workspace in `folder`, acting as the human.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_open(
    folder: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    give(out, || {
        Ok(Workspace::with_installed_keeper(okami_core::Workspace::open(
            folder.required("folder")?,
        )?))
    })
}

/// Opens the workspace as the `okami` command does; `folder` is optional. Inside an agent's process
/// it acts as that agent, under that process's policy.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_discover(
    folder: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    give(out, || {
        let folder = folder.optional("folder")?.map(Path::new);
        Ok(Workspace::with_installed_keeper(okami_core::Workspace::discover(folder)?))
    })
}

/// A new handle on the same workspace, which acts as the agent `name`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_agent(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    give(out, || Ok(Workspace(opened(workspace)?.agent(name.required("name")?)?)))
}

/// A new handle whose jobs are kept by `program`, instead of `$OKAMI_KEEPER` or the `okami` that
/// was installed with this library.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_with_keeper(
    workspace: Option<&Workspace>,
    program: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    give(out, || {
        Ok(Workspace(opened(workspace)?.clone().with_keeper(program.required("program")?)))
    })
}

/// Its `root`, and the `actor` that this handle is.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_info(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let workspace = opened(workspace)?;
        Ok(json!({"root": workspace.root().to_string_lossy(), "actor": workspace.actor()}))
    })
}

/// The settings as the files have them now: `ttl`, `max_log_bytes`, `sandbox`, `files`, `warnings`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_settings(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || Ok(opened(workspace)?.settings()?))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EventOptions {
    limit: Option<usize>,
    max_chars: Option<usize>,
}

/// This actor's `events` after `cursor`, and the next `cursor`. It waits only if there is none.
/// `cursor` is optional: NULL is the oldest, and "now" skips the past. Options: `limit`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_events(
    workspace: Option<&Workspace>,
    cursor: Text,
    timeout: f64,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let workspace = opened(workspace)?;
        let options: EventOptions = options.parse("options")?;
        let cursor = cursor.optional("cursor")?.map(str::parse).transpose()?;
        let events =
            with(Events::new().timeout(seconds(timeout, "timeout")?), cursor, Events::cursor);
        let events = with(events, options.limit, Events::limit);
        let events = with(events, options.max_chars, Events::max_chars);
        cancel::under(cancel, || workspace.events(events))
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CleanOptions {
    ttl: Option<f64>,
    dry_run: Option<bool>,
}

/// Removes `what`: "finished" processes past their time to live, "leftovers" of crashes, or both
/// with "deep". Options: `ttl`, `dry_run`. The result has `removed` and `bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_clean(
    workspace: Option<&Workspace>,
    what: Text,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let options: CleanOptions = options.parse("options")?;
        let clean = match what.required("what")? {
            "finished" => Clean::finished(),
            "leftovers" => Clean::leftovers(),
            "deep" => Clean::deep(),
            other => {
                return Err(Error::invalid(format!(
                    "cannot clean {other:?}; use finished, leftovers or deep"
                )));
            }
        };
        let ttl = options.ttl.map(|ttl| seconds(ttl, "ttl")).transpose()?;
        let clean = with(with(clean, ttl, Clean::ttl), options.dry_run, Clean::dry_run);
        Ok(opened(workspace)?.clean(clean)?)
    })
}

/// Ends the ephemeral jobs of every handle that came from the same open, and does not wait for them.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_end_ephemeral(
    workspace: Option<&Workspace>,
) -> Option<Box<Error>> {
    run(|| opened(workspace).map(okami_core::Workspace::end_ephemeral))
}

/// Frees a handle. Jobs go on, but ephemeral ones end with the last handle that came from one open.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_free(workspace: Option<Box<Workspace>>) {
    free(workspace);
}
