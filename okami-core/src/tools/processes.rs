//! The tools for processes. Each doc comment here is what a model reads.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{Given, Seconds};
use super::{Call, Effect, Tool};
use crate::session::DEFAULT_SIZE;
use crate::{
    Error, Events, Input, List, Log, Poll, Process, ProcessInfo, Reason, Result, Signal, Start,
    Wait, Workspace, interrupt,
};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::of::<ProcessStart>(),
        Tool::of::<ProcessWrite>(),
        Tool::of::<ProcessPoll>(),
        Tool::of::<ProcessWait>(),
        Tool::of::<ProcessLog>(),
        Tool::of::<ProcessList>(),
        Tool::of::<ProcessSignal>(),
        Tool::of::<ProcessKill>(),
        Tool::of::<RunShell>(),
        Tool::of::<EventsWait>(),
    ]
}

type Env = Option<BTreeMap<String, String>>;

fn command(cmd: String, cwd: Option<String>, env: Env) -> Start {
    let start = Start::new(cmd).given::<String>(cwd, Start::cwd);
    env.into_iter().flatten().fold(start, |start, (name, value)| start.env(name, value))
}

pub(super) fn size(cols: Option<u64>, rows: Option<u64>) -> (u16, u16) {
    let side = |given: Option<u64>, default| {
        given.map_or(default, |n| u16::try_from(n).unwrap_or(u16::MAX))
    };
    (side(cols, DEFAULT_SIZE.0), side(rows, DEFAULT_SIZE.1))
}

pub(super) fn typed(
    data: Option<String>,
    submit: Option<bool>,
    keys: Option<Vec<String>>,
    eof: bool,
) -> Result<Input> {
    let keys = keys.unwrap_or_default();
    let only_data = keys.is_empty() && !eof;
    let input = match data {
        None if only_data && submit != Some(true) => {
            return Err(Error::invalid("there is nothing to write; give data or keys"));
        }
        // Empty data alone is a bare Enter. Beside keys, it is only an argument left blank.
        data if submit != Some(false)
            && (only_data || data.as_ref().is_some_and(|text| !text.is_empty())) =>
        {
            Input::line(data.unwrap_or_default())
        }
        data => Input::text(data.unwrap_or_default()),
    };
    let input = input.then_keys(keys);
    Ok(if eof { input.then_eof() } else { input })
}

pub(super) fn wait(
    timeout: Option<Seconds>,
    pattern: Option<String>,
    since: Option<u64>,
    max_chars: Option<usize>,
) -> Wait {
    Wait::new()
        .given(timeout, Wait::timeout)
        .given::<String>(pattern, Wait::pattern)
        .given(since, Wait::since)
        .given(max_chars, Wait::max_chars)
}

/// Start a command in the background and return at once: a server, a long build or a REPL. It goes
/// on after you do. Use process_wait to learn how it ends or when it is ready.
#[derive(Deserialize, JsonSchema)]
struct ProcessStart {
    /// A bash command line. Do not end it with &.
    cmd: String,
    /// Get an event from events_wait when it ends.
    notify: Option<bool>,
    /// Regular expressions. Each matching line of output gives an event.
    watch: Option<Vec<String>>,
    /// Run it on a terminal, so that process_write can type at it.
    interactive: Option<bool>,
    /// A name to use in place of its id.
    name: Option<String>,
    /// The folder to run in; the workspace by default.
    cwd: Option<String>,
    /// Variables to add to its environment.
    env: Env,
    /// End it when this host goes away.
    ephemeral: Option<bool>,
    /// End it after this many seconds.
    max_runtime: Option<Seconds>,
    /// The terminal's width if it is interactive; 120 by default.
    #[schemars(range(min = 1))]
    cols: Option<u64>,
    /// The terminal's height if it is interactive; 40 by default.
    #[schemars(range(min = 1))]
    rows: Option<u64>,
}

