//! The policy as a value: a mode, a backend, and the paths that it treats differently.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::judge::judge;
use super::{Backend, CommandEnv, Protection, SandboxMode};
use crate::model::{Actor, from_name};
use crate::{Error, Result, limits};

/// What may run, and where.
///
/// A [`Workspace`](crate::Workspace) takes its policy from its settings, unless the host pins one.
/// A host can also judge commands that it runs by other means:
///
/// ```
/// use okami_core::{SandboxMode, SandboxPolicy};
///
/// let policy = SandboxPolicy::new(SandboxMode::Normal).protect("*.tfstate");
/// assert!(policy.check("jq .key data.json", ".").is_ok());
///
/// let refusal = policy.check("cat .e''nv", ".").unwrap_err();
/// assert_eq!(refusal.rule(), Some("env_file"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[must_use]
pub struct SandboxPolicy {
    /// Which commands it lets through.
    #[serde(deserialize_with = "from_name")]
    pub(crate) mode: SandboxMode,
    /// Where they run.
    #[serde(skip_serializing_if = "Backend::is_local")]
    #[serde(deserialize_with = "from_name")]
    pub(crate) backend: Backend,
    /// The image for `docker`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) image: Option<String>,
    /// Whether a container has a network.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) network: bool,
    /// The most memory that a container may use, in MiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory_mb: Option<u64>,
    /// Globs of more paths to protect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) protect: Vec<String>,
    /// Globs of paths to exempt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) allow: Vec<String>,
}

impl SandboxPolicy {
    /// The variable that tells `okami`, inside an agent's process, the policy that it started under.
    pub(crate) const VARIABLE: &str = "OKAMI_SANDBOX";

    /// This mode, on the local backend.
    pub fn new(mode: SandboxMode) -> SandboxPolicy {
        SandboxPolicy { mode, ..SandboxPolicy::default() }
    }

    /// Runs commands there.
    pub fn with_backend(self, backend: Backend) -> SandboxPolicy {
        SandboxPolicy { backend, ..self }
    }

    /// The image for [`Backend::Docker`], instead of `debian:stable-slim`.
    pub fn with_image(self, image: impl Into<String>) -> SandboxPolicy {
        SandboxPolicy { image: Some(image.into()), ..self }
    }

    /// Gives containers a network.
    pub fn with_network(self, network: bool) -> SandboxPolicy {
        SandboxPolicy { network, ..self }
    }

    /// The most memory that a container may use, in MiB, instead of 4,096.
    pub fn with_memory_mb(self, memory_mb: u64) -> SandboxPolicy {
        SandboxPolicy { memory_mb: Some(memory_mb), ..self }
    }

    /// Also protects the paths that match a glob, and all below them. One that begins with `/` or
    /// `~/` matches from there, and any other at any depth.
    pub fn protect(mut self, pattern: impl Into<String>) -> SandboxPolicy {
        self.protect.push(pattern.into());
        self
    }

    /// Exempts the paths that match a glob, written as for [`SandboxPolicy::protect`].
    pub fn allow(mut self, pattern: impl Into<String>) -> SandboxPolicy {
        self.allow.push(pattern.into());
        self
    }

    /// Its mode.
    pub fn mode(&self) -> SandboxMode {
        self.mode
    }

    /// Its backend.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Judges a shell line that would run in `cwd`, with this process's environment. It runs nothing.
    ///
    /// # Errors
    ///
    /// `policy_denied`, with [`Error::rule`] and [`Error::path`]; `invalid_argument` for a bad glob;
    /// and `limit_exceeded` for a command over 1 MiB.
    pub fn check(&self, cmd: &str, cwd: impl AsRef<Path>) -> Result<()> {
        limits::check("the command", cmd.len(), limits::INPUT_BYTES, "bytes")?;
        let cwd = std::path::absolute(cwd).map_err(|error| Error::io("find the folder", error))?;
        let variable = |name: &str| std::env::var(name).ok();
        self.judge(
            cmd,
            &CommandEnv { cwd: &cwd, workspace: &cwd, is_remote: false, variable: &variable },
        )
    }

    pub(crate) fn judge(&self, cmd: &str, around: &CommandEnv) -> Result<()> {
        self.check_may_run()?;
        if self.mode == SandboxMode::Yolo {
            return Ok(());
        }
        judge(cmd, around, &self.protection((around.variable)("HOME").as_deref())?)
    }

    pub(crate) fn protection(&self, home: Option<&str>) -> Result<Protection> {
        Protection::new(&self.protect, &self.allow, home.map(Path::new))
    }

    /// Refuses everything in `read-only`.
    pub(crate) fn check_may_run(&self) -> Result<()> {
        if self.mode != SandboxMode::ReadOnly {
            return Ok(());
        }
        let message = "the sandbox mode is read-only, so nothing can be started, run or written \
                       (rule read_only); read what is there, or ask the person for the mode normal";
        Err(Error::denied("read_only", None, message))
    }

    /// Refuses `actor` a command or a write to the process `name`, which runs on `backend`.
    pub(crate) fn check_may_use(&self, actor: &Actor, name: &str, backend: Backend) -> Result<()> {
        self.check_may_run()?;
        if *actor == Actor::Human { Ok(()) } else { self.check_isolates(name, backend) }
    }

    /// Refuses an agent the use of the process `name`, if that is on too weak a `backend`.
    pub(crate) fn check_isolates(&self, name: &str, backend: Backend) -> Result<()> {
        if backend.is_at_least(self.backend) {
            return Ok(());
        }
        let message = format!(
            "the sandbox's backend is {}, and {name:?} runs on {backend} (rule not_isolated); open another, or ask the person to restart it",
            self.backend
        );
        Err(Error::denied("not_isolated", None, message))
    }

    /// This policy, with whatever `other` says that is stricter, but for its mode.
    pub(crate) fn hardened_by(mut self, other: &SandboxPolicy) -> SandboxPolicy {
        if !self.backend.is_at_least(other.backend) {
            (self.backend, self.network, self.memory_mb) =
                (other.backend, other.network, other.memory_mb);
            self.image.clone_from(&other.image);
        }
        let added = other.protect.iter().filter(|one| !self.protect.contains(one));
        self.protect.extend(added.cloned().collect::<Vec<_>>());
        self
    }

    /// The stricter of the two, in every respect.
    pub(crate) fn strictest(self, other: &SandboxPolicy) -> SandboxPolicy {
        let mut both = self.hardened_by(other);
        if !both.mode.is_at_least(other.mode) {
            both.mode = other.mode;
        }
        both.network &= other.network || other.backend != Backend::Docker;
        both.allow.retain(|pattern| other.allow.contains(pattern));
        both
    }
}
