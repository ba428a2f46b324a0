//! What one agent can reach, and where it can write.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::add_terminals_to;
use crate::Result;
use crate::graph::Access;
use crate::policy::{Backend, SandboxMode, SandboxPolicy};
use crate::workspace::context::Context;
use crate::workspace::sandbox::plan_isolation;

/// What an agent can do now, from [`Workspace::permissions`](crate::Workspace::permissions).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Permissions {
    /// The names of the nodes that it reaches.
    pub nodes: Vec<String>,
    /// The terminals among those.
    pub terminals: Vec<TerminalAccess>,
    /// Which commands it may run.
    pub mode: SandboxMode,
    /// Where the jobs and terminals that it starts run.
    pub backend: Backend,
    /// The files and folders that those can write, but for devices; null for all that the user can.
    pub writable: Option<Vec<String>>,
    /// Whether they have a network.
    pub network: bool,
}

/// What an agent can do in one terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TerminalAccess {
    /// The terminal's name.
    pub name: String,
    /// A guardrail or the policy keeps it from running commands there.
    pub read_only: bool,
    /// Where its shell runs, if it is open. On `local`, a command can write all that the user can.
    pub backend: Option<Backend>,
}

pub(crate) fn permissions(context: &Context, agent: &str) -> Result<Permissions> {
    let context = &context.redacting(|| context.agent(agent))?;
    let (mut document, policy) = (context.store.graph()?, context.policy()?);
    let shells = add_terminals_to(context, &mut document)?;
    let reach = document.reach(&context.actor);
    let reached = || document.nodes.iter().filter(|node| reach.has(&node.name, node.data.owner()));
    let terminals = reached().filter_map(|node| {
        let shell = shells.get(&node.name).filter(|shell| !shell.status.state.has_ended());
        let read_only = reach.admit(&node.name, node.data.owner()?, Access::Change).is_err()
            || policy.check_may_run().is_err()
            || shell.is_some_and(|it| it.record.check_use(&policy, &context.actor).is_err());
        let backend = shell.map(|shell| shell.record.backend);
        Some(TerminalAccess { name: node.name.clone(), read_only, backend })
    });
    let backend = policy.backend_for(&context.actor);
    Ok(Permissions {
        nodes: reached().map(|node| node.name.clone()).collect(),
        terminals: terminals.collect(),
        mode: policy.mode(),
        backend,
        writable: writable(context, backend, &policy)?,
        network: backend.is_local() || policy.has_network(),
    })
}

fn writable(
    context: &Context,
    backend: Backend,
    policy: &SandboxPolicy,
) -> Result<Option<Vec<String>>> {
    Ok(match backend {
        _ if policy.mode() == SandboxMode::ReadOnly => Some(Vec::new()),
        Backend::Local => None,
        Backend::Docker => Some(vec![context.root().to_string_lossy().into_owned()]),
        // A mask adds nothing to write, and finding what it hides is slow.
        Backend::Confined | Backend::Masked => {
            let planned = plan_isolation(context, (Backend::Confined, policy), None)?;
            let paths = planned.iter().flat_map(|it| it.confinement()).flat_map(|it| &it.writable);
            Some(paths.map(|path| path.to_string_lossy().into_owned()).collect())
        }
    })
}
