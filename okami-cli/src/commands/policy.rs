//! `okami policy`.

use okami_core::{ErrorCode, Workspace};
use serde_json::{Value, json};

use super::process;
use crate::args::PolicyCommand;
use crate::failure::Result;
use crate::output;

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: Option<PolicyCommand>, json: bool) -> Result<u8> {
    super::warn_of_settings(workspace);
    let policy = workspace.policy()?;
    let (mode, backend) = (policy.mode(), policy.backend());
    let Some(PolicyCommand::Check { cmd }) = command else {
        let mut shown = json!({"mode": mode, "backend": backend});
        merge(&mut shown, json!(policy));
        shown["files"] =
            workspace.settings()?.files.iter().map(|file| file.to_string_lossy()).collect();
        return if json { output::print_json(&shown) } else { print_fields(&shown) }.map(|()| 0);
    };
    let refusal = match workspace.check(&process::command_line(&cmd)?, process::absolute(None)?) {
        Err(error) if error.code() != ErrorCode::PolicyDenied => return Err(error.into()),
        verdict => verdict.err(),
    };
    match &refusal {
        _ if json => {
            let mut verdict =
                json!({"allowed": refusal.is_none(), "mode": mode, "backend": backend});
            if let Some(error) = &refusal {
                merge(
                    &mut verdict,
                    json!({"rule": error.rule(), "path": error.path(), "error": error}),
                );
            }
            output::print_json(&verdict)
        }
        Some(error) => output::print_lines(&format!("refused in mode {mode}: {error}")),
        None => output::print_lines(&format!("allowed in mode {mode}, on the backend {backend}")),
    }?;
    Ok(refusal.is_some().into())
}

fn merge(into: &mut Value, more: Value) {
    for (name, value) in more.as_object().into_iter().flatten() {
        into[name] = value.clone();
    }
}

/// One line for each value, or each item of a list.
fn print_fields(object: &Value) -> Result<()> {
    for (name, value) in object.as_object().into_iter().flatten() {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for item in items {
            let text = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
            output::print_lines(&format!("{name:<10} {}", output::one_line(&text)))?;
        }
    }
    Ok(())
}
