//! Which policy holds, and the one place where it is applied to what would start or be written.

use std::path::Path;

use super::Workspace;
use crate::isolation::{Isolation, Places};
use crate::model::Actor;
use crate::policy::{Backend, SandboxPolicy, Surroundings};
use crate::redact::is_secret_name;
use crate::session::{Job, Terms, check_command};
use crate::settings::Settings;
use crate::store::Record;
use crate::{Error, Result};

impl Workspace {
    /// Pins the policy for this handle and those made from it.
    ///
    /// Its mode and what it allows hold whatever the settings say. They can still protect more
    /// paths, or ask for a stricter backend.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a bad glob. `policy_denied` inside an agent's process, if the mode is
    /// looser than the one that holds there.
    pub fn with_policy(mut self, policy: SandboxPolicy) -> Result<Workspace> {
        policy.protection(None)?;
        if self.pins.inherited.is_some() {
            let holds = self.policy()?.mode;
            if !policy.mode.is_at_least(holds) {
                let message = format!(
                    "an agent's process cannot loosen the sandbox from {holds} to {} (rule inherited); ask the person",
                    policy.mode
                );
                return Err(Error::denied("inherited", None, message));
            }
        }
        self.pins.pinned = Some(policy);
        Ok(self)
    }

    /// The policy that holds now: that of the settings, or the pinned one. Inside an agent's
    /// process it is never looser than the one which that process started under.
    ///
    /// # Errors
    ///
    /// As [`Workspace::settings`].
    pub fn policy(&self) -> Result<SandboxPolicy> {
        Ok(self.pins.over(&self.settings()?.sandbox))
    }

    /// Judges a shell line as a start would, and runs nothing. A relative `cwd` is in the workspace.
    ///
    /// # Errors
    ///
    /// As [`SandboxPolicy::check`] and [`Workspace::settings`].
    pub fn check(&self, cmd: &str, cwd: impl AsRef<Path>) -> Result<()> {
        self.redacting(|| self.judge(&self.policy()?, cmd, &self.root.join(&cwd), &[]))
    }

    /// `env` is laid over this process's environment.
    pub(super) fn judge(
        &self,
        policy: &SandboxPolicy,
        cmd: &str,
        cwd: &Path,
        env: &[(String, String)],
    ) -> Result<()> {
        check_command(cmd)?;
        let variable = |name: &str| {
            let given =
                env.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone());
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
            &Surroundings { cwd, workspace: &self.root, is_remote: false, variable: &variable },
        )
    }

    /// The value of [`SandboxPolicy::VARIABLE`] for what this actor starts, if it is an agent.
    pub(super) fn inherited_policy(&self, policy: &SandboxPolicy) -> Option<String> {
        self.pins.inherited_policy(policy).filter(|_| self.actor != Actor::Human)
    }

    /// Has `job` run on the policy's backend. `given` are the variables that were set for it.
    pub(super) fn isolate(
        &self,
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
        let places = Places {
            workspace: &self.root,
            cwd: job.cwd.as_ref(),
            homes: &homes.into_iter().flatten().map(Into::into).collect::<Vec<_>>(),
            settings: &settings.files,
            blank: &self.store.blank().map_err(|error| self.store_error(error))?,
        };
        job.isolate(Isolation::plan(policy, &places)?, given);
        Ok(())
    }

    /// Admits a command or a write to the process of `record`. The text is still to be judged.
    pub(super) fn terms_for(&self, record: &Record) -> Result<Terms> {
        let policy = self.policy()?;
        let name = record.name.as_deref().unwrap_or(&record.id);
        policy.check_may_use(&self.actor, name, record.backend)?;
        let (inherited, secrets) = (self.inherited_policy(&policy), self.known_secrets());
        Ok(Terms { policy, workspace: self.root.clone().into(), secrets, inherited })
    }
}
