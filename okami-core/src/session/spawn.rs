//! Starting a job: on pipes or a terminal, and here, behind a mask or in a container.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::contained::Contained;
use super::wrapper::Wrapper;
use super::{Job, Shell};
use crate::isolation::{Container, Entrypoint, Isolation, await_start, unavailable};
use crate::os::pty::Pty;
use crate::os::tree::MARKER;
use crate::os::{self, Identity};
use crate::policy::Backend;
use crate::shell::Dialect;
use crate::{Error, Result};

/// Where a child's output is read, and its input written.
#[derive(Debug)]
pub(crate) enum Channel {
    Pipe(File),
    Terminal(Pty),
}

/// A child that has just started.
#[derive(Debug)]
pub(crate) struct Child {
    pub leader: Identity,
    pub channel: Channel,
    /// Set if it is a shell with our hooks.
    pub shell: Option<Shell>,
    pub contained: Option<Contained>,
    /// For the engine to tell of the job's end. It is made first, since a start must not fail for
    /// want of it once the job runs.
    pub(super) over: (PipeReader, PipeWriter),
}

impl Job {
    /// A terminal's job comes with its `shell`.
    pub(crate) fn spawn(&self, mut shell: Option<Shell>) -> Result<Child> {
        let container = self.container();
        let over = io::pipe().map_err(cannot_start)?;
        let takes_file = self.arguments.is_none()
            && container.is_none()
            && Path::new(&self.shell).ends_with("bash");
        let file =
            takes_file.then(os::file_in_memory).flatten().transpose().map_err(cannot_start)?;
        let command = self.command(container.as_ref(), file.as_ref())?;
        let (leader, mut channel) = self.start(command, file, shell.as_ref()).map_err(|error| {
            let failed =
                Error::io(format_args!("start {:?} in {:?}", self.shell, self.cwd), &error);
            match (error.kind(), self.backend()) {
                (io::ErrorKind::ArgumentListTooLong, _) => {
                    Error::limit("the command and its environment are larger than the kernel takes")
                }
                (_, backend) if backend.is_local() || os::is_shortage(&error) => failed,
                (kind, Backend::Masked) if kind != io::ErrorKind::Unsupported => unavailable(
                    Backend::Masked,
                    format_args!(
                        "{error}; it needs user namespaces, so see that `unshare -rm true` works"
                    ),
                ),
                (_, backend) => unavailable(backend, error),
            }
        })?;
        let contained =
            container.map(|container| self.await_container(container, &leader, &mut channel));
        shell.iter_mut().for_each(|shell| shell.started(&leader));
        Ok(Child { contained: contained.transpose()?, leader, channel, shell, over })
    }

    fn command(&self, container: Option<&Container>, file: Option<&File>) -> Result<Command> {
        let mut env = self.env.clone();
        let arguments = match (&self.arguments, file) {
            (Some(arguments), _) => arguments.clone(),
            (None, Some(file)) => {
                Wrapper::new(&self.cmd).through_file(file).map_err(cannot_start)?
            }
            (None, None) => Wrapper::new(&self.cmd).through_variables(&mut env),
        };
        let mut command = match (&self.isolation, container) {
            (Some(Isolation { masked, container: Some(options) }), Some(container)) => {
                let Job { shell, cwd, size, .. } = self;
                let entry = Entrypoint { shell, arguments, env: &env, cwd, size: *size };
                let mut client = options.command(container, masked, entry)?;
                client.env(MARKER, &self.marker);
                client
            }
            _ => {
                let mut command = Command::new(&self.shell);
                command.args(arguments).env_clear().envs(env);
                command
            }
        };
        command.current_dir(&self.cwd);
        Ok(command)
    }

    fn start(
        &self,
        mut command: Command,
        file: Option<File>,
        shell: Option<&Shell>,
    ) -> io::Result<(Identity, Channel)> {
        let (channel, output) = match self.size {
            Some((cols, rows)) => {
                let pty = Pty::open(cols, rows)?;
                let output = pty.open_slave()?;
                command.stdin(output.try_clone()?);
                (Channel::Terminal(pty), OwnedFd::from(output))
            }
            None => {
                let (reader, writer) = io::pipe()?;
                os::poll::set_nonblocking(reader.as_fd())?;
                command.stdin(Stdio::null());
                (Channel::Pipe(OwnedFd::from(reader).into()), writer.into())
            }
        };
        Ok((self.launch(command, file, output, shell)?, channel))
    }

    /// Starts a terminal's job on the `pty` that its last shell has left.
    pub(super) fn spawn_on(&self, pty: &Pty, shell: &Shell) -> Result<Identity> {
        let mut command = self.command(None, None)?;
        let started = pty.open_slave().and_then(|output| {
            command.stdin(output.try_clone()?);
            self.launch(command, None, output.into(), Some(shell))
        });
        started.map_err(|error| Error::io("start the shell again", error))
    }

    fn launch(
        &self,
        mut command: Command,
        file: Option<File>,
        output: OwnedFd,
        shell: Option<&Shell>,
    ) -> io::Result<Identity> {
        command.stdout(output.try_clone()?).stderr(output);
        os::child::isolate(&mut command, self.size.is_some());
        if let Some(Isolation { masked, container: None }) = &self.isolation {
            os::mask(&mut command, masked, &self.cwd)?;
            shell.iter().for_each(|shell| shell.lend_files(&mut command));
        }
        if let Some(file) = file {
            os::child::pass_on(&mut command, file);
        }
        let mut child = command.spawn()?;
        // It holds the child's end of the channel.
        drop(command);
        Identity::of(child.id()).inspect_err(|_| {
            let _ = child.kill().and_then(|()| child.wait());
        })
    }

    fn await_container(
        &self,
        container: Container,
        client: &Identity,
        channel: &mut Channel,
    ) -> Result<Contained> {
        let shell = await_start(channel.output(), client).inspect_err(|_| {
            os::signal::send(client, os::signal::OsSignal::SIGKILL);
            let _ = container.end(Duration::ZERO);
        })?;
        if let Channel::Terminal(pty) = channel {
            pty.relayed = true;
        }
        let mut words = self.cmd.split_whitespace();
        let runs_shell = self.arguments.is_none()
            && words.any(|word| Dialect::of(word.as_ref()).is_some())
            && words.all(|word| word != "-c");
        Ok(Contained::new(container, shell, runs_shell))
    }
}

fn cannot_start(error: io::Error) -> Error {
    Error::io("start the process", error)
}

impl Channel {
    pub(super) fn output(&self) -> &File {
        match self {
            Channel::Pipe(reader) => reader,
            Channel::Terminal(pty) => &pty.master,
        }
    }

    pub(super) fn pty(&self) -> Option<&Pty> {
        match self {
            Channel::Terminal(pty) => Some(pty),
            Channel::Pipe(_) => None,
        }
    }
}
