//! Checking a command line and starting it in a shell.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Shell;
use super::contained::Contained;
use crate::isolation::{Container, Entry, Isolation, await_start, unavailable};
use crate::model::{Actor, random_token};
use crate::os::pty::Pty;
use crate::os::tree::MARKER;
use crate::os::{self, Identity};
use crate::policy::{Backend, SandboxPolicy};
use crate::redact::{assigned_in, held_by, is_secret_name};
use crate::shell::Dialect;
use crate::{Error, Result, Screen, limits};

/// The kernel takes at most 128 KiB in one argument.
const ARGUMENT_BYTES: usize = 120_000;

/// A command line with all that it needs to run, checked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub cmd: String,
    pub cwd: OsString,
    /// The columns and rows of its terminal; `None` for pipes.
    pub size: Option<(u16, u16)>,
    pub marker: String,
    shell: OsString,
    /// Set if `shell` is not to be given `cmd`, but these.
    arguments: Option<Vec<OsString>>,
    env: Vec<(OsString, OsString)>,
    #[serde(default)]
    isolation: Option<Isolation>,
}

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
}

/// Refuses what no shell could run.
pub(crate) fn check_command(cmd: &str) -> Result<()> {
    limits::check("the command", cmd.len(), limits::INPUT_BYTES, "bytes")?;
    if cmd.trim().is_empty() {
        return Err(Error::invalid("the command is empty; give a command line to run"));
    }
    if cmd.contains('\0') {
        return Err(Error::invalid("the command holds a NUL byte, which no shell can take"));
    }
    Ok(())
}

