//! Starting a process.

use std::collections::BTreeMap;
use std::mem::take;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use smart_default::SmartDefault;

use super::approvals::{self, Call, Obstacle};
use super::context::Context;
use super::graph::nodes::check_name_is_no_terminals;
use super::graph::variables::PathVariables;
use super::refusals::Attempt;
use super::sandbox::{inherited_policy, isolate, judge};
use super::wait::{self, Wait, Waited};
use crate::job::{DEFAULT_SIZE, Job, Program, shell_line};
use crate::keeper::{self, HostLease};
use crate::model::{Actor, EntryKind, Kind, ProcessId, check_name};
use crate::os::Identity;
use crate::pending::Pending;
use crate::policy::{Backend, SandboxPolicy};
use crate::protocol::SpawnRequest;
use crate::transcript::Watches;
use crate::{Error, ErrorCode, Result, limits};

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
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Start {
    /// A bash command line. Do not end it with &.
    #[schemars(extend("required" = true))]
    #[setters(skip)]
    cmd: String,
    /// Its input; none by default.
    ///
    /// It is for a job on pipes, which then reads end of file.
    #[serde(deserialize_with = "from_text", skip_serializing)]
    #[schemars(with = "Option<String>")]
    #[setters(into)]
    pub(crate) stdin: Vec<u8>,
    /// Get an event when it ends.
    notify: bool,
    /// Regular expressions. Each matching line of output gives an event.
    #[setters(skip)]
    watch: Vec<String>,
    /// Run it on a terminal, so that you can type at it.
    interactive: bool,
    /// A name to use in place of its id.
    ///
    /// Only one running process can have it.
    #[setters(into)]
    pub(super) name: Option<String>,
    /// The folder to run in; the workspace by default.
    ///
    /// A relative path starts there.
    #[setters(into)]
    pub(super) cwd: Option<PathBuf>,
    /// Variables to add to its environment.
    #[setters(skip)]
    pub(super) env: BTreeMap<String, String>,
    /// End it when this host goes away.
    ///
    /// It also ends when the host drops every handle that came from the same opened workspace.
    ephemeral: bool,
    /// End it after this many seconds.
    ///
    /// That also ends whatever it left running.
    pub(super) max_runtime: Option<Duration>,
    /// The terminal's width if it is interactive; 120 by default.
    #[default(DEFAULT_SIZE.0)]
    #[schemars(range(min = 1))]
    cols: u16,
    /// The terminal's height if it is interactive; 40 by default.
    #[default(DEFAULT_SIZE.1)]
    #[schemars(range(min = 1))]
    rows: u16,
    /// Ask the person to let it run unconfined, or against a refusal.
    ///
    /// Until they approve, the call is `approval_required`. Then repeat it.
    pub(super) escalate: bool,
    /// Why it must escalate.
    #[setters(into)]
    pub(super) reason: Option<String>,
    /// For a terminal that the person opens, whatever the policy's backend.
    #[serde(skip)]
    #[setters(skip)]
    pub(super) unisolated: bool,
    /// The call that starts it waits for its end.
    #[schemars(skip)]
    #[setters(skip)]
    pub(super) one_shot: bool,
}

fn from_text<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    String::deserialize(from).map(String::into_bytes)
}

impl Start {
    /// A line for `bash`, or `sh` where there is none. For a list of arguments, see
    /// [`shell_line`](crate::shell_line).
    pub fn new(cmd: impl Into<String>) -> Start {
        Start { cmd: cmd.into(), ..Start::default() }
    }

    /// Sets an environment variable, over this process's environment.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Start {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Runs it on a terminal of this size.
    pub fn size(self, cols: u16, rows: u16) -> Start {
        Start { interactive: true, cols, rows, ..self }
    }

    /// Gives its owner an event for each line that matches this regular expression. Up to 64.
    pub fn watch(mut self, pattern: impl Into<String>) -> Start {
        self.watch.push(pattern.into());
        self
    }
}

/// What a terminal's new shell needs beyond a [`Start`].
pub(super) struct TerminalSetup {
    /// The shell whose history the new one goes on with.
    pub earlier: Option<ProcessId>,
    pub owner: Actor,
    pub variables: PathVariables,
    pub no_rc: bool,
    /// Whose terminal it counts as, for the backend.
    pub opener: Actor,
}

pub(crate) fn start(context: &Context, start: Start) -> Result<ProcessId> {
    context.redacting(|| launch(context, start, None))
}

pub(super) fn launch(
    context: &Context,
    mut start: Start,
    setup: Option<TerminalSetup>,
) -> Result<ProcessId> {
    let (program, stdin) = (Program::Line(take(&mut start.cmd)), take(&mut start.stdin));
    let ephemeral = start.ephemeral;
    let (id, socket) =
        spawn(context, Spawn { program, stdin: &stdin, is_exact: false }, start, setup)?;
    if let Some(leases) = context.leases.as_ref().filter(|_| ephemeral) {
        let mut leases = leases.lock();
        leases.retain(|old| !old.keeper_has_gone());
        leases.push(HostLease::new(socket));
    }
    Ok(id)
}

/// What runs, in place of a [`Start`]'s own command and input.
pub(super) struct Spawn<'a> {
    pub program: Program,
    pub stdin: &'a [u8],
    /// Its stdout and stderr come over the connection to its keeper.
    pub is_exact: bool,
}

