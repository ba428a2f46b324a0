//! Starting a job, on pipes or a terminal.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use super::channel::{Channel, ChildEnds, Pipes};
use super::description::Job;
use super::docker::Docker;
use super::program::shell_line;
use super::runner::{Confined, Local, Runner};
use super::wrapper::Wrapper;
use crate::isolation::{Container, Entrypoint, Isolation};
use crate::model::Signal;
use crate::os::pty::Pty;
use crate::os::{self, Identity, PrivateFile, log_failure};
use crate::{Error, Result};

/// A job that has just started.
pub(crate) struct Started {
    pub leader: Identity,
    pub channel: Channel,
    pub pipes: Pipes,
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
    let (mut channel, pipes, ends) =
        Channel::open(job).map_err(|error| cannot_start(job, error))?;
    let runner = runner(job);
    let leader = launch(job, &*runner, ends, files)?;
    let stderr = pipes.streams.as_ref().map_or(channel.file(), |streams| &streams.stderr);
    let container_shell = runner.await_start(stderr, &leader)?;
    if let Channel::Terminal(pty) = &mut channel {
        pty.relayed = container_shell.is_some();
    }
    Ok(Started { leader, channel, pipes, runner, container_shell })
}

/// Starts a terminal's job on the `pty` that its last shell has left.
pub(crate) fn spawn_on(job: &Job, files: &[&PrivateFile], pty: &Pty) -> Result<Identity> {
    let ends = ChildEnds::of(pty).map_err(|error| cannot_start(job, error))?;
    launch(job, &*runner(job), ends, files)
}

fn cannot_start(job: &Job, error: io::Error) -> Error {
    Error::io(format_args!("start {:?} in {:?}", job.shell, job.cwd), error)
}

fn launch(
    job: &Job,
    runner: &dyn Runner,
    ends: ChildEnds,
    files: &[&PrivateFile],
) -> Result<Identity> {
    let failed = |error| cannot_start(job, error);
    let mut line = Cow::from(&job.cmd);
    if let Some([program, words @ ..]) = job.words.as_deref().filter(|_| job.container().is_none())
    {
        let arguments = words.iter().map(Into::into).collect();
        let command = runner.command(entrypoint(job, program.as_ref(), arguments, &job.env))?;
        match start(job, runner, command, ends.try_clone().map_err(failed)?, (files, None)) {
            Ok(leader) => return Ok(leader),
            Err(error) => {
                line = complaint(program, &error).ok_or_else(|| blame(job, runner, error))?.into()
            }
        }
    }
    let takes_file = job.arguments.is_none()
        && job.container().is_none()
        && Path::new(&job.shell).ends_with("bash");
    let file = takes_file.then(os::file_in_memory).flatten().transpose().map_err(failed)?;
    let mut env = job.env.clone();
    let arguments = match (&job.arguments, &file) {
        (Some(arguments), _) => arguments.clone(),
        (None, Some(file)) => Wrapper::new(&line).through_file(file).map_err(failed)?,
        (None, None) => Wrapper::new(&line).through_variables(&mut env),
    };
    let command = runner.command(entrypoint(job, &job.shell, arguments, &env))?;
    start(job, runner, command, ends, (files, file)).map_err(|error| blame(job, runner, error))
}

/// A line that says why `program` cannot run, and exits as a shell would. If the backend was at
/// fault, that line cannot start either.
fn complaint(program: &str, error: &io::Error) -> Option<String> {
    let code = match error.kind() {
        io::ErrorKind::NotFound => 127,
        io::ErrorKind::ArgumentListTooLong => return None,
        _ if os::is_shortage(error) => return None,
        _ => 126,
    };
    let message = shell_line([&*format!("okami: cannot run {program}: {error}")]).ok()?;
    Some(format!("printf '%s\\n' {message} >&2; exit {code}"))
}

fn entrypoint<'a>(
    job: &'a Job,
    shell: &'a OsStr,
    arguments: Vec<OsString>,
    env: &'a [(OsString, OsString)],
) -> Entrypoint<'a> {
    let &Job { size, has_stdin, is_exact, ref cwd, .. } = job;
    Entrypoint { shell, arguments, env, cwd, size, has_stdin, is_exact }
}

/// The child must be able to open `files`, and inherits `file`. Dropping the command closes our
/// copies of its ends.
fn start(
    job: &Job,
    runner: &dyn Runner,
    mut command: Command,
    ends: ChildEnds,
    (files, file): (&[&PrivateFile], Option<File>),
) -> io::Result<Identity> {
    ends.give_to(command.current_dir(&job.cwd));
    os::child::isolate(&mut command, job.size.is_some());
    runner.confine(&mut command, files)?;
    file.into_iter().for_each(|file| os::child::pass_on(&mut command, file));
    let mut child = command.spawn()?;
    Identity::of(child.id()).inspect_err(|_| {
        log_failure("end a child", child.kill().and_then(|()| child.wait()));
    })
}

fn blame(job: &Job, runner: &dyn Runner, error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::ArgumentListTooLong {
        return Error::limit("the command and its environment are larger than the kernel takes");
    }
    let backends = runner.blame(&error).filter(|_| !os::is_shortage(&error));
    backends.unwrap_or_else(|| cannot_start(job, error))
}