impl Job {
    /// `env` is laid over this process's environment.
    pub(crate) fn new(
        cmd: &str,
        cwd: &Path,
        env: &[(String, String)],
        size: Option<(u16, u16)>,
    ) -> Result<Job> {
        check_command(cmd)?;
        let cwd = cwd
            .canonicalize()
            .and_then(|real| {
                if real.is_dir() { Ok(real) } else { Err(io::ErrorKind::NotADirectory.into()) }
            })
            .map_err(|error| Error::invalid(format!("cwd {cwd:?} cannot be used: {error}")))?;
        let mut all: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
        if let Some((cols, rows)) = size {
            Screen::with_history(cols, rows, 0)?;
            // These describe the host's terminal, and the job has ours.
            all.retain(|name, _| name != "COLUMNS" && name != "LINES");
            all.insert("TERM".into(), "xterm-256color".into());
            all.insert("COLORTERM".into(), "truecolor".into());
        }
        for (name, value) in env {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return Err(Error::invalid(format!(
                    "env cannot set {name:?}: a name is not empty and has no \"=\", and neither it nor its value has a NUL"
                )));
            }
            all.insert(name.into(), value.into());
        }
        let marker = random_token()?;
        all.insert(MARKER.into(), (&marker).into());
        let shell = os::find_on_path("bash").unwrap_or_else(|| PathBuf::from("/bin/sh"));
        let env = all.into_iter().collect();
        Ok(Job {
            cmd: cmd.to_owned(),
            cwd: cwd.into(),
            size,
            marker,
            shell: shell.into(),
            arguments: None,
            env,
            isolation: None,
        })
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.env.retain(|(known, _)| known != name);
    }

    /// The secrets in its environment and its command line.
    pub(crate) fn secrets(&self) -> Vec<String> {
        let variables =
            self.env.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
        [held_by(variables), assigned_in(&self.cmd)].concat()
    }

    /// Has it run in isolation. Of the variables that it was not `given`, a masked job keeps those
    /// that hold no secret. A container keeps none, since they describe another system.
    pub(crate) fn isolate(&mut self, isolation: Isolation, given: &[(String, String)]) {
        let on_terminal = self.size.is_some();
        self.env.retain(|(name, _)| {
            let name = name.to_string_lossy();
            let is_ours =
                name == MARKER || (on_terminal && (name == "TERM" || name == "COLORTERM"));
            is_ours
                || given.iter().any(|(given, _)| *given == name)
                || (isolation.container.is_none() && !is_secret_name(&name))
        });
        if isolation.container.is_some() {
            self.shell = "bash".into();
        }
        self.isolation = Some(isolation);
    }

    pub(crate) fn backend(&self) -> Backend {
        self.isolation.as_ref().map_or(Backend::Local, Isolation::backend)
    }

    /// The container that it will have.
    pub(crate) fn container(&self) -> Option<Container> {
        (self.backend() == Backend::Docker).then(|| Container::of(&self.marker))
    }

    /// A variable of its environment.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.env.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_os_str())
    }

    /// Runs `cmd` as a program. What is typed at it is the person's, so it is no agent's process.
    pub(super) fn run_directly(
        &mut self,
        arguments: Vec<OsString>,
        variable: Option<(&str, OsString)>,
    ) {
        (self.shell, self.arguments) = (self.cmd.clone().into(), Some(arguments));
        self.env.retain(|(name, _)| name != Actor::VARIABLE && name != SandboxPolicy::VARIABLE);
        self.env.extend(variable.map(|(name, value)| (name.into(), value)));
    }

    /// A blank screen of the job's size, if it has a terminal.
    pub(crate) fn screen(&self, history: usize) -> Result<Option<Screen>> {
        self.size.map(|(cols, rows)| Screen::with_history(cols, rows, history)).transpose()
    }

    /// A terminal's job comes with its `shell`.
    pub(crate) fn spawn(&self, mut shell: Option<Shell>) -> Result<Child> {
        let container = self.container();
        let mut command = self.command(container.as_ref())?;
        let (leader, mut channel) = self.start(&mut command, shell.as_ref()).map_err(|error| {
            let failed =
                Error::io(format_args!("start {:?} in {:?}", self.shell, self.cwd), &error);
            match (error.kind(), self.backend()) {
                (io::ErrorKind::ArgumentListTooLong, _) => {
                    Error::limit("the command and its environment are larger than the kernel takes")
                }
                (_, Backend::Local) => failed,
                (_, Backend::Masked) => unavailable(
                    Backend::Masked,
                    format_args!(
                        "{error}; it needs user namespaces, so see that `unshare -rm true` works"
                    ),
                ),
                (_, backend) => unavailable(backend, error),
            }
        })?;
        drop(command);
        let contained =
            container.map(|container| self.await_container(container, &leader, &mut channel));
        shell.iter_mut().for_each(|shell| shell.started(&leader));
        Ok(Child { contained: contained.transpose()?, leader, channel, shell })
    }

    fn command(&self, container: Option<&Container>) -> Result<Command> {
        let script = || self.script().into_iter().map(OsString::from).collect();
        let arguments = self.arguments.clone().unwrap_or_else(script);
        let mut command = match (&self.isolation, container) {
            (Some(Isolation { covers, container: Some(options) }), Some(container)) => {
                let Job { shell, env, cwd, size, .. } = self;
                let entry = Entry { shell, arguments, env, cwd, size: *size };
                let mut client = options.command(container, covers, entry)?;
                client.env(MARKER, &self.marker);
                client
            }
            _ => {
                let mut command = Command::new(&self.shell);
                command.args(arguments).env_clear().envs(self.env.iter().cloned());
                command
            }
        };
        command.current_dir(&self.cwd);
        Ok(command)
    }

    fn start(
        &self,
        command: &mut Command,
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
        command.stdout(output.try_clone()?).stderr(output);
        os::child::isolate(command, self.size.is_some());
        if let Some(Isolation { covers, container: None }) = &self.isolation {
            os::mask(command, covers, &self.cwd)?;
            shell.iter().for_each(|shell| shell.lend_files(command));
        }
        let mut child = command.spawn()?;
        let leader = Identity::of(child.id()).inspect_err(|_| {
            let _ = child.kill().and_then(|()| child.wait());
        })?;
        Ok((leader, channel))
    }

    fn await_container(
        &self,
        container: Container,
        client: &Identity,
        channel: &mut Channel,
    ) -> Result<Contained> {
        let shell = await_start(channel.output(), client).inspect_err(|_| {
            os::signal::send(client, os::signal::Signal::SIGKILL);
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

    fn script(&self) -> Vec<String> {
        if self.cmd.len() <= ARGUMENT_BYTES {
            return vec!["-c".into(), "--".into(), self.cmd.clone()];
        }
        // A longer command comes in parts, which the shell joins and then forgets.
        let parts: Vec<&str> = crate::transcript::pieces(&self.cmd, ARGUMENT_BYTES).collect();
        let joined: String = (1..=parts.len()).map(|number| format!("${{{number}}}")).collect();
        let script = [
            String::from("-c"),
            format!("eval \"set --; {joined}\""),
            self.shell.to_string_lossy().into(),
        ];
        script.into_iter().chain(parts.into_iter().map(str::to_owned)).collect()
    }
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

/// Joins an argument list into a command line that the shell splits into the same words.
///
/// ```
/// assert_eq!(okami_core::shell_line(["echo", "$HOME is mine"])?, "echo '$HOME is mine'");
/// # Ok::<(), okami_core::Error>(())
/// ```
///
/// # Errors
///
/// `invalid_argument` if a word holds a NUL byte.
pub fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    shlex::try_join(words).map_err(|error| Error::invalid(error.to_string()))
}
