//! What differs between backends, and those that run a job on this machine.

use std::fs::File;
use std::io;
use std::process::Command;
use std::time::Duration;

use crate::isolation::{Entrypoint, unavailable};
use crate::model::{Signal, State};
use crate::os::tree::Tree;
use crate::os::{self, Confinement, Identity, MaskedPaths, PrivateFile};
use crate::policy::Backend;
use crate::{Error, Result};

/// Runs one job on a backend. Any method may block.
pub(crate) trait Runner: Send + Sync {
    /// The command whose process stands for the job.
    fn command(&self, entry: Entrypoint) -> Result<Command> {
        let mut command = Command::new(entry.shell);
        command.args(entry.arguments).env_clear().envs(entry.env.iter().cloned());
        Ok(command)
    }

    /// The last step before `command` starts. The job must still be able to open `files`.
    fn confine(&self, _command: &mut Command, _files: &[&PrivateFile]) -> io::Result<()> {
        Ok(())
    }

    /// The error for a start that has failed, if the backend is to blame.
    fn blame(&self, _error: &io::Error) -> Option<Error> {
        None
    }

    /// Returns once the job runs. If `leader` only relays to it, gives the shell that it has there.
    fn await_start(&self, _output: &File, _leader: &Identity) -> Result<Option<String>> {
        Ok(None)
    }

    /// Signals a job that its leader only relays to. The session signals any other itself.
    fn signal(&self, _signal: Signal, _paused: bool) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Kills what the shell of such a job has in the foreground.
    fn kill_foreground(&self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Asks the job to end, kills it after `grace`, and returns once all of `tree` has gone.
    fn end(&self, tree: &Tree, grace: Duration, _paused: bool) -> io::Result<()> {
        tree.end(grace)
    }

    /// How the job ended, given how its leader did.
    fn conclude(&self, leader: State) -> State {
        leader
    }
}

pub(super) struct Local;

impl Runner for Local {}

/// With paths to hide, it is masked too.
pub(super) struct Confined(pub Confinement, pub Option<MaskedPaths>);

impl Runner for Confined {
    fn confine(&self, command: &mut Command, files: &[&PrivateFile]) -> io::Result<()> {
        let Confined(confinement, masked) = self;
        let by_mounts = masked.is_some() && !os::has_landlock();
        // First, since nothing can be mounted under Landlock.
        if let Some(masked) = masked {
            os::mask(command, masked, by_mounts.then_some(confinement))?;
        }
        if !by_mounts {
            os::limit_writes(command, confinement)?;
        }
        if !confinement.network {
            os::deny_network(command)?;
        }
        os::mark(command, masked.is_some());
        (0..).zip(files).for_each(|(index, file)| file.lend(index, command));
        Ok(())
    }

    fn blame(&self, error: &io::Error) -> Option<Error> {
        let backend = if self.1.is_some() { Backend::Masked } else { Backend::Confined };
        let way_out = match (error.kind(), backend) {
            (io::ErrorKind::Unsupported, _) => "",
            (_, Backend::Masked) => {
                "; it needs user namespaces, so see that `unshare -rm true` works"
            }
            _ => return None,
        };
        Some(unavailable(backend, format_args!("{error}{way_out}")))
    }
}
