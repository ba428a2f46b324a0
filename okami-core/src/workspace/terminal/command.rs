//! Running, waiting for and cancelling a command in a terminal.

use std::time::{Duration, Instant};

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::reference::TerminalRef;
use crate::keeper::{Link, Request};
use crate::model::{Actor, Command, CommandId, CommandState};
use crate::session::{Snapshot, Submission, check_command};
use crate::workspace::excerpt::Output;
use crate::workspace::gate::{Intent, check_owns};
use crate::workspace::info::brief_command;
use crate::workspace::sandbox::terms_for;
use crate::workspace::wait::{Reason, Wait};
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

pub(crate) fn run(terminal: &TerminalRef, run: Run) -> Result<CommandWaited> {
    let Run { cmd, wait_for_prompt, wait } = run;
    let wait_for_prompt = interrupt::capped(wait_for_prompt);
    check_command(&cmd)?;
    terminal.context.redacting(|| wait.regex())?;
    let mut link = terminal.link(Intent::Use)?;
    let snapshot = terminal.context.redacting(|| {
        let terms = terms_for(&terminal.context, &link.stored.record)?;
        let folder = terms.judge(&cmd, link.stored.status.leader.pid)?;
        let (owner, judged) = (terminal.context.actor.clone(), Some((terms, folder.into())));
        let submission = Submission { owner, cmd, wait_for_prompt, judged, own_shell_only: false };
        let (timeout, pins) = (wait.timeout.min(QUICK), Box::new(terminal.context.pins.clone()));
        terminal.order(&mut link, &Request::Run { submission, patience: timeout, pins })
    })?;
    let id = snapshot.command.as_ref().map(|command| command.id);
    let id = id.ok_or_else(|| Error::io("follow the command", "its keeper has forgotten it"))?;
    link.command = Some(id);
    let waited = follow(terminal, &mut link, snapshot, &wait)
        .map_err(|error| error.about(format_args!("command {id}")))?;
    if waited.command.state != CommandState::Running {
        return Ok(waited);
    }
    // From here on its end gives an event. If that came just before, it is for us to tell.
    match link.order(&Request::Release(id), Some(Duration::from_secs(5))) {
        Ok(last) if last.command.as_ref().is_none_or(|one| one.state != CommandState::Running) => {
            follow(terminal, &mut link, last, &wait)
        }
        _ => Ok(waited),
    }
}

pub(crate) fn wait(
    terminal: &TerminalRef,
    command: CommandId,
    wait: Wait,
) -> Result<CommandWaited> {
    let mut link = terminal.link(Intent::Read)?;
    link.command = Some(command);
    let snapshot = link.look(true)?;
    follow(terminal, &mut link, snapshot, &wait)
}

pub(crate) fn cancel(terminal: &TerminalRef, command: CommandId) -> Result<CommandInfo> {
    let mut link = terminal.link(Intent::Use)?;
    link.command = Some(command);
    let mut snapshot = link.look(false)?;
    let asked = complete(terminal, &link, &mut snapshot)?;
    check_owns(&terminal.context, &asked.owner, format_args!("cancel command {command}"))?;
    if asked.state == CommandState::Running {
        terminal.order(
            &mut link,
            &Request::Cancel { actor: terminal.context.actor.clone(), command },
        )?;
    }
    Ok(wait(terminal, command, Wait::new().timeout(Duration::ZERO))?.command)
}

fn follow(
    terminal: &TerminalRef,
    link: &mut Link,
    mut snapshot: Snapshot,
    wait: &Wait,
) -> Result<CommandWaited> {
    let started = Instant::now();
    let first_line = complete(terminal, link, &mut snapshot)?.first_line;
    let since = wait.since.map_or(first_line, |since| since.max(first_line));
    let has_write = snapshot.tail.last_write.as_ref().is_some_and(|write| write.line >= first_line);
    let search_from = Some(since).filter(|_| wait.since.is_some() || !has_write);
    let (reason, mut snapshot, lines) =
        wait.run(link, snapshot, search_from, started, |link, snapshot| {
            complete(terminal, link, snapshot).map(drop)
        })?;
    let command = complete(terminal, link, &mut snapshot)?;
    let output = Output::new(&link.stored, &snapshot, &lines, wait.poll().since(since))?;
    let command = CommandInfo {
        command: command.id,
        terminal: terminal.name.clone(),
        cmd: brief_command(&command.cmd, wait.max_chars),
        owner: command.owner,
        state: command.state,
        exit_code: command.exit_code,
        output: output.output,
        omitted_lines: output.omitted_lines,
        omitted_chars: output.omitted_chars,
        redactions: output.redactions,
        first_line,
        next_offset: output.next_offset,
        waiting_for_input: snapshot.waiting_for_input,
        human_input: command.human_input,
        subshell: command.subshell,
        remote: command.remote,
        screen: output.screen,
    };
    Ok(CommandWaited { reason, command })
}

/// Makes `snapshot` be about the link's command, from the disk if no keeper has told of it.
fn complete(terminal: &TerminalRef, link: &Link, snapshot: &mut Snapshot) -> Result<Command> {
    // A keeper knows the command that runs. The disk may have had no room for an earlier one's end.
    let is_forgotten = snapshot.command.is_none() && !snapshot.is_from_disk();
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
                        terminal.name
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