impl Call for ProcessStart {
    const NAME: &str = "process_start";
    const EFFECT: Effect = Effect::Runs;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let (cols, rows) = size(self.cols, self.rows);
        let start = command(self.cmd, self.cwd, self.env)
            .size(cols, rows)
            .interactive(self.interactive.unwrap_or(false))
            .given(self.notify, Start::notify)
            .given::<String>(self.name, Start::name)
            .given(self.ephemeral, Start::ephemeral)
            .given(self.max_runtime, Start::max_runtime);
        workspace.start(self.watch.into_iter().flatten().fold(start, Start::watch))?.info()
    }
}

/// Type at an interactive process that you started: data, Enter, keys and end of file, in that
/// order. Then use process_wait to get its answer.
#[derive(Deserialize, JsonSchema)]
struct ProcessWrite {
    /// The process's id or name.
    id: String,
    /// The text to type.
    data: Option<String>,
    /// Press Enter after data; true by default.
    submit: Option<bool>,
    /// Keys to press, such as "C-c", "Up", "Escape", "Tab" or "Enter".
    keys: Option<Vec<String>>,
    /// Send end of file last.
    eof: Option<bool>,
}

impl Call for ProcessWrite {
    const NAME: &str = "process_write";
    const EFFECT: Effect = Effect::Runs;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        workspace.process(&self.id)?.write(typed(
            self.data,
            self.submit,
            self.keys,
            self.eof.unwrap_or(false),
        )?)
    }
}

/// Get a process's state and its last 20 lines, without waiting.
#[derive(Deserialize, JsonSchema)]
struct ProcessPoll {
    /// The process's id or name.
    id: String,
    /// Get the lines from this number on instead, such as an earlier next_offset.
    since: Option<u64>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for ProcessPoll {
    const NAME: &str = "process_poll";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let poll =
            Poll::new().given(self.since, Poll::since).given(self.max_chars, Poll::max_chars);
        workspace.process(&self.id)?.poll(poll)
    }
}

/// Wait until a process ends, prints a line that matches pattern, or waits for input; reason says
/// which. Only exit_code tells of success: a timeout or silence does not, and leaves it running.
#[derive(Deserialize, JsonSchema)]
struct ProcessWait {
    /// The process's id or name.
    id: String,
    /// The most seconds to wait; 30 by default.
    timeout: Option<Seconds>,
    /// A regular expression, sought in what came after your last write, or else in all output.
    pattern: Option<String>,
    /// Search and return the lines from this number on instead, such as an earlier next_offset.
    since: Option<u64>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for ProcessWait {
    const NAME: &str = "process_wait";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let wait = wait(self.timeout, self.pattern, self.since, self.max_chars);
        workspace.process(&self.id)?.wait(wait)
    }
}

/// Read or search a process's whole output, a page at a time. Go on from next_offset.
#[derive(Deserialize, JsonSchema)]
struct ProcessLog {
    /// The process's id or name.
    id: String,
    /// The first line's number, from 0. A negative one counts from the end.
    offset: Option<i64>,
    /// The most lines to return; 200 by default.
    limit: Option<usize>,
    /// A regular expression. Only matching lines are returned.
    grep: Option<String>,
    /// Skip this many characters of the first line, such as an earlier next_column.
    column: Option<usize>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for ProcessLog {
    const NAME: &str = "process_log";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let log = Log::new()
            .given(self.offset, Log::offset)
            .given(self.limit, Log::limit)
            .given::<String>(self.grep, Log::grep)
            .given(self.column, Log::column)
            .given(self.max_chars, Log::max_chars);
        workspace.process(&self.id)?.log(log)
    }
}

/// List the workspace's processes: those that run first, then the newest.
#[derive(Deserialize, JsonSchema)]
struct ProcessList {
    /// Only those in this state: running, stopped, exited or lost.
    state: Option<String>,
    /// The most to return; 20 by default.
    limit: Option<usize>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for ProcessList {
    const NAME: &str = "process_list";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let state = self.state.map(|state| state.parse::<crate::Phase>()).transpose()?;
        workspace.list(
            List::new()
                .given(state, List::state)
                .given(self.limit, List::limit)
                .given(self.max_chars, List::max_chars),
        )
    }
}

