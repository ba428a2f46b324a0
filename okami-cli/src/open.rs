//! Opening the workspace that the flags name.

use std::path::Path;

use okami_core::{Actor, SandboxPolicy, Workspace};

use crate::args::Global;
use crate::failure::Result;
use crate::output;

/// For a command that ends at once, and so could keep nothing ephemeral.
pub(crate) fn briefly(global: &Global) -> Result<Workspace> {
    lasting(global).map(Workspace::without_ephemeral)
}

pub(crate) fn lasting(global: &Global) -> Result<Workspace> {
    let of_agent = global.agent_workspace.as_ref().map(|name| Path::new("agents").join(name));
    let mut workspace = Workspace::discover(global.workspace.as_deref().or(of_agent.as_deref()))?;
    if let Some(mode) = global.sandbox {
        workspace = workspace.with_policy(SandboxPolicy::new(mode))?;
    }
    if let Some(name) = &global.actor {
        workspace = workspace.agent(name)?;
    }
    Ok(workspace)
}

/// The tools are an agent's, though none was named.
pub(crate) fn as_agent(workspace: Workspace) -> Result<Workspace> {
    Ok(if *workspace.actor() == Actor::Human { workspace.agent("agent")? } else { workspace })
}

/// Shows what the settings say in vain. Bad settings are for whatever needs them to report.
pub(crate) fn warn_of_settings(workspace: &Workspace) {
    workspace.settings().iter().flat_map(|settings| &settings.warnings).for_each(output::warn);
}
