//! The sandbox policy, and secrets.

use crate::args::Text;
use crate::boundary::give;
use crate::bytes::Bytes;
use crate::call::call;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// A new handle with a pinned policy, which the settings cannot loosen. `policy` is a JSON object
/// with any of `mode`, `backend`, `image`, `network`, `memory_mb`, `protect`, `allow` and `writable`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_with_policy(
    workspace: Option<&Workspace>,
    policy: Text,
    out: Option<&mut *mut Workspace>,
) -> Option<Box<Error>> {
    give(out, || {
        policy.required("policy")?;
        call(workspace, "with_policy").object("policy", &policy).get()
    })
}

/// The policy that holds now, in the form that `okami_workspace_with_policy` takes.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_policy(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "policy").answer(out)
}

/// Accepts the settings as the files have them now. It gives an array of what that has loosened.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_trust_settings(
    workspace: Option<&Workspace>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "trust_settings").answer(out)
}

/// Judges a shell line as a start would, and runs nothing. `cwd` is optional.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_check(
    workspace: Option<&Workspace>,
    cmd: Text,
    cwd: Text,
) -> Option<Box<Error>> {
    call(workspace, "check").text("cmd", &cmd).optional("cwd", &cwd).run()
}

/// Hides `value` in output from now on. It is kept only in memory.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_register_secret(
    workspace: Option<&Workspace>,
    value: Text,
) -> Option<Box<Error>> {
    call(workspace, "register_secret").text("value", &value).run()
}

/// `text` with `[redacted]` in place of each of the workspace's secrets.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_redact(
    workspace: Option<&Workspace>,
    text: Text,
    out: Option<&mut *mut Bytes>,
) -> Option<Box<Error>> {
    call(workspace, "redact").text("text", &text).give(out)
}
