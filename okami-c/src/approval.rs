//! Calls that wait for the person.

use crate::args::Text;
use crate::call::call;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// An array of the calls that wait for the person, oldest first. An agent sees its own.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_approvals(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "approvals").answer(out)
}

/// Lets an agent repeat the call that gave this id, once and within ten minutes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_approve(
    workspace: Option<&Workspace>,
    id: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "approve").text("id", &id).answer(out)
}

/// Refuses the call that gave this id.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_deny(
    workspace: Option<&Workspace>,
    id: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "deny").text("id", &id).answer(out)
}
