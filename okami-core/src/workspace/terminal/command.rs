//! Running, waiting for, answering and cancelling a command in a terminal.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::clearance::clear;
use super::reference::TerminalRef;
use crate::client::{Link, Watcher};
use crate::job::check_command;
use crate::model::{Actor, Command, CommandId, CommandState, EntryKind, Highlight};
use crate::pending::Pending;
use crate::protocol::Message;
use crate::session::Request;
use crate::session::{Input, Snapshot, Submission, Watch};
use crate::workspace::gate::{Intent, check_owns};
use crate::workspace::hint::hint;
use crate::workspace::info::brief_command;
use crate::workspace::process::send_input;
use crate::workspace::refusals::Attempt;
use crate::workspace::wait::{Ended, Reason, Wait, Waiting};
use crate::{Error, ErrorCode, Result, interrupt};

/// A command that ends this soon costs one exchange with the keeper.
const QUICK: Duration = Duration::from_millis(20);

/// A command to run in a terminal.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Run {
    /// The command, in the language of the terminal's shell.
    #[schemars(extend("required" = true))]
    #[setters(skip)]
    cmd: String,
    /// A folder for this command alone.
    ///
    /// It starts from the workspace. The shell goes back to its own afterwards.
    #[setters(into)]
    cwd: Option<PathBuf>,
    /// The most seconds to wait for a free prompt; 0 by default.
    ///
    /// Commands that wait go in by order of arrival.
    wait_for_prompt: Duration,
    /// Ask the person to let it run against a refusal.
    ///
    /// Until they approve, the call is `approval_required`. Then repeat it.
    escalate: bool,
    /// Why it must escalate.
    #[setters(into)]
    reason: Option<String>,
    /// How to wait once it has started: by default for its end or a prompt of its own, for 30 s.
    #[serde(flatten)]
    wait: Wait,
}

impl Run {
    /// Any text that the terminal's shell takes, of any number of lines.
    pub fn new(cmd: impl Into<String>) -> Run {
        Run { cmd: cmd.into(), ..Run::default() }
    }
}

impl From<&str> for Run {
    fn from(cmd: &str) -> Run {
        Run::new(cmd)
    }
}

/// A command at one moment, with its output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CommandInfo {
    /// Its id.
    pub command: CommandId,
    /// Its terminal's name.
    pub terminal: String,
    /// Its text. One that is over the cap is cut, and ends in `…`.
    pub cmd: String,
    /// Who ran it.
    pub owner: Actor,
    /// Where it is in its life.
    pub state: CommandState,
    /// As the shell marked it. It is never guessed.
    pub exit_code: Option<i32>,
    /// The shell's folder after it or, while it runs, before it. It is unknown in a container or a
    /// shared shell.
    pub cwd: Option<String>,
    /// That is not where its owner's previous command left the shell, or else where the shell began.
    pub cwd_changed: bool,
    /// What the terminal showed while it ran, less prompts and its own text.
    pub output: String,
    /// The number of its first line.
    pub offset: u64,
    /// The lines that the cap cut from the middle.
    pub omitted_lines: u64,
    /// The characters cut from lines that were too long to fit.
    pub omitted_chars: u64,
    /// How many secrets are hidden in `output` and `screen`.
    pub redactions: u64,
    /// The line of the terminal's history at which its output starts.
    pub first_line: u64,
    /// The `since` that gets what comes next.
    pub next_offset: u64,
    /// Whether it is blocked on the terminal, if the kernel gives evidence either way.
    pub waiting_for_input: Option<bool>,
    /// Whether it asks for a password or another secret, which is the person's to give.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub needs_person: bool,
    /// The person typed while it ran. It may have read their keys, and `output` may have their echo.
    pub human_input: bool,
    /// It ran in a subshell, since it could have ended the person's shell. Its functions and
    /// unexported variables do not last.
    pub subshell: bool,
    /// It ran in a shell that the person had shared.
    pub remote: bool,
    /// What it shows, while it runs as a full-screen program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    /// The text that is inverse or on another background, such as a selection: with a `screen`, or
    /// while a menu among the lines takes the mouse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlights: Option<Vec<Highlight>>,
    /// What to do, if it needs the person, or has failed and confinement may be why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// The result of [`Terminal::run`](crate::Terminal::run) and [`Terminal::wait`](crate::Terminal::wait).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CommandWaited {
    /// Why the wait ended.
    #[serde(flatten)]
    pub reason: Reason,
    /// The command then.
    #[serde(flatten)]
    pub command: CommandInfo,
}

