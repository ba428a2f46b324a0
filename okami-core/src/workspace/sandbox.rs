//! Which policy holds, and the one place where it is applied to what would start or be written.

use std::path::Path;

use super::context::Context;
use super::gate::check_is_person;
use crate::isolation::{Isolation, JobPaths, passes_on, redirections};
use crate::job::{Job, check_command};
use crate::model::Actor;
use crate::policy::PolicyContext;
use crate::policy::{Backend, CommandEnv, SandboxPolicy};
use crate::store::Record;
use crate::{Error, Result, limits};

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

/// Accepts what the settings files say, and returns what that has loosened.
pub(crate) fn trust(context: &Context) -> Result<Vec<String>> {
    check_is_person(context, "trust the settings")?;
    context.store.trust_settings()
}

pub(crate) fn check(context: &Context, cmd: &str, cwd: impl AsRef<Path>) -> Result<()> {
    check_command(cmd)?;
    let cwd = context.root().join(&cwd);
    context.redacting(|| judge(context, &context.policy()?, (cmd, b""), &cwd, &[]))
}

/// `env` is laid over this process's environment.
pub(super) fn judge(
    context: &Context,
    policy: &SandboxPolicy,
    (cmd, stdin): (&str, &[u8]),
    cwd: &Path,
    env: &[(String, String)],
) -> Result<()> {
    // A shell or an interpreter may take it for a script.
    let stdin = stdin[..stdin.len().min(limits::INPUT_BYTES)].utf8_chunks().next();
    let stdin = stdin.map(|text| text.valid());
    let variable = |name: &str| {
        let given = env.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone());
        let is_passed_on = name == "HOME" || policy.backend.is_none_or(|it| passes_on(it, name));
        given.or_else(|| std::env::var(name).ok().filter(|_| is_passed_on))
    };
    let around =
        CommandEnv { cwd, workspace: context.root(), is_remote: false, stdin, variable: &variable };
    policy.judge(cmd, &around).map(drop)
}

/// The value of [`SandboxPolicy::VARIABLE`] for what this actor starts, if it is an agent.
pub(super) fn inherited_policy(context: &Context, policy: &SandboxPolicy) -> Option<String> {
    context.pins.inherited_policy(policy).filter(|_| context.actor != Actor::Human)
}

/// Has `job` run on `backend`. `given` are the variables that were set for it, and with `rc` a
/// shell in it reads the user's files.
pub(super) fn isolate(
    context: &Context,
    job: &mut Job,
    (backend, policy): (Backend, &SandboxPolicy),
    given: &[(String, String)],
    rc: bool,
) -> Result<()> {
    if backend.is_local() {
        return Ok(());
    }
    let own_files = context.store.isolation_files().map_err(|error| context.store.error(error))?;
    let planned = plan_isolation(context, (backend, policy), Some((job, &own_files)))?;
    let Some(isolation) = planned else { return Ok(()) };
    let cmd = Some(&*job.cmd).filter(|_| rc && job.size.is_some());
    let variables = isolation
        .confinement()
        .map(|it| redirections(it, cmd, |name| job.variable(name), &own_files));
    job.isolate(isolation, given);
    variables.into_iter().flatten().for_each(|(name, value)| job.set(name, value));
    Ok(())
}

/// How `backend` isolates a job that is shown those files, or else any job in the workspace.
pub(super) fn plan_isolation(
    context: &Context,
    (backend, policy): (Backend, &SandboxPolicy),
    job: Option<(&Job, &Path)>,
) -> Result<Option<Isolation>> {
    let (job, own_files) = job.unzip();
    // A job that is given another home can still name the real one.
    let homes = [job.and_then(|it| it.variable("HOME")).map(Into::into), std::env::var_os("HOME")];
    let paths = JobPaths {
        workspace: context.root(),
        cwd: job.map_or(context.root(), |it| it.cwd.as_ref()),
        homes: &homes.into_iter().flatten().map(Into::into).collect::<Vec<_>>(),
        states: &context.store.protected_folders(),
        own_files: own_files.unwrap_or("".as_ref()),
    };
    Isolation::plan(backend, policy, &paths)
}

/// What a command or a write to the process of `record` is to be judged by.
pub(super) fn policy_context(context: &Context, record: &Record) -> Result<PolicyContext> {
    let policy = context.policy()?;
    Ok(PolicyContext {
        workspace: context.root().into(),
        secrets: context.secrets.values(),
        inherited: inherited_policy(context, &policy),
        is_guarded: record.is_guarded(&policy, &context.actor),
        approved_in: None,
        policy,
    })
}
