//! Opening the workspace that the flags name.

use std::path::Path;

use okami_core::{Actor, Redactor, SandboxPolicy, Workspace};

use crate::args::Global;
use crate::failure::Result;
use crate::output;

/// For a command that ends at once, and so could keep nothing ephemeral.
pub(crate) fn briefly(global: &Global) -> Result<Workspace> {
    as_named(as_host(global)?, global).map(Workspace::without_ephemeral)
}

/// As whoever runs this program, whatever `--as` says.
pub(crate) fn as_host(global: &Global) -> Result<Workspace> {
    let of_agent = global.agent_workspace.as_ref().map(|name| Path::new("agents").join(name));
    let mut workspace = Workspace::discover(global.workspace.as_deref().or(of_agent.as_deref()))?;
    if let Some(mode) = global.sandbox {
        workspace = workspace.with_policy(SandboxPolicy::new(mode))?;
    }
    Ok(workspace)
}

pub(crate) fn as_named(workspace: Workspace, global: &Global) -> Result<Workspace> {
    Ok(global.actor.iter().try_fold(workspace, |workspace, name| workspace.agent(name))?)
}

/// For an error's text. A remote workspace has redacted its own, and is not reached again.
pub(crate) fn redactor(global: &Global) -> Redactor {
    let named =
        global.workspace.clone().or_else(|| std::env::var_os("OKAMI_WORKSPACE").map(Into::into));
    let is_remote = named.is_some_and(|name| name.to_string_lossy().contains("://"));
    (!is_remote)
        .then(|| briefly(global).ok())
        .flatten()
        .map(|one| one.redactor())
        .unwrap_or_default()
}

/// The tools are an agent's, though none was named.
pub(crate) fn as_agent(workspace: Workspace) -> Result<Workspace> {
    Ok(if *workspace.actor() == Actor::Human { workspace.agent("agent")? } else { workspace })
}

/// Shows what the settings say in vain. Bad settings are for whatever needs them to report.
pub(crate) fn warn_of_settings(workspace: &Workspace) {
    let Ok(settings) = workspace.settings() else { return };
    settings.warnings.iter().for_each(output::warn);
    if !settings.untrusted.is_empty() {
        output::warn(
            "the settings are looser than those that hold; see okami policy, and then okami policy trust",
        );
    }
}
