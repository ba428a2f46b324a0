//! Where a policy runs commands.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Where a [`SandboxPolicy`](crate::SandboxPolicy) runs commands. It parses from its name in any
/// letter case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Backend {
    /// On this machine, with all that the user can do.
    #[default]
    Local,
    /// On this machine, with protected files hidden by the kernel.
    Masked,
    /// In a container that sees only the workspace, less its protected files.
    Docker,
}

impl Backend {
    /// Whether it hides all that `other` hides.
    pub(crate) fn is_at_least(self, other: Backend) -> bool {
        self as u8 >= other as u8
    }

    pub(crate) fn is_local(&self) -> bool {
        *self == Backend::Local
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(text: &str) -> Result<Backend> {
        let all = [Backend::Local, Backend::Masked, Backend::Docker];
        all.into_iter().find(|one| one.to_string().eq_ignore_ascii_case(text.trim())).ok_or_else(
            || Error::invalid(format!("there is no backend {text:?}; use local, masked or docker")),
        )
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Backend::Local => "local",
            Backend::Masked => "masked",
            Backend::Docker => "docker",
        })
    }
}
