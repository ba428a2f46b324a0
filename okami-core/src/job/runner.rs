//! What differs between backends, and the two that run a job on this machine.

use std::fs::File;
use std::io;
use std::process::Command;
use std::time::Duration;

use crate::isolation::{Entrypoint, unavailable};
use crate::model::{Signal, State};
use crate::os::tree::Tree;
use crate::os::{self, Identity, MaskedPaths, PrivateFile};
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

pub(super) struct Masked(pub MaskedPaths);

impl Runner for Masked {
    fn confine(&self, command: &mut Command, files: &[&PrivateFile]) -> io::Result<()> {
        let cwd = command.get_current_dir().unwrap_or("/".as_ref()).as_os_str().to_owned();
        os::mask(command, &self.0, &cwd)?;
        (0..).zip(files).for_each(|(index, file)| file.lend(index, command));
        Ok(())
    }

    fn blame(&self, error: &io::Error) -> Option<Error> {
        let way_out = match error.kind() {
            io::ErrorKind::Unsupported => "",
            _ => "; it needs user namespaces, so see that `unshare -rm true` works",
        };
        Some(unavailable(Backend::Masked, format_args!("{error}{way_out}")))
    }
}
