//! Starting a job, on pipes or a terminal.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use super::description::Job;
use super::docker::Docker;
use super::runner::{Confined, Local, Runner};
use super::wrapper::Wrapper;
use crate::isolation::{Container, Entrypoint, Isolation};
use crate::model::Signal;
use crate::os::pty::Pty;
use crate::os::{self, Identity, PrivateFile, log_failure};
use crate::{Error, Result};

/// Where a child's output is read, and its input written.
pub(crate) enum Channel {
    Pipe(File),
    Terminal(Pty),
}

impl Channel {
    pub(crate) fn file(&self) -> &File {
        match self {
            Channel::Pipe(reader) => reader,
            Channel::Terminal(pty) => &pty.master,
        }
    }

    pub(crate) fn pty(&self) -> Option<&Pty> {
        match self {
            Channel::Terminal(pty) => Some(pty),
            Channel::Pipe(_) => None,
        }
    }

    /// With the child's end.
    fn open(size: Option<(u16, u16)>) -> io::Result<(Channel, OwnedFd)> {
        if let Some((cols, rows)) = size {
            let pty = Pty::open(cols, rows)?;
            return pty.open_slave().map(|slave| (Channel::Terminal(pty), slave.into()));
        }
        let (reader, writer) = io::pipe()?;
        os::poll::set_nonblocking(reader.as_fd())?;
        Ok((Channel::Pipe(OwnedFd::from(reader).into()), writer.into()))
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file().as_fd()
    }
}

/// A job that has just started.
pub(crate) struct Started {
    pub leader: Identity,
    pub channel: Channel,
    pub runner: Arc<dyn Runner>,
    /// If it is in a container, the shell that the image has, by its path there.
    pub container_shell: Option<String>,
}

fn runner(job: &Job) -> Arc<dyn Runner> {
    match job.isolation.clone() {
        None => Arc::new(Local),
        Some(Isolation::Confined(confinement)) => Arc::new(Confined(confinement, None)),
        Some(Isolation::Masked(confinement, masked)) => {
            Arc::new(Confined(confinement, Some(masked)))
        }
        Some(Isolation::Container(options, masked)) => Arc::new(Docker {
            container: Container::of(&job.marker),
            options,
            masked,
            covers: Default::default(),
            marker: job.marker.clone(),
            on_pipes: job.size.is_none(),
            request_to_end: if job.arguments.is_some() { Signal::Hup } else { Signal::Term },
            sent: Default::default(),
        }),
    }
}

/// Starts `job`, which must be able to open `files`.
pub(crate) fn spawn(job: &Job, files: &[&PrivateFile]) -> Result<Started> {
    let (mut channel, output) =
        Channel::open(job.size).map_err(|error| cannot_start(job, error))?;
    let runner = runner(job);
    let leader = launch(job, &*runner, output, files)?;
    let container_shell = runner.await_start(channel.file(), &leader)?;
    if let Channel::Terminal(pty) = &mut channel {
        pty.relayed = container_shell.is_some();
    }
    Ok(Started { leader, channel, runner, container_shell })
}

/// Starts a terminal's job on the `pty` that its last shell has left.
pub(crate) fn spawn_on(job: &Job, files: &[&PrivateFile], pty: &Pty) -> Result<Identity> {
    let output = pty.open_slave().map_err(|error| cannot_start(job, error))?;
    launch(job, &*runner(job), output.into(), files)
}

fn cannot_start(job: &Job, error: io::Error) -> Error {
    Error::io(format_args!("start {:?} in {:?}", job.shell, job.cwd), error)
}

fn launch(
    job: &Job,
    runner: &dyn Runner,
    output: OwnedFd,
    files: &[&PrivateFile],
) -> Result<Identity> {
    let failed = |error| cannot_start(job, error);
    let takes_file = job.arguments.is_none()
        && job.container().is_none()
        && Path::new(&job.shell).ends_with("bash");
    let file = takes_file.then(os::file_in_memory).flatten().transpose().map_err(failed)?;
    let mut env = job.env.clone();
    let arguments = match (&job.arguments, &file) {
        (Some(arguments), _) => arguments.clone(),
        (None, Some(file)) => Wrapper::new(&job.cmd).through_file(file).map_err(failed)?,
        (None, None) => Wrapper::new(&job.cmd).through_variables(&mut env),
    };
    let Job { shell, cwd, size, .. } = job;
    let mut command =
        runner.command(Entrypoint { shell, arguments, env: &env, cwd, size: *size })?;
    // Dropping the command closes our copies of the child's end of the channel.
    let start = move || {
        let input = if size.is_some() { output.try_clone()?.into() } else { Stdio::null() };
        command.current_dir(cwd).stdin(input).stdout(output.try_clone()?).stderr(output);
        os::child::isolate(&mut command, size.is_some());
        runner.confine(&mut command, files)?;
        file.into_iter().for_each(|file| os::child::pass_on(&mut command, file));
        let mut child = command.spawn()?;
        Identity::of(child.id()).inspect_err(|_| {
            log_failure("end a child", child.kill().and_then(|()| child.wait()));
        })
    };
    start().map_err(|error| match error.kind() {
        io::ErrorKind::ArgumentListTooLong => {
            Error::limit("the command and its environment are larger than the kernel takes")
        }
        _ => runner
            .blame(&error)
            .filter(|_| !os::is_shortage(&error))
            .unwrap_or_else(|| failed(error)),
    })
}
