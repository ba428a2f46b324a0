//! The files through which a terminal's shell gets our hooks and its scripts.

use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::job::Job;
use crate::model::{Actor, random_token};
use crate::os::{PrivateFile, PrivatePipe, log_failure, temporary_folder};
use crate::policy::Backend;
use crate::session::ShellSetup;
use crate::shell::{Dialect, Hooks, Startup};
use crate::{Error, Redactor, Result};

/// What it takes to start the shell, and the private files that each of its shells gets.
pub(crate) struct ShellFiles {
    /// Its command is the path of a shell.
    job: Job,
    /// The shell runs the user's own files.
    rc: bool,
    hooks: Hooks,
    container_nonce: Option<String>,
    /// Holds a script while it is on its way.
    pub(super) script: PrivateFile,
    /// The shell lists its folder and its exported variables here before a prompt.
    pub(super) exports: PrivateFile,
    pub(super) answers: PrivatePipe,
    /// The folder of hooks for the newest shell. It is removed once that has read them.
    pub(super) folder: Option<PathBuf>,
}

fn failed(error: io::Error) -> Error {
    Error::io("write the shell's hooks", error)
}

impl ShellFiles {
    pub(crate) fn new(job: &Job, rc: bool) -> Result<ShellFiles> {
        let is_contained = job.backend() == Backend::Docker;
        if is_contained && matches!(Dialect::of(Path::new(&job.cmd)), None | Some(Dialect::Fish)) {
            let message =
                format!("a container's terminal takes bash, zsh or sh, not {:?}", job.cmd);
            return Err(Error::invalid(message));
        }
        let (script, exports) =
            (PrivateFile::new().map_err(failed)?, PrivateFile::new().map_err(failed)?);
        let answers = PrivatePipe::new().map_err(failed)?;
        let files = match job.backend().confines() {
            true => [0, 1, 2].map(PrivateFile::lent_path),
            false => [&script, &exports, &answers.file].map(PrivateFile::path),
        };
        let (hooks, container_nonce) =
            (Hooks { nonce: Hooks::nonce()?, files }, is_contained.then(Hooks::nonce).transpose()?);
        Ok(ShellFiles {
            job: job.clone(),
            rc,
            hooks,
            container_nonce,
            script,
            exports,
            answers,
            folder: None,
        })
    }

    fn dialect(&self) -> Option<Dialect> {
        Dialect::of(Path::new(&self.job.cmd))
    }

    pub(super) fn all(&self) -> [&PrivateFile; 3] {
        [&self.script, &self.exports, &self.answers.file]
    }

    /// Writes the hooks, and returns the job that starts the shell with them.
    pub(super) fn prepare(&mut self) -> Result<Job> {
        let mut job = self.job.clone();
        if let Some(nonce) = &self.container_nonce {
            job.run_directly(Startup::in_container(nonce).arguments, None);
            return Ok(job);
        }
        self.remove_folder();
        let folder = temporary_folder().join(format!("okami-{}", random_token()?));
        let startup = self.dialect().map_or_else(Startup::default, |dialect| {
            Startup::new(dialect, &self.hooks, &folder, self.rc, |name| job.variable(name))
        });
        std::fs::DirBuilder::new().mode(0o700).create(&folder).map_err(|error| {
            Error::io(format_args!("make {folder:?} for the shell's hooks"), error)
        })?;
        let folder = self.folder.insert(folder);
        for (name, text) in &startup.files {
            std::fs::write(folder.join(name), text).map_err(failed)?;
        }
        job.run_directly(startup.arguments, startup.variable);
        Ok(job)
    }

    /// What a session must know of the shell that has just been prepared.
    pub(crate) fn setup(&self, owner: Actor, first_command: u64, redactor: Redactor) -> ShellSetup {
        let (hooks, hook_folder) = (self.hooks.clone(), self.folder.clone());
        let container_nonce = self.container_nonce.clone();
        ShellSetup {
            owner,
            hooks,
            dialect: self.dialect(),
            hook_folder,
            container_nonce,
            first_command,
            redactor,
        }
    }

    fn remove_folder(&mut self) {
        if let Some(folder) = self.folder.take().filter(|folder| folder.exists()) {
            log_failure("remove the shell's hooks", std::fs::remove_dir_all(folder));
        }
    }
}

impl Drop for ShellFiles {
    fn drop(&mut self) {
        self.remove_folder();
    }
}
