//! The tools for terminals, and for the graph that says who reaches them. Each doc comment here is what a model reads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arguments::{Given, Seconds};
use super::processes::{size, typed};
use super::{Call, Effect, Tool};
use crate::{Error, Log, OpenTerminal, Result, Run, View, Wait, Workspace, interrupt};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::of::<TerminalOpen>(),
        Tool::of::<TerminalList>(),
        Tool::of::<TerminalRead>(),
        Tool::of::<TerminalRun>(),
        Tool::of::<TerminalWait>(),
        Tool::of::<TerminalCancel>(),
        Tool::of::<TerminalWrite>(),
        Tool::of::<TerminalClose>(),
        Tool::of::<GraphRead>(),
    ]
}

/// Open a long-lived shell that you share with the person, or get the one of that name. Its folder
/// and variables last from one command to the next.
#[derive(Deserialize, JsonSchema)]
struct TerminalOpen {
    /// The terminal's name.
    name: String,
    /// The shell to run; the user's own by default.
    shell: Option<String>,
    /// The folder to start in; the workspace by default.
    cwd: Option<String>,
    /// Its width; 120 by default.
    #[schemars(range(min = 1))]
    cols: Option<u64>,
    /// Its height; 40 by default.
    #[schemars(range(min = 1))]
    rows: Option<u64>,
    /// Close it when this host goes away, unless the person has typed in it.
    ephemeral: Option<bool>,
    /// false skips the user's rc files.
    rc: Option<bool>,
}

impl Call for TerminalOpen {
    const NAME: &str = "terminal_open";
    // Its shell can be any program, and reads start-up files.
    const EFFECT: Effect = Effect::Runs;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let (cols, rows) = size(self.cols, self.rows);
        let open = OpenTerminal::new(self.name)
            .size(cols, rows)
            .given::<String>(self.shell, OpenTerminal::shell)
            .given::<String>(self.cwd, OpenTerminal::cwd)
            .given(self.ephemeral, OpenTerminal::ephemeral)
            .given(self.rc, OpenTerminal::rc);
        workspace.open_terminal(open)?.info()
    }
}

/// List the terminals that you reach, open and closed. One takes a command when its input is "free".
#[derive(Deserialize, JsonSchema)]
struct TerminalList {}

impl Call for TerminalList {
    const NAME: &str = "terminal_list";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        Ok(json!({"terminals": workspace.terminals()?}))
    }
}

/// Read a terminal. Use screen for what the person sees now, tail for recent output, and buffer to
/// page through all of it.
#[derive(Deserialize, JsonSchema)]
struct TerminalRead {
    /// The terminal's name.
    terminal: String,
    /// screen (the default), tail or buffer.
    view: Option<String>,
    /// For tail: how many lines; 50 by default.
    lines: Option<u64>,
    /// For buffer: the first line's number, from 0. A negative one counts from the end.
    offset: Option<i64>,
    /// For buffer: the most lines to return; 200 by default.
    limit: Option<usize>,
    /// For buffer: a regular expression. Only matching lines are returned.
    grep: Option<String>,
    /// For buffer: skip this many characters of the first line.
    column: Option<usize>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for TerminalRead {
    const NAME: &str = "terminal_read";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let view = match self.view.map(|view| view.trim().to_lowercase()).as_deref() {
            None | Some("screen") => View::screen(),
            Some("tail") => View::tail(self.lines.unwrap_or(50)),
            Some("buffer") => {
                let page = Log::new().given(self.offset, Log::offset).given(self.limit, Log::limit);
                View::buffer(
                    page.given::<String>(self.grep, Log::grep).given(self.column, Log::column),
                )
            }
            Some(other) => {
                return Err(Error::invalid(format!(
                    "there is no view {other:?}; use screen, tail or buffer"
                )));
            }
        };
        workspace.terminal(&self.terminal)?.read(view.given(self.max_chars, View::max_chars))
    }
}

