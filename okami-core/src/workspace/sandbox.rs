//! Which policy holds, and the one place where it is applied to what would start or be written.

use std::path::Path;

use super::context::Context;
use crate::isolation::{Isolation, JobPaths};
use crate::job::{Job, check_command};
use crate::model::Actor;
use crate::policy::PolicyContext;
use crate::policy::{Backend, CommandEnv, SandboxPolicy};
use crate::redact::is_secret_name;
use crate::settings::Settings;
use crate::store::Record;
use crate::{Error, Result};

pub(crate) fn pin(mut context: Context, policy: SandboxPolicy) -> Result<Context> {
    policy.protection(None)?;
    if context.pins.inherited.is_some() {
        let holds = context.policy()?.mode;
        if !policy.mode.is_at_least(holds) {
            let message = format!(
                "an agent's process cannot loosen the sandbox from {holds} to {} (rule inherited); ask the person",
                policy.mode
            );
            return Err(Error::denied("inherited", None, message));
        }
    }
    context.pins.pinned = Some(policy);
    Ok(context)
}

pub(crate) fn check(context: &Context, cmd: &str, cwd: impl AsRef<Path>) -> Result<()> {
    context.redacting(|| judge(context, &context.policy()?, cmd, &context.root().join(&cwd), &[]))
}

/// `env` is laid over this process's environment.
pub(super) fn judge(
    context: &Context,
    policy: &SandboxPolicy,
    cmd: &str,
    cwd: &Path,
    env: &[(String, String)],
) -> Result<()> {
    check_command(cmd)?;
    let variable = |name: &str| {
        let given = env.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone());
        // An isolated job is not given all of this process's variables.
        let is_passed_on = match policy.backend {
            Backend::Local => true,
            Backend::Masked => !is_secret_name(name),
            Backend::Docker => name == "HOME",
        };
        given.or_else(|| std::env::var(name).ok().filter(|_| is_passed_on))
    };
    policy.judge(
        cmd,
        &CommandEnv { cwd, workspace: context.root(), is_remote: false, variable: &variable },
    )
}

/// The value of [`SandboxPolicy::VARIABLE`] for what this actor starts, if it is an agent.
pub(super) fn inherited_policy(context: &Context, policy: &SandboxPolicy) -> Option<String> {
    context.pins.inherited_policy(policy).filter(|_| context.actor != Actor::Human)
}

/// Has `job` run on the policy's backend. `given` are the variables that were set for it.
pub(super) fn isolate(
    context: &Context,
    job: &mut Job,
    policy: &SandboxPolicy,
    settings: &Settings,
    given: &[(String, String)],
) -> Result<()> {
    if policy.backend.is_local() {
        return Ok(());
    }
    // A job that is given another home can still name the real one.
    let homes = [job.variable("HOME").map(Into::into), std::env::var_os("HOME")];
    let places = JobPaths {
        workspace: context.root(),
        cwd: job.cwd.as_ref(),
        homes: &homes.into_iter().flatten().map(Into::into).collect::<Vec<_>>(),
        settings: &settings.files,
        blank: &context
            .store
            .blank(policy.backend == Backend::Docker)
            .map_err(|error| context.store.error(error))?,
    };
    job.isolate(Isolation::plan(policy, &places)?, given);
    Ok(())
}

/// Admits a command or a write to the process of `record`. The text is still to be judged.
pub(super) fn policy_context(context: &Context, record: &Record) -> Result<PolicyContext> {
    let policy = context.policy()?;
    let name = record.name.as_deref().unwrap_or(&record.id);
    policy.check_may_use(&context.actor, name, record.backend)?;
    let (inherited, secrets) = (inherited_policy(context, &policy), context.secrets.values());
    Ok(PolicyContext { policy, workspace: context.root().into(), secrets, inherited })
}
