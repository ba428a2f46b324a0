//! What has run, was refused or was decided.

use crate::args::Text;
use crate::call::call;
use crate::error::Error;
use crate::result::Json;
use crate::workspace::Workspace;

/// An object with the newest `entries`, oldest first, and the `before` that gets older ones.
/// Options: `since` (seconds), `owner`, `failed`, `limit`, `before`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_workspace_history(
    workspace: Option<&Workspace>,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    call(workspace, "history").options(&options).answer(out)
}
