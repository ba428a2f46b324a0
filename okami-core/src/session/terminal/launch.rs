//! Starting a terminal's shell with our hooks, and another when a command has ended it.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::Shell;
use crate::arbiter::ShellPhase;
use crate::model::{CommandState, Exit, random_token};
use crate::os::{self, Identity, PrivateFile, PrivatePipe};
use crate::policy::Backend;
use crate::redact::listed_in;
use crate::session::Job;
use crate::session::engine::Engine;
use crate::session::inner::Sink;
use crate::shell::{Dialect, Hooks, Startup, export_again};

const NOTICE: &[u8] = b"\x1b[0;1;36m[okami]\x1b[m the command ended the shell; this is a new one, \
                        with the same folder and exports\r\n";

/// What it takes to start the shell, and the private files that each of its shells gets.
#[derive(Debug)]
pub(super) struct Launcher {
    /// As it was ordered.
    job: Job,
    rc: bool,
    pub hooks: Hooks,
    /// Holds a script while it is on its way.
    pub script: PrivateFile,
    /// The shell lists its folder and its exported variables here before each prompt.
    pub exports: PrivateFile,
    pub answers: PrivatePipe,
    /// The folder of hooks, until the shell has read them.
    pub folder: Option<PathBuf>,
}

/// What the shell has last listed of itself.
#[derive(Debug, Default)]
pub(super) struct Listing {
    bytes: Vec<u8>,
    /// The last list from a prompt, which has none of a command's own variables.
    at_prompt: Vec<u8>,
}

/// The folder and the exports in a list.
fn split(list: &[u8]) -> (Option<&Path>, &[u8]) {
    match memchr::memchr(0, list) {
        Some(end) => (Some(Path::new(OsStr::from_bytes(&list[..end]))), &list[end + 1..]),
        None => (None, list),
    }
}

impl Listing {
    /// Takes in the list in `file`, and returns its secrets if it has changed.
    pub(super) fn read(&mut self, file: &PrivateFile, at_prompt: bool) -> Vec<String> {
        let list = file.get().ok().filter(|list| !list.is_empty() && *list != self.bytes);
        let secrets = list.map(|list| {
            self.bytes = list;
            listed_in(&String::from_utf8_lossy(split(&self.bytes).1))
        });
        if at_prompt {
            self.at_prompt.clone_from(&self.bytes);
        }
        secrets.unwrap_or_default()
    }

    fn folder(&self) -> Option<&Path> {
        split(&self.at_prompt).0
    }
}

impl Launcher {
    pub(super) fn new(job: &Job, nonce: &str, rc: bool) -> io::Result<Launcher> {
        let (script, exports) = (PrivateFile::new()?, PrivateFile::new()?);
        let answers = PrivatePipe::new()?;
        let files = match job.backend() {
            Backend::Masked => [0, 1, 2].map(PrivateFile::lent_path),
            _ => [&script, &exports, &answers.file].map(PrivateFile::path),
        };
        let hooks = Hooks { nonce: nonce.to_owned(), files };
        Ok(Launcher { job: job.clone(), rc, hooks, script, exports, answers, folder: None })
    }

    /// The dialect of the shell that it starts, if we have hooks for that.
    pub(super) fn dialect(&self) -> Option<Dialect> {
        Dialect::of(Path::new(&self.job.cmd))
    }

    /// Writes the hooks, and returns the job that starts the shell with them.
    pub(super) fn prepare(&mut self) -> io::Result<Job> {
        self.remove_folder();
        let name = format!("okami-{}", random_token().map_err(io::Error::other)?);
        let (folder, mut job) = (std::env::temp_dir().join(name), self.job.clone());
        let startup = self.dialect().map_or_else(Startup::default, |dialect| {
            Startup::new(dialect, &self.hooks, &folder, self.rc, |name| job.variable(name))
        });
        std::fs::DirBuilder::new().mode(0o700).create(&folder)?;
        let folder = self.folder.insert(folder);
        for (name, text) in &startup.files {
            std::fs::write(folder.join(name), text)?;
        }
        job.run_directly(startup.arguments, startup.variable);
        Ok(job)
    }

    pub(super) fn remove_folder(&mut self) {
        let _ = self.folder.take().map(std::fs::remove_dir_all);
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.remove_folder();
    }
}

impl Shell {
    pub(in crate::session) fn lend_files(&self, command: &mut std::process::Command) {
        let Launcher { script, exports, answers, .. } = &self.launcher;
        (0..).zip([script, exports, &answers.file]).for_each(|(at, file)| file.lend(at, command));
    }

    /// The shell's folder, by its own word if the kernel does not let us see it.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        os::working_folder(self.pid()).or_else(|| self.listing.folder().map(Path::to_owned))
    }

    /// What a shell that has just loaded the hooks is to run: the exports of one that it replaces.
    pub(super) fn take_inheritance(&mut self, dialect: Dialect) -> String {
        let inheritance = self.inheritance.take().filter(|(listed_by, _)| *listed_by == dialect);
        inheritance.map(|(_, exports)| export_again(dialect, &exports)).unwrap_or_default()
    }
}

impl<S: Sink> Engine<S> {
    /// The child has ended. If it is a shell that a command has ended, this starts another in its
    /// place and returns its pid.
    pub(in crate::session) fn replace_shell(&self, exit: &Exit) -> Option<i32> {
        let pty = self.channel.pty()?;
        // These two come from the command's own doings. Any other signal is meant to end the shell.
        exit.signal
            .as_deref()
            .is_none_or(|name| ["INT", "PIPE"].contains(&name.trim_start_matches("SIG")))
            .then_some(())?;
        let mut inner = self.drained();
        let replaced = inner.with_shell(|shell, inner| {
            if shell.grant.is_some() || inner.status.killed_by.is_some() {
                return None;
            }
            shell.running()?;
            shell.finish(inner, pty, CommandState::Finished, Some(exit.code));
            shell.repair_terminal(pty);
            let mut job = shell.launcher.prepare().ok()?;
            if let Some(folder) = shell.listing.folder().filter(|folder| folder.is_dir()) {
                job.cwd = folder.into();
            }
            let exports = String::from_utf8_lossy(split(&shell.listing.at_prompt).1).into_owned();
            shell.inheritance = shell.dialect.map(|dialect| (dialect, exports));
            let leader: Identity = job.spawn_on(pty, shell).ok()?;
            inner.show(NOTICE);
            (shell.dialect, shell.local.serial) = (shell.launcher.dialect(), 0);
            shell.started(&leader);
            inner.arbiter.moved(ShellPhase::Arriving);
            Some(leader)
        });
        let leader = replaced.flatten()?;
        let pid = leader.pid;
        inner.status.leader = leader;
        drop(inner);
        self.update(|_| {});
        Some(pid)
    }
}
