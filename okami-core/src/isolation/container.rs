//! Acting on a job's container, through the `docker` command.

use std::io;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::os;
use crate::os::container::{ContainerProcesses, LIST};
use crate::os::signal::{self, OsSignal};

const TIMEOUT: Duration = Duration::from_secs(15);
/// The variables that choose an engine.
const ENGINE: [&str; 3] = ["DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST"];

/// A job's container, and the way to it from any shell.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Container {
    marker: String,
    /// What each of [`ENGINE`] was at the start.
    engine: [Option<String>; 3],
}

impl Container {
    /// The container of the job with this marker, on the engine that this process would use.
    pub(crate) fn of(marker: &str) -> Container {
        Container { marker: marker.to_owned(), engine: ENGINE.map(|name| std::env::var(name).ok()) }
    }

    pub(super) fn name(&self) -> String {
        format!("okami-{}", self.marker.replace(|c: char| !c.is_ascii_hexdigit(), "_"))
    }

    pub(crate) fn docker(&self) -> io::Result<Command> {
        let program = os::find_on_path("docker").or_else(|| os::find_on_path("podman"));
        let missing = || io::Error::other("neither docker nor podman is on PATH; install one");
        let mut docker = Command::new(program.ok_or_else(missing)?);
        for (name, value) in ENGINE.iter().zip(&self.engine) {
            match value {
                Some(value) => docker.env(name, value),
                None => docker.env_remove(name),
            };
        }
        docker.env("DOCKER_CLI_HINTS", "false");
        Ok(docker)
    }

    fn ask(&self, before: &[&str], after: &[&str]) -> io::Result<Vec<u8>> {
        os::child::output(self.docker()?.args(before).arg(self.name()).args(after), TIMEOUT)
    }

    /// Whether the engine is a Docker that does not run as root. podman has no such field.
    pub(super) fn is_rootless(&self) -> bool {
        let info = ["info", "--format", "{{.SecurityOptions}}"];
        let said = self.docker().and_then(|mut it| os::child::output(it.args(info), TIMEOUT));
        said.is_ok_and(|said| String::from_utf8_lossy(&said).contains("name=rootless"))
    }

    pub(crate) fn exists(&self) -> io::Result<bool> {
        let filter = format!("--filter=name={}", self.name());
        let found =
            os::child::output(self.docker()?.args(["ps", "--all", "--quiet", &filter]), TIMEOUT)?;
        Ok(!found.is_empty())
    }

    pub(crate) fn pause(&self, paused: bool) -> io::Result<()> {
        self.ask(&[if paused { "pause" } else { "unpause" }], &[]).map(drop)
    }

    /// Signals the group of its first process.
    pub(crate) fn kill(&self, signal: OsSignal) -> io::Result<()> {
        self.ask(&["kill", "--signal", signal.as_str()], &[]).map(drop)
    }

    /// Sends TERM, then KILL after `grace`, and returns once it has been removed.
    pub(crate) fn end(&self, grace: Duration) -> io::Result<()> {
        if !grace.is_zero() && self.kill(OsSignal::SIGTERM).is_ok() {
            // These fail if it was not paused, and if it outlasts the grace.
            let _ = self.pause(false);
            let _ = os::child::output(self.docker()?.args(["wait", &self.name()]), grace);
        }
        // These fail if the engine is removing it already.
        let _ = self.kill(OsSignal::SIGKILL);
        let until = os::poll::deadline(TIMEOUT);
        while let removed = self.ask(&["rm", "--force"], &[])
            && self.exists()?
        {
            if std::time::Instant::now() >= until {
                return removed.and(Err(io::Error::other("its container is still there")));
            }
        }
        Ok(())
    }

    /// Answers a `question` about its processes.
    fn inspect<T>(&self, question: impl FnOnce(ContainerProcesses) -> T) -> io::Result<T> {
        let listed = self.ask(&["exec"], &["sh", "-c", LIST])?;
        let answer = ContainerProcesses::parse(&String::from_utf8_lossy(&listed)).map(question);
        answer.ok_or_else(|| io::Error::other("its container has no job"))
    }

    /// A negative one of `targets` is a group.
    fn send(&self, signals: &[(OsSignal, i32)]) -> io::Result<()> {
        let kill = |&(signal, target): &(OsSignal, i32)| {
            format!("kill -{} {target};", signal::name(signal as i32))
        };
        let script: String = signals.iter().map(kill).chain([":".into()]).collect();
        // The container may end of the signal before the answer is out.
        let sent = self.ask(&["exec"], &["sh", "-c", &script]).map(drop);
        sent.or_else(|error| if self.inspect(|_| ()).is_ok() { Err(error) } else { Ok(()) })
    }

    /// Signals the job's group or, on a terminal, the foreground group, as on this machine.
    pub(crate) fn signal(&self, signal: OsSignal) -> io::Result<()> {
        let targets = self.inspect(|table| table.targets(signal))?;
        self.send(&targets.into_iter().map(|target| (signal, target)).collect::<Vec<_>>())
    }

    /// Kills the job that its shell has in the foreground, and keeps that shell from going on with the line.
    pub(crate) fn kill_foreground_job(&self) -> io::Result<()> {
        let Some((shell, group)) = self.inspect(|table| table.foreground_job())? else {
            return Ok(());
        };
        self.send(&[(OsSignal::SIGINT, shell), (OsSignal::SIGKILL, -group)])
    }
}
