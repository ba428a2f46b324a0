//! What holds a policy in place against the settings: a host's pin, and an agent's inheritance.

use serde::{Deserialize, Serialize};

use super::SandboxPolicy;
use crate::{Error, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pins {
    pub pinned: Option<SandboxPolicy>,
    /// Set inside an agent's process.
    pub inherited: Option<Inherited>,
}

/// What an agent's process is told of the policy that it started under.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inherited {
    policy: Option<SandboxPolicy>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pinned: bool,
}

impl Inherited {
    /// For a process that is known to be an agent's.
    pub(crate) fn from_environment() -> Result<Inherited> {
        let name = SandboxPolicy::VARIABLE;
        let json = std::env::var_os(name).filter(|json| !json.is_empty());
        json.map_or(Ok(Inherited::default()), |json| {
            serde_json::from_slice(json.as_encoded_bytes())
        })
        .map_err(|error| {
            Error::invalid(format!(
                "{name} is not as Okami set it ({error}); leave that variable be"
            ))
        })
    }
}

impl Pins {
    /// The policy that holds, given that of the settings.
    pub(crate) fn over(&self, from_files: &SandboxPolicy) -> SandboxPolicy {
        let inherited = self.inherited.clone().map(|inherited| match inherited.policy {
            Some(policy) if inherited.pinned => policy.hardened_by(from_files),
            Some(policy) => policy.strictest(from_files),
            None => from_files.clone(),
        });
        match (inherited, self.pinned.clone()) {
            (Some(inherited), Some(pinned)) => inherited.strictest(&pinned),
            (Some(inherited), None) => inherited,
            (None, Some(pinned)) => pinned.hardened_by(from_files),
            (None, None) => from_files.clone(),
        }
    }

    /// Whether a host has pinned the policy, here or in a process above.
    pub(crate) fn is_pinned(&self) -> bool {
        self.pinned.is_some() || self.inherited.as_ref().is_some_and(|inherited| inherited.pinned)
    }

    /// The value of [`SandboxPolicy::VARIABLE`] for what an agent starts under `policy`.
    pub(crate) fn inherited_policy(&self, policy: &SandboxPolicy) -> Option<String> {
        serde_json::to_string(&Inherited { policy: Some(policy.clone()), pinned: self.is_pinned() })
            .ok()
    }
}
