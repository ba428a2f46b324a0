//! Running, waiting for and cancelling a command in a terminal.

use std::sync::Arc;
use std::time::Duration;

use derive_setters::Setters;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::clearance::clear;
use super::reference::TerminalRef;
use crate::client::{Link, Watcher};
use crate::job::check_command;
use crate::model::{Actor, Command, CommandId, CommandState};
use crate::pending::Pending;
use crate::protocol::Message;
use crate::session::Request;
use crate::session::{Snapshot, Submission, Watch};
use crate::transcript::Search;
use crate::workspace::excerpt::{Output, Poll};
use crate::workspace::gate::{Intent, check_owns};
use crate::workspace::hint;
use crate::workspace::info::brief_command;
use crate::workspace::lines::OutputLines;
use crate::workspace::wait::{Reason, Wait, Waiting};
use crate::{Error, ErrorCode, Result, interrupt};

/// A command that ends this soon costs one exchange with the keeper.
const QUICK: Duration = Duration::from_millis(20);

/// A command to run in a terminal.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Run {
    /// The command, in the language of the terminal's shell.
    #[schemars(extend("required" = true))]
    #[setters(skip)]
    cmd: String,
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
    /// What the terminal showed while it ran, less prompts and its own text.
    pub output: String,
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
    /// Set if it has failed and confinement may be why, with the ways out.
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
    let (Run { cmd, wait_for_prompt, escalate, reason, wait }, context) =
        (run, Arc::clone(&terminal.context));
    Pending::begin(|| {
        check_command(&cmd)?;
        let (regex, link) = (context.redacting(|| wait.regex())?, terminal.link(Intent::Use)?);
        let (policy, folder, approval) = context
            .redacting(|| clear(&context, &link.stored, &cmd, escalate, reason.as_deref()))?;
        let judged = Some((policy, folder.into()));
        let (owner, wait_for_prompt) = (context.actor.clone(), interrupt::capped(wait_for_prompt));
        let submission = Submission {
            owner,
            cmd,
            wait_for_prompt,
            judged,
            recheck: None,
            own_shell_only: false,
        };
        let watch = Watch { first_after: wait.timeout.min(QUICK), ..wait.watch(&link) };
        let started = Watcher::run(link, submission, context.pins.clone(), watch);
        let refused = move |error: Error| {
            if matches!(
                error.code(),
                ErrorCode::Busy | ErrorCode::HumanTyping | ErrorCode::SecretInput
            ) {
                approval.inspect(|approval| approval.give_back());
            }
            context.redact_error(error)
        };
        Ok(started.map_err(refused).then(|watcher| {
            let id = watcher.link.command;
            let id =
                id.ok_or_else(|| Error::io("follow the command", "its keeper has forgotten it"))?;
            Ok(follow(watcher, wait, regex)
                .map_err(move |error| error.about(format_args!("command {id}"))))
        }))
    })
}

pub(crate) fn wait(
    terminal: &TerminalRef,
    command: CommandId,
    wait: Wait,
) -> Pending<CommandWaited> {
    Pending::begin(|| {
        let (regex, mut link) =
            (terminal.context.redacting(|| wait.regex())?, terminal.link(Intent::Read)?);
        link.command = Some(command);
        let watch = wait.watch(&link);
        Ok(Watcher::start(link, watch).then(|watcher| Ok(follow(watcher, wait, regex))))
    })
}

pub(crate) fn cancel(terminal: &TerminalRef, command: CommandId) -> Pending<CommandInfo> {
    let (terminal, context) = (terminal.clone(), Arc::clone(&terminal.context));
    let looked = Pending::begin(|| {
        let mut link = terminal.link(Intent::Use)?;
        link.command = Some(command);
        Ok(link.look(false))
    });
    let ended = looked.then(move |(link, mut snapshot)| {
        let asked = complete(&link, &mut snapshot)?;
        check_owns(&context, &asked.owner, format_args!("cancel command {command}"))?;
        let interrupt =
            Message::Request(Request::Interrupt { actor: context.actor.clone(), command });
        Ok(match asked.state {
            CommandState::Running => link.order(&interrupt, Duration::MAX),
            _ => Pending::ready(Ok((link, snapshot))),
        })
    });
    let now = Wait::new().timeout(Duration::ZERO);
    ended.then(move |_| Ok(wait(&terminal, command, now))).map(|waited| Ok(waited.command))
}

fn follow(mut watcher: Watcher, wait: Wait, regex: Option<Regex>) -> Pending<CommandWaited> {
    Pending::begin(|| {
        let (first_line, tail) =
            (complete(&watcher.link, &mut watcher.snapshot)?.first_line, &watcher.snapshot.tail);
        let since = wait.since.map_or(first_line, |since| since.max(first_line));
        let has_write = tail.last_write.as_ref().is_some_and(|write| write.line >= first_line);
        let search_from = Some(since).filter(|_| wait.since.is_some() || !has_write);
        let search = regex.map(|regex| Search::new(regex, search_from, tail));
        let (poll, until) = (wait.poll().since(since), wait.deadline());
        let waiting =
            Waiting::new(wait, search, until, |it| complete(&it.link, &mut it.snapshot).map(drop));
        Ok(waiting.run(watcher).map(move |(reason, mut watcher, lines)| {
            let command = describe(&watcher.link, &mut watcher.snapshot, &lines, poll)?;
            if command.state != CommandState::Running {
                watcher.confirm();
            }
            Ok(CommandWaited { reason, command })
        }))
    })
}

fn describe(
    link: &Link,
    snapshot: &mut Snapshot,
    lines: &OutputLines,
    poll: Poll,
) -> Result<CommandInfo> {
    let (command, output) =
        (complete(link, snapshot)?, Output::new(&link.stored, snapshot, lines, poll)?);
    Ok(CommandInfo {
        hint: hint::confinement(&link.stored.record, command.exit_code, &output.output),
        command: command.id,
        terminal: link.stored.record.name.clone().unwrap_or_default(),
        cmd: brief_command(&command.cmd, poll.max_chars),
        owner: command.owner,
        state: command.state,
        exit_code: command.exit_code,
        output: output.output,
        omitted_lines: output.omitted_lines,
        omitted_chars: output.omitted_chars,
        redactions: output.redactions,
        first_line: command.first_line,
        next_offset: output.next_offset,
        waiting_for_input: snapshot.waiting_for_input,
        human_input: command.human_input,
        subshell: command.subshell,
        remote: command.remote,
        screen: output.screen,
    })
}

/// Makes `snapshot` be about the link's command, from the disk if no keeper has told of it.
fn complete(link: &Link, snapshot: &mut Snapshot) -> Result<Command> {
    // A keeper knows the command that runs. The disk may have had no room for an earlier one's end.
    let is_forgotten = snapshot.command.is_none() && !snapshot.is_from_disk;
    let mut command = match snapshot.command.take() {
        Some(command) => command,
        None => link
            .stored
            .folder
            .command(link.command)
            .map_err(|error| Error::io("read the terminal's commands", error))?
            .ok_or_else(|| {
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
    }
    Ok(snapshot.command.insert(command).clone())
}