/// Send a signal to a process that you started. To be sure that it ends, use process_kill.
#[derive(Deserialize, JsonSchema)]
struct ProcessSignal {
    /// The process's id or name.
    id: String,
    /// TERM (the default), INT, HUP, KILL, USR1, USR2, CONT, STOP or QUIT.
    signal: Option<String>,
}

impl Call for ProcessSignal {
    const NAME: &str = "process_signal";
    const EFFECT: Effect = Effect::Ends;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let signal = self.signal.map_or(Ok(Signal::Term), |name| name.parse())?;
        workspace.process(&self.id)?.signal(signal)
    }
}

/// End a process that you started and all its descendants, survivors included. It returns once
/// every one is gone.
#[derive(Deserialize, JsonSchema)]
struct ProcessKill {
    /// The process's id or name.
    id: String,
    /// The seconds between TERM and KILL; 5 by default.
    grace: Option<Seconds>,
}

impl Call for ProcessKill {
    const NAME: &str = "process_kill";
    const EFFECT: Effect = Effect::Ends;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let process = workspace.process(&self.id)?;
        let grace = self.grace.map_or(Process::GRACE, Duration::from);
        let patience = interrupt::capped(grace);
        if patience == grace {
            return Ok(Killed { reason: None, process: process.kill(grace)? });
        }
        // The caller cannot wait that long, and the process is still owed all of its grace.
        let (killing, (done, result)) = (process.clone(), mpsc::channel());
        std::thread::Builder::new()
            .spawn(move || done.send(killing.kill(grace)).is_ok())
            .map_err(|error| Error::io("start a thread", error))?;
        Ok(match result.recv_timeout(patience) {
            Ok(killed) => Killed { reason: None, process: killed? },
            Err(_) => Killed { reason: Some(Reason::Timeout), process: process.info()? },
        })
    }
}

#[derive(Serialize)]
struct Killed {
    /// Set if the kill goes on.
    #[serde(flatten)]
    reason: Option<Reason>,
    #[serde(flatten)]
    process: ProcessInfo,
}

/// Run a command and return its output and exit_code. It gets no input. Past the timeout it goes on
/// as a process: use its id with process_wait or process_kill.
#[derive(Deserialize, JsonSchema)]
struct RunShell {
    /// A bash command line.
    cmd: String,
    /// The most seconds to wait; 30 by default.
    timeout: Option<Seconds>,
    /// The folder to run in; the workspace by default.
    cwd: Option<String>,
    /// Variables to add to its environment.
    env: Env,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for RunShell {
    const NAME: &str = "run_shell";
    const EFFECT: Effect = Effect::Runs;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let wait =
            Wait::new().given(self.timeout, Wait::timeout).given(self.max_chars, Wait::max_chars);
        workspace.run(command(self.cmd, self.cwd, self.env), wait)
    }
}

/// Get the events of your processes, from notify and watch, waiting if there is none yet. Pass the
/// cursor that it returns to the next call.
#[derive(Deserialize, JsonSchema)]
struct EventsWait {
    /// Where to go on from. "now" skips the past; by default it starts at the oldest event.
    cursor: Option<String>,
    /// The most seconds to wait; 30 by default.
    timeout: Option<Seconds>,
    /// The most events to return; 100 by default.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for EventsWait {
    const NAME: &str = "events_wait";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let cursor = self.cursor.map(|cursor| cursor.parse::<crate::EventCursor>()).transpose()?;
        let events = Events::new()
            .given(cursor, Events::cursor)
            .given(self.timeout, Events::timeout)
            .given(self.limit, Events::limit)
            .given(self.max_chars, Events::max_chars);
        workspace.events(events)
    }
}