pub(crate) fn run(terminal: &TerminalRef, run: Run) -> Pending<CommandWaited> {
    let (context, name) = (Arc::clone(&terminal.context), terminal.name.clone());
    let (cmd, wait) = (run.cmd.clone(), run.wait.clone());
    Pending::begin(|| {
        let waiting = Waiting::new(&context, wait.clone())?;
        let started = submit(terminal, run).map_err(move |error| {
            let attempt =
                Attempt { kind: EntryKind::Command, place: Some(&name), cmd: &cmd, env: &[] };
            attempt.note(&context, &error);
            error
        });
        Ok(started.then(move |watcher| {
            let id = watcher.link.command;
            let id =
                id.ok_or_else(|| Error::io("follow the command", "its keeper has forgotten it"))?;
            let ended = Pending::begin(|| waiting.follow(watcher, wait.deadline(), keep_complete));
            Ok(conclude(ended, wait.max_chars)
                .map_err(move |error| error.about(format_args!("command {id}"))))
        }))
    })
}

/// Finishes once the command has started.
fn submit(terminal: &TerminalRef, run: Run) -> Pending<Watcher> {
    let (Run { cmd, cwd, wait_for_prompt, escalate, reason, wait }, context) =
        (run, Arc::clone(&terminal.context));
    Pending::begin(|| {
        check_command(&cmd)?;
        let cwd = context.redacting(|| cwd.map(|cwd| resolve(context.root(), &cwd)).transpose())?;
        let link = terminal.link(Intent::Run)?;
        let (policy, folder, approval) = context.redacting(|| {
            clear(&context, &link.stored, &cmd, cwd.as_deref(), escalate, reason.as_deref())
        })?;
        let judged = Some((policy, folder.into()));
        let (owner, wait_for_prompt) = (context.actor.clone(), interrupt::capped(wait_for_prompt));
        let submission = Submission {
            owner,
            cmd,
            cwd,
            wait_for_prompt,
            judged,
            recheck: None,
            own_shell_only: false,
        };
        let watch = Watch { first_after: wait.timeout.min(QUICK), ..wait.watch(&link) };
        let started = Watcher::run(link, submission, context.pins.clone(), watch);
        Ok(started.map_err(move |error| {
            if matches!(
                error.code(),
                ErrorCode::Busy | ErrorCode::HumanTyping | ErrorCode::SecretInput
            ) {
                approval.inspect(|approval| approval.give_back());
            }
            context.redact_error(error)
        }))
    })
}

/// The folder that `cwd` leads to from `root`. With no link left, the shell goes where was judged.
fn resolve(root: &Path, cwd: &Path) -> Result<String> {
    let path = root.join(cwd);
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cwd {path:?} cannot be used: {cause}"))
    };
    let folder = path.canonicalize().map_err(|error| unusable(&error))?;
    if !folder.is_dir() {
        return Err(unusable(&"it is not a directory"));
    }
    folder.into_os_string().into_string().map_err(|_| unusable(&"its path is not UTF-8"))
}

/// With no `command`, it is for the one that runs, or else the last.
pub(crate) fn wait(
    terminal: &TerminalRef,
    command: Option<CommandId>,
    wait: Wait,
) -> Pending<CommandWaited> {
    Pending::begin(|| {
        let (max_chars, waiting) = (wait.max_chars, Waiting::new(&terminal.context, wait)?);
        let link = about(terminal.link(Intent::Read)?, command);
        Ok(conclude(link.then(|link| Ok(waiting.start(link, keep_complete))), max_chars))
    })
}

pub(crate) fn write_and_wait(
    terminal: &TerminalRef,
    input: Input,
    wait: Wait,
) -> Pending<CommandWaited> {
    let (context, max_chars) = (Arc::clone(&terminal.context), wait.max_chars);
    Pending::begin(|| {
        let (waiting, link) = (Waiting::new(&context, wait)?, terminal.link(Intent::Use)?);
        let written = link.look(false).then(move |(link, snapshot)| {
            if snapshot.last_command.is_none() && !snapshot.is_from_disk {
                return Err(none_runs(&link, "run one first, or answer a question of its rc files with a write that does not wait"));
            }
            Ok(send_input(&context, link, input, Some(context.actor.clone())))
        });
        let ended = written.then(|(mut link, snapshot)| {
            link.command = snapshot.last_command;
            Ok(waiting.after_write(&snapshot).start(link, keep_complete))
        });
        Ok(conclude(ended, max_chars))
    })
}

/// With no `command`, it is for the one that runs.
pub(crate) fn cancel(terminal: &TerminalRef, command: Option<CommandId>) -> Pending<CommandInfo> {
    let (terminal, context) = (terminal.clone(), Arc::clone(&terminal.context));
    let link = Pending::begin(|| Ok(about(terminal.link(Intent::Use)?, command)));
    let ended = link.then(|link| Ok(link.look(false))).then(move |(link, mut snapshot)| {
        let Command { id, owner, state, .. } = complete(&link, &mut snapshot)?;
        if command.is_none() && state != CommandState::Running {
            return Err(none_runs(&link, &format!("the last one, {id}, has ended")));
        }
        check_owns(&context, &owner, format_args!("cancel command {id}"))?;
        let interrupt = Message::Request(Request::Interrupt {
            actor: context.actor.clone(),
            command: id,
            is_overdue: false,
        });
        Ok(match state {
            CommandState::Running => link.order(&interrupt, Duration::MAX),
            _ => Pending::ready(Ok((link, snapshot))),
        })
    });
    let now = Wait::new().timeout(Duration::ZERO);
    let waited = ended.then(move |(link, _)| Ok(wait(&terminal, link.command, now)));
    waited.map(|waited| Ok(waited.command))
}

