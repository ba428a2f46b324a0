//! Running a job where it can do less: confined, behind a mask, or in a container.

mod container;
mod covers;
mod docker_run;
mod error;
mod git_folder;
mod job_paths;
mod masked_paths;
mod own_files;
mod tracked;
mod writable;

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use container::Container;
pub(crate) use covers::Covers;
pub(crate) use docker_run::{
    ContainerOptions, DEFAULT_IMAGE, Entrypoint, await_start, check_image,
};
pub(crate) use error::unavailable;
pub(crate) use job_paths::{COVER, JobPaths};
pub(crate) use own_files::{OWN_FILES, redirections};

use crate::os::{Confinement, MaskedPaths};
use crate::policy::{Backend, Grants, SandboxPolicy};
use crate::redact::is_secret_name;
use crate::{Error, Result};

/// Whether a job on `backend` gets the variable `name` from its host.
pub(crate) fn passes_on(backend: Backend, name: &str) -> bool {
    match backend {
        Backend::Local | Backend::Confined => true,
        Backend::Masked => !is_secret_name(name),
        Backend::Docker => false,
    }
}

/// How one job is to be isolated.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Isolation {
    Confined(Confinement),
    Masked(Confinement, MaskedPaths),
    Container(ContainerOptions, MaskedPaths),
}

impl Isolation {
    /// `None` for the local backend.
    pub(crate) fn plan(
        backend: Backend,
        policy: &SandboxPolicy,
        paths: &JobPaths,
    ) -> Result<Option<Isolation>> {
        let masked = |in_container| {
            let protection =
                policy.protection(paths.homes.last().and_then(|home| home.to_str()))?;
            masked_paths::find(&protection, paths, in_container)
                .map_err(|cause| unavailable(backend, cause))
        };
        let confinement = || Confinement {
            writable: writable::find(&policy.writable, paths),
            network: policy.has_network(),
            listed: policy.writable.clone(),
        };
        Ok(Some(match backend {
            Backend::Local => return Ok(None),
            Backend::Confined => Isolation::Confined(confinement()),
            Backend::Masked => Isolation::Masked(confinement(), masked(false)?),
            Backend::Docker => {
                Isolation::Container(ContainerOptions::new(policy, paths)?, masked(true)?)
            }
        }))
    }

    pub(crate) fn backend(&self) -> Backend {
        match self {
            Isolation::Confined(..) => Backend::Confined,
            Isolation::Masked(..) => Backend::Masked,
            Isolation::Container(..) => Backend::Docker,
        }
    }

    pub(crate) fn confinement(&self) -> Option<&Confinement> {
        match self {
            Isolation::Confined(it) | Isolation::Masked(it, _) => Some(it),
            Isolation::Container(..) => None,
        }
    }

    /// Why a job could not read the file at `real`, or write it. That path has no link in it.
    pub(crate) fn obstacle(&self, real: &Path, writes: bool) -> Option<&'static str> {
        let is_in = |paths: &[OsString]| paths.iter().any(|path| real.starts_with(path));
        let is_of_process = real.strip_prefix("/proc").is_ok_and(|below| {
            below.iter().next().is_some_and(|pid| pid.as_encoded_bytes()[0].is_ascii_digit())
        });
        match self {
            Isolation::Masked(_, masked) | Isolation::Container(_, masked)
                if is_in(&masked.files) || is_in(&masked.folders) =>
            {
                Some("it is hidden")
            }
            Isolation::Container(options, _) => match real.strip_prefix(&options.workspace) {
                Err(_) => Some("only the workspace is shared"),
                Ok(below) => (writes && below.starts_with(".okami"))
                    .then_some("Okami's own files are read-only"),
            },
            _ if is_of_process => Some("other processes cannot be inspected"),
            Isolation::Confined(it) | Isolation::Masked(it, _) => (writes && !is_in(&it.writable))
                .then_some("only the workspace, temporary folders and package caches are writable"),
        }
    }

    pub(crate) fn grants(&self) -> Grants {
        match self {
            Isolation::Confined(it) | Isolation::Masked(it, _) => {
                Grants { network: it.network, writable: it.listed.clone() }
            }
            Isolation::Container(it, _) => Grants { network: it.network, writable: Vec::new() },
        }
    }

    /// For a job that one with this isolation starts, and has `asked` for. It gains nothing.
    pub(crate) fn inherited(&self, asked: Option<Isolation>) -> Result<Isolation> {
        let narrowed = |own: &Confinement| Confinement {
            network: own.network
                && asked.iter().flat_map(Isolation::confinement).all(|it| it.network),
            ..own.clone()
        };
        match (self, &asked) {
            (Isolation::Container(..), _) | (_, Some(Isolation::Container(..))) => {
                Err(Error::denied(
                    "confined",
                    None,
                    "a confined job cannot start a container (rule confined); start it from outside",
                ))
            }
            (Isolation::Masked(own, masked), _)
            | (Isolation::Confined(own), Some(Isolation::Masked(_, masked))) => {
                Ok(Isolation::Masked(narrowed(own), masked.clone()))
            }
            (Isolation::Confined(own), _) => Ok(Isolation::Confined(narrowed(own))),
        }
    }
}
