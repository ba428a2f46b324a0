//! Running a job where it cannot read protected files: behind a mask, or in a container.

mod container;
mod docker_run;
mod masked_paths;
mod tracked;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use container::Container;
pub(crate) use docker_run::{
    ContainerOptions, DEFAULT_IMAGE, Entrypoint, await_start, check_image,
};

use crate::os::MaskedPaths;
use crate::policy::{Backend, SandboxPolicy};
use crate::{Error, ErrorCode, Result};

/// How one job is to be isolated.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Isolation {
    pub masked: MaskedPaths,
    /// Without these, it runs behind a mask.
    pub container: Option<ContainerOptions>,
}

/// The places that a job is about.
pub(crate) struct Places<'a> {
    pub workspace: &'a Path,
    pub cwd: &'a Path,
    pub homes: &'a [PathBuf],
    /// The settings files, which a job must not be able to loosen.
    pub settings: &'a [PathBuf],
    /// An empty file, to show in place of a protected one.
    pub blank: &'a Path,
}

impl Isolation {
    /// For a policy whose backend is not the local one.
    pub(crate) fn plan(policy: &SandboxPolicy, places: &Places) -> Result<Isolation> {
        let in_container = policy.backend == Backend::Docker;
        let container = in_container.then(|| ContainerOptions::new(policy, places)).transpose()?;
        let protection = policy.protection(places.homes.last().and_then(|home| home.to_str()))?;
        let masked = masked_paths::find(&protection, places, in_container)
            .map_err(|cause| unavailable(policy.backend, cause))?;
        Ok(Isolation { masked, container })
    }

    pub(crate) fn backend(&self) -> Backend {
        if self.container.is_some() { Backend::Docker } else { Backend::Masked }
    }
}

pub(crate) fn unavailable(backend: Backend, cause: impl std::fmt::Display) -> Error {
    let message = format!("the backend {backend} cannot start, so nothing ran: {cause}");
    Error::new(ErrorCode::IsolationUnavailable, message)
}