/// Run a command in a terminal and get its output and exit_code. The person comes first: on
/// human_typing or busy nothing ran, so retry with wait_for_prompt or open another terminal. While
/// state is running it has not ended, whatever it printed.
#[derive(Deserialize, JsonSchema)]
struct TerminalRun {
    /// The terminal's name.
    terminal: String,
    /// The command, in the language of the terminal's shell.
    cmd: String,
    /// The most seconds to wait for its end; 30 by default. It then goes on.
    timeout: Option<Seconds>,
    /// The most seconds to wait for a free prompt; 0 by default.
    wait_for_prompt: Option<Seconds>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for TerminalRun {
    const NAME: &str = "terminal_run";
    const EFFECT: Effect = Effect::Runs;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let wait =
            Wait::new().given(self.timeout, Wait::timeout).given(self.max_chars, Wait::max_chars);
        let for_prompt = self.wait_for_prompt.map(|seconds| interrupt::capped(seconds.into()));
        workspace
            .terminal(&self.terminal)?
            .run(Run::new(self.cmd).wait(wait).given(for_prompt, Run::wait_for_prompt))
    }
}

/// Wait until a terminal's command ends, prints a line that matches pattern, or waits for input.
#[derive(Deserialize, JsonSchema)]
struct TerminalWait {
    /// The terminal's name.
    terminal: String,
    /// The command's id, such as "c7".
    command: String,
    /// The most seconds to wait; 30 by default, and 0 only asks.
    timeout: Option<Seconds>,
    /// A regular expression, sought in what came after your last write, or else in all its output.
    pattern: Option<String>,
    /// Search and return the lines from this number on instead, such as an earlier next_offset.
    since: Option<u64>,
    /// The most text to return; 16000 by default.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
}

impl Call for TerminalWait {
    const NAME: &str = "terminal_wait";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        let wait = super::processes::wait(self.timeout, self.pattern, self.since, self.max_chars);
        workspace.terminal(&self.terminal)?.wait(self.command.parse()?, wait)
    }
}

/// Interrupt a command of yours, and return once it has ended. The shell lives on.
#[derive(Deserialize, JsonSchema)]
struct TerminalCancel {
    /// The terminal's name.
    terminal: String,
    /// The command's id, such as "c7".
    command: String,
}

impl Call for TerminalCancel {
    const NAME: &str = "terminal_cancel";
    const EFFECT: Effect = Effect::Ends;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        workspace.terminal(&self.terminal)?.cancel(self.command.parse()?)
    }
}

/// Type at your own running command: data, Enter and keys, in that order. To run a command, use
/// terminal_run.
#[derive(Deserialize, JsonSchema)]
struct TerminalWrite {
    /// The terminal's name.
    terminal: String,
    /// The text to type.
    data: Option<String>,
    /// Press Enter after data; true by default.
    submit: Option<bool>,
    /// Keys to press, such as "C-d", "Up", "Escape" or "Enter".
    keys: Option<Vec<String>>,
}

impl Call for TerminalWrite {
    const NAME: &str = "terminal_write";
    const EFFECT: Effect = Effect::Runs;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        workspace.terminal(&self.terminal)?.write(typed(self.data, self.submit, self.keys, false)?)
    }
}

/// Close a terminal that you opened, unless the person is using it. Its history stays readable.
#[derive(Deserialize, JsonSchema)]
struct TerminalClose {
    /// The terminal's name.
    terminal: String,
}

impl Call for TerminalClose {
    const NAME: &str = "terminal_close";
    const EFFECT: Effect = Effect::Ends;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        workspace.terminal(&self.terminal)?.close()
    }
}

/// See the agents, terminals, files, specifications and schedules that you are connected to. A
/// connection's env is a variable in that terminal with the file's path. With the guardrail
/// terminal_read_only you can only read that terminal. Only the person changes these.
#[derive(Deserialize, JsonSchema)]
struct GraphRead {}

impl Call for GraphRead {
    const NAME: &str = "graph_read";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, workspace: &Workspace) -> Result<impl Serialize> {
        workspace.graph()
    }
}
