//! The policy as a value: a mode, a backend, and the paths that it treats differently.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::judge::{Damage, judge};
use super::{Backend, CommandEnv, Grants, Protection, SandboxMode};
use crate::model::{Actor, from_name, from_optional_name};
use crate::{Error, Result, limits};

pub(crate) const DEFAULT_MEMORY_MB: u64 = 4096;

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
    /// Where they run, whoever starts them. Unset, an agent's are confined and the person's are not.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "from_optional_name")]
    pub(crate) backend: Option<Backend>,
    /// The image for `docker`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) image: Option<String>,
    /// Whether a job that is not on `local` has a network. Unset, only a container has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) network: Option<bool>,
    /// The most memory that a container may use, in MiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) memory_mb: Option<u64>,
    /// Globs of more paths to protect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) protect: Vec<String>,
    /// Globs of paths to exempt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) allow: Vec<String>,
    /// More folders that a confined job may write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) writable: Vec<String>,
}

impl SandboxPolicy {
    /// The variable that tells `okami`, inside an agent's process, the policy that it started under.
    pub(crate) const VARIABLE: &str = "OKAMI_SANDBOX";

    /// This mode, with no backend named.
    pub fn new(mode: SandboxMode) -> SandboxPolicy {
        SandboxPolicy { mode, ..SandboxPolicy::default() }
    }

    /// Runs everyone's commands there.
    pub fn with_backend(self, backend: Backend) -> SandboxPolicy {
        SandboxPolicy { backend: Some(backend), ..self }
    }

    /// The image for [`Backend::Docker`], instead of `debian:stable-slim`.
    pub fn with_image(self, image: impl Into<String>) -> SandboxPolicy {
        SandboxPolicy { image: Some(image.into()), ..self }
    }

    /// Gives containers a network, or takes it from confined and masked jobs too.
    pub fn with_network(self, network: bool) -> SandboxPolicy {
        SandboxPolicy { network: Some(network), ..self }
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

    /// Lets confined jobs write in a folder. Its path begins with `/` or `~/`, or starts at the workspace.
    pub fn writable(mut self, folder: impl Into<String>) -> SandboxPolicy {
        self.writable.push(folder.into());
        self
    }

    /// Its mode.
    pub fn mode(&self) -> SandboxMode {
        self.mode
    }

    /// The backend that it names, if it names one.
    pub fn backend(&self) -> Option<Backend> {
        self.backend
    }

    /// The backend on which it runs what `actor` starts, on this machine.
    pub fn backend_for(&self, actor: &Actor) -> Backend {
        let is_free = *actor == Actor::Human || self.mode == SandboxMode::Yolo;
        self.backend.unwrap_or_else(|| if is_free { Backend::Local } else { Backend::best() })
    }

    pub(crate) fn has_network(&self) -> bool {
        self.network.unwrap_or(self.backend != Some(Backend::Docker))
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
            &CommandEnv {
                cwd: &cwd,
                workspace: &cwd,
                is_remote: false,
                stdin: None,
                variable: &variable,
            },
        )
        .map(drop)
    }

    /// Refuses `cmd`, or says what it would destroy if nothing confined it.
    pub(crate) fn judge(&self, cmd: &str, around: &CommandEnv) -> Result<Option<Damage>> {
        self.check_may_run()?;
        if self.mode == SandboxMode::Yolo {
            return Ok(None);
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

    /// Refuses an agent the use of the process `name`, if that is on too weak a `backend`, or has
    /// `grants` that a new one would not get.
    pub(crate) fn check_isolates(
        &self,
        name: &str,
        backend: Backend,
        grants: Option<&Grants>,
    ) -> Result<()> {
        let isolates = self.backend.map_or(self.mode != SandboxMode::Yolo, |it| !it.is_local());
        let grants = grants.filter(|_| isolates);
        let mut folders = grants.iter().flat_map(|it| &it.writable);
        let cause = if let Some(named) = self.backend.filter(|&it| !backend.is_at_least(it)) {
            format!("the sandbox's backend is {named}, and {name:?} runs on {backend}")
        } else if grants.is_some_and(|it| it.network) && !self.has_network() {
            format!("the sandbox has no network, and {name:?} was started with it")
        } else if let Some(folder) = folders.find(|it| !self.writable.contains(it)) {
            format!("{folder:?} is no longer writable, and {name:?} was started with it")
        } else {
            return Ok(());
        };
        let message =
            format!("{cause} (rule not_isolated); open another, or ask the person to restart it");
        Err(Error::denied("not_isolated", None, message))
    }

    /// This policy, with whatever `other` says that is stricter, but for its mode.
    pub(crate) fn hardened_by(mut self, other: &SandboxPolicy) -> SandboxPolicy {
        let own = self.backend.unwrap_or(Backend::Local);
        if other.backend.is_some_and(|named| !own.is_at_least(named)) {
            (self.backend, self.memory_mb) = (other.backend, other.memory_mb);
            self.network = self.network.filter(|&has| !has).or(other.network);
            self.image.clone_from(&other.image);
        }
        self.network = other.network.filter(|&has| !has).or(self.network);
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
        if both.has_network() && !other.has_network() {
            both.network = Some(false);
        }
        both.writable.retain(|folder| other.writable.contains(folder));
        both.allow.retain(|pattern| other.allow.contains(pattern));
        both
    }
}
