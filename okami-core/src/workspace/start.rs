//! Starting a process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::graph::PathVariables;
use super::{Process, Wait, Waited, Workspace};

use crate::keeper::{self, Order};
use crate::model::{Actor, Kind, ProcessId, check_name};
use crate::os::Identity;
use crate::policy::SandboxPolicy;
use crate::session::{DEFAULT_SIZE, Job, shell_line};

use crate::transcript::Watches;
use crate::{Error, Result};

/// A process to start.
///
/// ```
/// # use std::time::Duration;
/// let server = okami_core::Start::new("npm run dev")
///     .name("web")
///     .env("PORT", "3000")
///     .watch("Listening on")
///     .max_runtime(Duration::from_secs(3600));
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Start {
    cmd: String,
    name: Option<String>,
    cwd: PathBuf,
    env: Vec<(String, String)>,
    size: Option<(u16, u16)>,
    notify: bool,
    watch: Vec<String>,
    ephemeral: bool,
    max_runtime: Option<Duration>,
    /// For a terminal that the person opens, whatever the policy's backend.
    pub(super) unisolated: bool,
}

impl Start {
    /// A line for `bash`, or `sh` where there is none. For a list of arguments, see
    /// [`shell_line`](crate::shell_line).
    pub fn new(cmd: impl Into<String>) -> Start {
        Start { cmd: cmd.into(), ..Start::default() }
    }

    pub(super) fn command(self, cmd: String) -> Start {
        Start { cmd, ..self }
    }

    /// A name that works wherever an id does. Only one running process can have it.
    pub fn name(self, name: impl Into<String>) -> Start {
        Start { name: Some(name.into()), ..self }
    }

    /// The folder to run in. It is the workspace by default, and a relative path starts there.
    pub fn cwd(self, cwd: impl Into<PathBuf>) -> Start {
        Start { cwd: cwd.into(), ..self }
    }

    /// Sets a variable, over this process's environment.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Start {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Runs it on a terminal of 120 by 40, so that it can be written to.
    pub fn interactive(self, interactive: bool) -> Start {
        Start { size: interactive.then(|| self.size.unwrap_or(DEFAULT_SIZE)), ..self }
    }

    /// Runs it on a terminal of this size.
    pub fn size(self, cols: u16, rows: u16) -> Start {
        Start { size: Some((cols, rows)), ..self }
    }

    /// Gives its owner an event when it ends.
    pub fn notify(self, notify: bool) -> Start {
        Start { notify, ..self }
    }

    /// Gives its owner an event for each line that matches this regular expression. Up to 64.
    pub fn watch(mut self, pattern: impl Into<String>) -> Start {
        self.watch.push(pattern.into());
        self
    }

    /// Ends it when the host dies, or drops every [`Workspace`] and [`Process`] that came from the
    /// same [`Workspace::open`].
    pub fn ephemeral(self, ephemeral: bool) -> Start {
        Start { ephemeral, ..self }
    }

    /// Ends it, and whatever it left running, this long after its start.
    pub fn max_runtime(self, limit: Duration) -> Start {
        Start { max_runtime: Some(limit), ..self }
    }
}

/// A terminal's place in the workspace, which each of its shells takes in turn.
pub(super) struct Seat {
    /// The shell whose history the new one goes on with.
    pub earlier: Option<ProcessId>,
    pub owner: Actor,
    pub variables: PathVariables,
    pub no_rc: bool,
}

impl Workspace {
    /// Starts a process under a keeper of its own, and returns once it runs.
    ///
    /// # Errors
    ///
    /// `invalid_argument` or `limit_exceeded` for a bad [`Start`], `invalid_config` for bad
    /// settings, `policy_denied` or `isolation_unavailable` from the [policy](Workspace::policy),
    /// and `io` if no keeper or record can be made. Nothing has run then. A program that is not
    /// found is no error: its shell exits with 127.
    pub fn start(&self, start: Start) -> Result<Process> {
        self.redacting(|| self.launch(start, None))
    }

    pub(super) fn launch(&self, start: Start, seat: Option<Seat>) -> Result<Process> {
        let kind = if seat.is_some() { Kind::Terminal } else { Kind::Process };
        let Seat { earlier, owner, variables, no_rc } = seat.unwrap_or(Seat {
            earlier: None,
            owner: self.actor.clone(),
            variables: PathVariables::default(),
            no_rc: false,
        });
        let Start {
            cmd,
            name,
            cwd,
            mut env,
            size,
            notify,
            watch,
            ephemeral,
            max_runtime,
            unisolated,
        } = start;
        if let Some(name) = &name {
            check_name("a process's name", name)?;
            if kind == Kind::Process {
                self.check_name_is_no_terminals(name)?;
            }
        }
        if max_runtime == Some(Duration::ZERO) {
            return Err(Error::invalid(
                "max_runtime is 0; give it some time, or leave it out for no limit",
            ));
        }
        if ephemeral && self.ties.is_none() {
            return Err(Error::invalid(
                "an ephemeral process ends with its host, and this host is about to exit; use max_runtime instead",
            ));
        }
        Watches::new(&watch, Instant::now())?;
        let (settings, cwd) = (self.settings()?, self.root.join(cwd));
        let policy = self.pins.over(&settings.sandbox);
        match kind {
            Kind::Process => self.judge(&policy, &cmd, &cwd, &env)?,
            Kind::Terminal if self.actor == Actor::Human => {}
            Kind::Terminal => self.judge(&policy, &shell_line([&*cmd])?, &cwd, &env)?,
        }
        if let Some(inherited) = self.inherited_policy(&policy) {
            env.push((Actor::VARIABLE.to_owned(), self.actor.name().to_owned()));
            env.push((SandboxPolicy::VARIABLE.to_owned(), inherited));
        }
        env.extend(variables.set());
        let mut job = Job::new(&cmd, &cwd, &env, size)?;
        // Inherited, a variable of that name would pass for the file that is gone.
        variables
            .values
            .iter()
            .filter(|(_, path)| path.is_none())
            .for_each(|(name, _)| job.unset(name));
        if !unisolated {
            self.isolate(&mut job, &policy, &settings, &env)?;
        }
        let host = ephemeral.then(|| Identity::of(std::process::id())).transpose();
        let starting = self.secrets.starting();
        let order = Order {
            workspace: self.root.clone().into(),
            job,
            kind,
            earlier,
            name,
            owner,
            notify,
            watch,
            max_runtime,
            max_log_bytes: settings.max_log_bytes,
            secrets: self.known_secrets(),
            variables: variables.set(),
            warnings: variables.warnings,
            pinned: self.pins.is_pinned().then_some(policy),
            no_rc,
            host: host.map_err(|error| Error::io("identify this process", error))?,
        };
        let (id, tie) = keeper::launch(self.keeper.as_deref(), &order)?;
        drop(starting);
        if let Some(ties) = self.ties.as_ref().filter(|_| ephemeral) {
            let mut ties = ties.lock();
            ties.retain(|old| !old.keeper_has_gone());
            ties.push(tie);
        }
        Ok(Process::new(self, id))
    }

    /// Starts a process and waits for it, with the output from its first line. If the wait ends
    /// first, the process goes on.
    ///
    /// # Errors
    ///
    /// As [`Workspace::start`] and [`Process::wait`]. A bad `wait` starts nothing.
    pub fn run(&self, start: Start, wait: Wait) -> Result<Waited> {
        self.redacting(|| wait.regex())?;
        let process = self.start(start)?;
        process
            .wait(wait.since(0))
            .map_err(|error| error.about(format_args!("process {}", process.id())))
    }
}