/// Has `link` be about `command`, or else about the last one that has started.
fn about(mut link: Link, command: Option<CommandId>) -> Pending<Link> {
    if command.is_some() {
        link.command = command;
        return Pending::ready(Ok(link));
    }
    link.look(false).map(|(mut link, snapshot)| {
        let last = match snapshot.last_command {
            None => stored_command(&link)?.map(|command| command.id),
            known => known,
        };
        link.command = Some(last.ok_or_else(|| none_runs(&link, "run one first"))?);
        Ok(link)
    })
}

fn none_runs(link: &Link, more: &str) -> Error {
    let name = link.stored.record.name.as_deref().unwrap_or_default();
    Error::new(ErrorCode::NotRunning, format!("no command is running in terminal {name:?}; {more}"))
}

fn conclude(ended: Pending<Ended>, max_chars: usize) -> Pending<CommandWaited> {
    ended.map(move |Ended { reason, mut watcher, output }| {
        let Watcher { link, snapshot, .. } = &mut watcher;
        let (command, record) = (complete(link, snapshot)?, &link.stored.record);
        let command = CommandInfo {
            hint: hint(record, snapshot.needs_person, command.exit_code, &output.output),
            command: command.id,
            terminal: record.name.clone().unwrap_or_default(),
            cmd: brief_command(&command.cmd, max_chars),
            owner: command.owner,
            state: command.state,
            exit_code: command.exit_code,
            cwd: command.cwd,
            cwd_changed: command.cwd_changed,
            output: output.output,
            offset: output.offset,
            omitted_lines: output.omitted_lines,
            omitted_chars: output.omitted_chars,
            redactions: output.redactions,
            first_line: command.first_line,
            next_offset: output.next_offset,
            waiting_for_input: snapshot.waiting_for_input,
            needs_person: snapshot.needs_person,
            human_input: command.human_input,
            subshell: command.subshell,
            remote: command.remote,
            screen: output.screen,
            highlights: output.highlights,
        };
        if command.state != CommandState::Running {
            watcher.confirm();
        }
        Ok(CommandWaited { reason, command })
    })
}

fn keep_complete(watcher: &mut Watcher) -> Result<()> {
    complete(&watcher.link, &mut watcher.snapshot).map(drop)
}

/// The link's command or, if it names none, the last, as the disk has it.
fn stored_command(link: &Link) -> Result<Option<Command>> {
    let found = link.stored.folder.command(link.command);
    found.map_err(|error| Error::io("read the terminal's commands", error))
}

/// A snapshot that is about one command.
pub(crate) fn look(terminal: &TerminalRef, command: CommandId) -> Pending<(Link, Snapshot)> {
    let looked = Pending::begin(|| {
        let mut link = terminal.link(Intent::Read)?;
        link.command = Some(command);
        Ok(link.look(false))
    });
    looked.map(|(link, mut snapshot)| complete(&link, &mut snapshot).map(|_| (link, snapshot)))
}

/// Makes `snapshot` be about the link's command, from the disk if no keeper has told of it.
fn complete(link: &Link, snapshot: &mut Snapshot) -> Result<Command> {
    // A keeper knows the command that runs. The disk may have had no room for an earlier one's end.
    let is_forgotten = snapshot.command.is_none() && !snapshot.is_from_disk;
    let mut command = match snapshot.command.take() {
        Some(command) => command,
        None => stored_command(link)?.ok_or_else(|| {
            let id = link.command.map(|id| id.to_string()).unwrap_or_default();
            Error::new(
                ErrorCode::NotFound,
                format!(
                    "terminal {:?} has no command {id}; use the id that running it gave",
                    link.stored.record.name.as_deref().unwrap_or_default()
                ),
            )
        })?,
    };
    if command.state == CommandState::Running && (is_forgotten || snapshot.status.state.has_ended())
    {
        command.state = CommandState::Lost;
    }
    if command.state != CommandState::Running {
        // Whatever the terminal does now is someone else's doing.
        (snapshot.waiting_for_input, snapshot.tail.screen) = (Some(false), None);
        (snapshot.needs_person, snapshot.tail.highlights) = (false, Vec::new());
    }
    Ok(snapshot.command.insert(command).clone())
}
