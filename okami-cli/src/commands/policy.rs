//! `okami policy`.

use okami_core::{Actor, ErrorCode, Workspace};
use serde_json::{Value, json};

use crate::args::{PolicyCommand, absolute, command_line};
use crate::failure::Result;
use crate::output;

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, command: Option<PolicyCommand>, json: bool) -> Result<u8> {
    if !matches!(command, Some(PolicyCommand::Trust)) {
        crate::open::warn_of_settings(workspace);
    }
    match command {
        Some(PolicyCommand::Check { cmd }) => check(workspace, &command_line(&cmd)?, json),
        Some(PolicyCommand::Trust) => trust(workspace, json).map(|()| 0),
        None => show(workspace, json).map(|()| 0),
    }
}

fn show(workspace: &Workspace, json: bool) -> Result<()> {
    let (policy, settings) = (workspace.policy()?, workspace.settings()?);
    let mut shown = json!({"mode": policy.mode(), "backend": policy.backend()});
    merge(&mut shown, json!(policy));
    shown["files"] = settings.files.iter().map(|file| file.to_string_lossy()).collect();
    shown["untrusted"] = settings.untrusted.into();
    let for_agents = policy.backend_for(&Actor::Agent(String::new()));
    if json {
        shown["agent_backend"] = json!(for_agents);
        return output::print_json(&shown);
    }
    if policy.backend().is_none() {
        shown["backend"] = format!("unset: {for_agents} for agents, and local for you").into();
    }
    print_fields(&shown)
}

fn trust(workspace: &Workspace, json: bool) -> Result<()> {
    let changes = workspace.trust_settings()?;
    crate::open::warn_of_settings(workspace);
    match json {
        true => output::print_json(&json!({"trusted": changes})),
        false if changes.is_empty() => output::print_lines("The settings hold already."),
        false => print_fields(&json!({"trusted": changes})),
    }
}

fn check(workspace: &Workspace, cmd: &str, json: bool) -> Result<u8> {
    let policy = workspace.policy()?;
    let (mode, backend) = (policy.mode(), policy.backend_for(workspace.actor()));
    let refusal = match workspace.check(cmd, absolute(workspace, ".")?) {
        Err(error) if error.code() != ErrorCode::PolicyDenied => return Err(error.into()),
        verdict => verdict.err(),
    };
    let mut verdict = json!({"allowed": refusal.is_none(), "mode": mode, "backend": backend});
    let summary = match &refusal {
        Some(error) => {
            merge(
                &mut verdict,
                json!({"rule": error.rule(), "path": error.path(), "error": error}),
            );
            format!("refused in mode {mode}: {error}")
        }
        None => format!("allowed in mode {mode}, on the backend {backend}"),
    };
    output::unless_closed(output::report(json, &verdict, &summary))?;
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
