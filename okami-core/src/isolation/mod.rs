//! Running a job where it cannot read protected files: behind a mask, or in a container.

mod container;
mod docker_run;
mod error;
mod masked_paths;
mod tracked;

use serde::{Deserialize, Serialize};

pub(crate) use container::Container;
pub(crate) use docker_run::{
    ContainerOptions, DEFAULT_IMAGE, Entrypoint, await_start, check_image,
};
pub(crate) use error::unavailable;
pub(crate) use masked_paths::JobPaths;

use crate::Result;
use crate::os::MaskedPaths;
use crate::policy::{Backend, SandboxPolicy};

/// How one job is to be isolated.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Isolation {
    pub masked: MaskedPaths,
    /// Without these, it runs behind a mask.
    pub container: Option<ContainerOptions>,
}

impl Isolation {
    /// For a policy whose backend is not the local one.
    pub(crate) fn plan(policy: &SandboxPolicy, paths: &JobPaths) -> Result<Isolation> {
        let in_container = policy.backend == Backend::Docker;
        let container = in_container.then(|| ContainerOptions::new(policy, paths)).transpose()?;
        let protection = policy.protection(paths.homes.last().and_then(|home| home.to_str()))?;
        let masked = masked_paths::find(&protection, paths, in_container)
            .map_err(|cause| unavailable(policy.backend, cause))?;
        Ok(Isolation { masked, container })
    }

    pub(crate) fn backend(&self) -> Backend {
        if self.container.is_some() { Backend::Docker } else { Backend::Masked }
    }
}
