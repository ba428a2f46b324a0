//! Starting a process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::context::Context;
use super::graph::nodes::check_name_is_no_terminals;
use super::graph::variables::PathVariables;
use super::sandbox::{inherited_policy, isolate, judge};
use super::wait::{self, Wait, Waited};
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

    /// Ends it when the host dies, or drops every [`Workspace`](crate::Workspace) and [`Process`](crate::Process) that came from the
    /// same [`Workspace::open`](crate::Workspace::open).
    pub fn ephemeral(self, ephemeral: bool) -> Start {
        Start { ephemeral, ..self }
    }

    /// Ends it, and whatever it left running, this long after its start.
    pub fn max_runtime(self, limit: Duration) -> Start {
        Start { max_runtime: Some(limit), ..self }
    }
}

/// What a terminal's new shell needs beyond a [`Start`].
pub(super) struct TerminalSetup {
    /// The shell whose history the new one goes on with.
    pub earlier: Option<ProcessId>,
    pub owner: Actor,
    pub variables: PathVariables,
    pub no_rc: bool,
}

pub(crate) fn start(context: &Context, start: Start) -> Result<ProcessId> {
    context.redacting(|| launch(context, start, None))
}

pub(super) fn launch(
    context: &Context,
    start: Start,
    setup: Option<TerminalSetup>,
) -> Result<ProcessId> {
    let kind = if setup.is_some() { Kind::Terminal } else { Kind::Process };
    let TerminalSetup { earlier, owner, variables, no_rc } = setup.unwrap_or(TerminalSetup {
        earlier: None,
        owner: context.actor.clone(),
        variables: PathVariables::default(),
        no_rc: false,
    });
    let Start { cmd, name, cwd, mut env, size, notify, watch, ephemeral, max_runtime, unisolated } =
        start;
    if let Some(name) = &name {
        check_name("a process's name", name)?;
        if kind == Kind::Process {
            check_name_is_no_terminals(context, name)?;
        }
    }
    if max_runtime == Some(Duration::ZERO) {
        return Err(Error::invalid(
            "max_runtime is 0; give it some time, or leave it out for no limit",
        ));
    }
    if ephemeral && context.leases.is_none() {
        return Err(Error::invalid(
            "an ephemeral process ends with its host, and this host is about to exit; use max_runtime instead",
        ));
    }
    Watches::new(&watch, Instant::now())?;
    let (settings, cwd) = (context.settings()?, context.root.join(cwd));
    let policy = context.pins.over(&settings.sandbox);
    match kind {
        Kind::Process => judge(context, &policy, &cmd, &cwd, &env)?,
        Kind::Terminal if context.actor == Actor::Human => {}
        Kind::Terminal => judge(context, &policy, &shell_line([&*cmd])?, &cwd, &env)?,
    }
    if let Some(inherited) = inherited_policy(context, &policy) {
        env.push((Actor::VARIABLE.to_owned(), context.actor.name().to_owned()));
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
        isolate(context, &mut job, &policy, &settings, &env)?;
    }
    let host = ephemeral.then(|| Identity::of(std::process::id())).transpose();
    let starting = context.secrets.starting();
    let order = Order {
        workspace: context.root.clone().into(),
        job,
        kind,
        earlier,
        name,
        owner,
        notify,
        watch,
        max_runtime,
        max_log_bytes: settings.max_log_bytes,
        secrets: context.secrets.values(),
        variables: variables.set(),
        warnings: variables.warnings,
        pinned: context.pins.is_pinned().then_some(policy),
        no_rc,
        host: host.map_err(|error| Error::io("identify this process", error))?,
    };
    let (id, lease) = keeper::launch(context.keeper.as_deref(), &order)?;
    drop(starting);
    if let Some(leases) = context.leases.as_ref().filter(|_| ephemeral) {
        let mut leases = leases.lock();
        leases.retain(|old| !old.keeper_has_gone());
        leases.push(lease);
    }
    Ok(id)
}

pub(crate) fn run(context: &Context, job: Start, wait: Wait) -> Result<Waited> {
    context.redacting(|| wait.regex())?;
    let id = start(context, job)?;
    wait::wait(context, &id, wait.since(0))
        .map_err(|error| error.about(format_args!("process {id}")))
}
