//! Where a policy runs commands.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, os};

/// Where a [`SandboxPolicy`](crate::SandboxPolicy) runs commands. It parses from its name in any
/// letter case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Backend {
    /// On this machine, with all that the user can do.
    #[default]
    Local,
    /// On this machine, writing only to the workspace, temporary folders and package caches.
    Confined,
    /// Confined, and with protected files hidden by the kernel.
    Masked,
    /// In a container that sees only the workspace, less its protected files.
    Docker,
}

impl Backend {
    /// Whether it stops all that `other` stops.
    pub(crate) fn is_at_least(self, other: Backend) -> bool {
        self as u8 >= other as u8
    }

    /// The best for an agent's job that this kernel has.
    pub(crate) fn best() -> Backend {
        match os::has_landlock() {
            true => Backend::Confined,
            false if os::can_mask() => Backend::Masked,
            false => Backend::Local,
        }
    }

    /// Whether it runs a job on this machine, and limits what that can write.
    pub(crate) fn confines(self) -> bool {
        matches!(self, Backend::Confined | Backend::Masked)
    }

    pub(crate) fn is_local(&self) -> bool {
        *self == Backend::Local
    }
}

/// What an isolated job has been given that the settings can take away. It keeps all of that.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Grants {
    pub network: bool,
    /// From `sandbox.writable`.
    pub writable: Vec<String>,
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Backend> {
        let all = [Backend::Local, Backend::Confined, Backend::Masked, Backend::Docker];
        all.into_iter().find(|one| one.to_string().eq_ignore_ascii_case(text.trim())).ok_or_else(
            || {
                Error::invalid(format!(
                    "there is no backend {text:?}; use local, confined, masked or docker"
                ))
            },
        )
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Backend::Local => "local",
            Backend::Confined => "confined",
            Backend::Masked => "masked",
            Backend::Docker => "docker",
        })
    }
}
