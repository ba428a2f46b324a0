//! Opening a workspace, and what concerns all of it.

use okami_core::operations::Handle;
use serde_json::Value;

use crate::args::Text;
use crate::boundary::{answer, free};
use crate::call::{Call, call, fields, library, object};
use crate::cancel::Cancel;
use crate::error::Error;
use crate::keeper;
use crate::result::Json;

/// A folder whose processes are supervised, as one actor sees it.
pub struct Workspace(Handle);

object!(Workspace, "workspace");

fn with_installed_keeper(call: Call) -> Call {
    let keeper = keeper::installed().and_then(|path| path.into_os_string().into_string().ok());
    call.value("keeper", keeper)
}

/// Opens the workspace in `folder`, acting as the human.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_open(
    folder: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    with_installed_keeper(library("open").text("folder", &folder)).give(out)
}

/// Opens the workspace as the `okami` command does; `folder` is optional. Inside an agent's process
/// it acts as that agent, under that process's policy.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_discover(
    folder: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    with_installed_keeper(library("discover").optional("folder", &folder)).give(out)
}

/// Opens a workspace on another machine, acting as the human. `address` is `ssh://HOST/PATH`,
/// `docker://CONTAINER/PATH` or `kubernetes://NAMESPACE/POD/PATH`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_remote(
    address: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    library("remote").text("address", &address).under(cancel).give(out)
}

/// Copies the `okami` program to the machine or container at `address`. `program` is optional: NULL
/// is the one that was installed with this library.
#[unsafe(no_mangle)]
pub extern "C" fn okami_install(
    address: Text,
    program: Text,
    cancel: Option<&Cancel>,
) -> Option<Box<Error>> {
    let install = library("install").text("address", &address).under(cancel);
    match program.optional("program") {
        Ok(None) => with_installed_keeper(install).run(),
        named => install.checked("keeper", named).run(),
    }
}

/// A new handle on the same workspace, which acts as the agent `name`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_agent(
    workspace: Option<&Workspace>,
    name: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    call(workspace, "agent").text("name", &name).give(out)
}

/// A new handle whose jobs are kept by `program`, instead of `$OKAMI_KEEPER` or the `okami` that
/// was installed with this library.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_with_keeper(
    workspace: Option<&Workspace>,
    program: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    call(workspace, "with_keeper").checked("keeper", program.required("program")).give(out)
}

/// Its `root`, its `address` if it is remote, and the `actor` that this handle is.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_info(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || fields(workspace, Value::Null, &["root", "address", "actor"]))
}

/// The settings as the files have them now: `ttl`, `max_log_bytes`, `sandbox`, `files`, `warnings`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_settings(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "settings").answer(out)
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
    let wait = call(workspace, "wait_events").options(&options).optional("cursor", &cursor);
    wait.seconds("timeout", timeout).under(cancel).answer(out)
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
        let (finished, leftovers) = match what.required("what")? {
            "finished" => (true, false),
            "leftovers" => (false, true),
            "deep" => (true, true),
            other => {
                return Err(Error::invalid(format!(
                    "cannot clean {other:?}; use finished, leftovers or deep"
                )));
            }
        };
        let clean = call(workspace, "clean").options(&options);
        clean.value("finished", finished).value("leftovers", leftovers).get_optional()
    })
}

/// Ends the ephemeral jobs of every handle that came from the same open, and does not wait for them.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_end_ephemeral(
    workspace: Option<&Workspace>,
) -> Option<Box<Error>> {
    call(workspace, "end_ephemeral").run()
}

/// Frees a handle. Jobs go on, but ephemeral ones end with the last handle that came from one open.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_free(workspace: Option<Box<Workspace>>) {
    free(workspace);
}
