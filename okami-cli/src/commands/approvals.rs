//! `okami approvals`, `approve` and `deny`.

use okami_core::{Approval, Workspace};
use serde_json::json;

use crate::failure::Result;
use crate::output;

pub(super) fn list(workspace: &Workspace, json: bool) -> Result<()> {
    let all = workspace.approvals()?;
    if json {
        return output::print_json(&json!({"approvals": all}));
    }
    if all.is_empty() {
        return output::print_lines(&format!(
            "Nothing waits in {}.",
            crate::describe::place(workspace)
        ));
    }
    all.iter().try_for_each(|one| output::print_lines(&format!("{}: {one}\n", one.id)))?;
    output::print_lines("Decide with `okami approve ID` or `okami deny ID`.")
}

/// Shows what has been `done`, since nothing has asked whether that was meant.
pub(super) fn report(done: &str, approval: &Approval, json: bool) -> Result<()> {
    output::report(json, approval, &format!("{done} {}: {approval}", approval.id))
}