pub(super) fn spawn(
    context: &Context,
    Spawn { program, stdin, is_exact }: Spawn,
    start: Start,
    setup: Option<TerminalSetup>,
) -> Result<(ProcessId, UnixStream)> {
    let kind = if setup.is_some() { Kind::Terminal } else { Kind::Process };
    let TerminalSetup { earlier, owner, variables, no_rc, opener } =
        setup.unwrap_or(TerminalSetup {
            earlier: None,
            owner: context.actor.clone(),
            variables: PathVariables::default(),
            no_rc: false,
            opener: context.actor.clone(),
        });
    let Start { name, notify, watch, ephemeral, max_runtime, unisolated, escalate, reason, .. } =
        start;
    let (cwd, mut env) = (start.cwd.unwrap_or_default(), Vec::from_iter(start.env));
    let size = start.interactive.then_some((start.cols, start.rows));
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
    if size.is_some() && !stdin.is_empty() {
        return Err(Error::invalid(
            "stdin is for a job on pipes; write to an interactive one instead",
        ));
    }
    limits::check("stdin", stdin.len(), limits::STDIN_BYTES, "bytes")?;
    let cmd = program.line()?;
    Watches::new(&watch, Instant::now())?;
    let (settings, cwd) = (context.enforced_settings()?, context.root().join(cwd));
    let (policy, given) = (context.pins.over(&settings.sandbox), env.len());
    let backend = if unisolated { Backend::Local } else { policy.backend_for(&opener) };
    let verdict = match kind {
        Kind::Process => judge(context, &policy, (&cmd, stdin), &cwd, &env),
        Kind::Terminal if context.actor == Actor::Human => Ok(()),
        Kind::Terminal => judge(context, &policy, (&shell_line([&*cmd])?, b""), &cwd, &env),
    };
    let note = |cmd: &str, env: &[_], error: &Error| {
        Attempt { kind: EntryKind::Job, place: name.as_deref(), cmd, env }.note(context, error);
    };
    let obstacle = match verdict {
        verdict if !escalate || context.actor == Actor::Human => {
            verdict.map(|()| None).inspect_err(|error| note(&cmd, &env, error))?
        }
        Err(refusal) => Some(Obstacle::Refusal(refusal)),
        Ok(()) => (!backend.is_local()).then_some(Obstacle::Confinement),
    };
    if let Some(inherited) = inherited_policy(context, &policy) {
        env.push((Actor::VARIABLE.to_owned(), context.actor.name().to_owned()));
        env.push((SandboxPolicy::VARIABLE.to_owned(), inherited));
    }
    env.extend(variables.set());
    let mut job = Job::new(program, &cwd, &env, size)?;
    (job.has_stdin, job.is_exact) = (!stdin.is_empty(), is_exact);
    // Inherited, a variable of that name would pass for the file that is gone.
    variables
        .values
        .iter()
        .filter(|(_, path)| path.is_none())
        .for_each(|(name, _)| job.unset(name));
    let terminal = name.as_deref().filter(|_| kind == Kind::Terminal);
    let cmd = if obstacle.is_some() { with_input(cmd, stdin)? } else { cmd };
    let call = Call {
        cmd: &cmd,
        cwd: job.cwd.as_ref(),
        starts: Some(kind),
        terminal,
        env: &env[..given],
        interactive: size.is_some(),
    };
    let approval =
        obstacle.map(|it| approvals::obtain(context, &call, it, reason.as_deref())).transpose();
    let approval = approval.inspect_err(|error| note(call.cmd, call.env, error))?;
    context.store.prepare().map_err(|error| context.store.error(error))?;
    if approval.is_none() {
        isolate(context, &mut job, (backend, &policy), &env, !no_rc)?;
    }
    let host = ephemeral.then(|| Identity::of(std::process::id())).transpose();
    let starting = context.secrets.starting();
    let request = SpawnRequest {
        workspace: context.root().into(),
        job,
        stdin_bytes: stdin.len(),
        kind,
        earlier,
        one_shot: start.one_shot && name.is_none(),
        name,
        owner,
        actor: opener,
        approved: approval.is_some(),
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
    let launched = match &context.enclosing {
        Some(own) => keeper::launch_through(own, request, stdin),
        None => keeper::launch(context.keeper.as_deref(), &request, stdin),
    };
    // After any other error, the job may have run.
    let has_not_run = |error: &Error| error.code() == ErrorCode::InvalidArgument;
    if launched.as_ref().is_err_and(has_not_run) {
        approval.inspect(|approval| approval.give_back());
    }
    drop(starting);
    launched
}

/// The line that the person is to approve of. A job's input can decide all that it does.
fn with_input(cmd: String, stdin: &[u8]) -> Result<String> {
    if stdin.is_empty() {
        return Ok(cmd);
    }
    let text = str::from_utf8(stdin).ok().and_then(|text| shell_line([text]).ok());
    let unreadable =
        || Error::invalid("stdin is not text, so the person could not read what they approve");
    Ok(format!("printf %s {} | {{ {cmd}\n}}", text.ok_or_else(unreadable)?))
}

pub(crate) fn run(context: &Context, job: Start, wait: Wait) -> Pending<Waited> {
    Pending::begin(|| {
        context.redacting(|| wait.regex())?;
        let id = start(context, Start { one_shot: true, ..job })?;
        Ok(wait::wait(context, &id, wait.since(0))
            .map_err(move |error| error.about(format_args!("process {id}"))))
    })
}
