//! The agent's side of a shared terminal.

use std::collections::BTreeMap;

use okami_core::{OpenTerminal, Run, Wait};
use serde::Deserialize;
use serde_json::Value;

use crate::args::{self, Text, cells, need, seconds, with};
use crate::boundary::{answer, free, give};
use crate::cancel::{self, Cancel};
use crate::error::{Error, Fallible};
use crate::result::Json;
use crate::workspace::{Workspace, opened};

/// A named, long-lived shell that a person and agents share.
pub struct Terminal {
    workspace: okami_core::Workspace,
    inner: okami_core::Terminal,
}

impl Terminal {
    fn name(&self) -> (&'static str, Value) {
        ("terminal", self.inner.name().into())
    }
}

pub(crate) fn found(terminal: Option<&Terminal>) -> Fallible<&okami_core::Terminal> {
    Ok(&need(terminal, "terminal")?.inner)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OpenOptions {
    shell: Option<String>,
    rc: Option<bool>,
    cwd: Option<String>,
    env: BTreeMap<String, String>,
    cols: Option<u32>,
    rows: Option<u32>,
    ephemeral: bool,
    unisolated: bool,
}

/// Opens a terminal, or finds it open, and returns once its prompt is up. Options: `shell`, `rc`,
/// `cwd`, `env`, `cols`, `rows`, `ephemeral`, `unisolated`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_open(
    workspace: Option<&Workspace>,
    name: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Terminal>,
) -> Option<Box<Error>> {
    give(out, || {
        let workspace = opened(workspace)?.clone();
        let options: OpenOptions = options.parse("options")?;
        let open = OpenTerminal::new(name.required("name")?)
            .size(options.cols.map_or(120, cells), options.rows.map_or(40, cells))
            .rc(options.rc.unwrap_or(true))
            .ephemeral(options.ephemeral)
            .unisolated(options.unisolated);
        let open =
            with(with(open, options.shell, OpenTerminal::shell), options.cwd, OpenTerminal::cwd);
        let open = options.env.into_iter().fold(open, |open, (name, value)| open.env(name, value));
        Ok(Terminal { inner: cancel::under(cancel, || workspace.open_terminal(open))?, workspace })
    })
}

/// Finds a terminal, open or closed, by its name or its shell's id.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_find(
    workspace: Option<&Workspace>,
    reference: Text,
    out: Option<&mut *mut Terminal>,
) -> Option<Box<Error>> {
    give(out, || {
        let workspace = opened(workspace)?.clone();
        Ok(Terminal { inner: workspace.terminal(reference.required("reference")?)?, workspace })
    })
}

/// The terminal as it is now, with a view as `text`. Options are those of the tool `terminal_read`:
/// `view` ("screen", "tail" or "buffer"), `lines`, `offset`, `limit`, `grep`, `column`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_read(
    terminal: Option<&Terminal>,
    options: Text,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let terminal = need(terminal, "terminal")?;
        Ok(terminal.workspace.call("terminal_read", options.arguments(&[terminal.name()])?)?)
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunOptions {
    wait_for_prompt: Option<f64>,
    pattern: Option<String>,
    ends_on_input: Option<bool>,
    max_chars: Option<usize>,
}

/// Runs a command, if the prompt is free, and waits for it. Past `timeout` it goes on, and the
/// result's `command` is its id. Options: `wait_for_prompt`, `pattern`, `ends_on_input`, `max_chars`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_run(
    terminal: Option<&Terminal>,
    cmd: Text,
    timeout: f64,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let terminal = found(terminal)?;
        let options: RunOptions = options.parse("options")?;
        let wait =
            with(Wait::new().timeout(seconds(timeout, "timeout")?), options.pattern, Wait::pattern);
        let wait = with(wait, options.ends_on_input, Wait::ends_on_input);
        let run = Run::new(cmd.required("cmd")?)
            .wait_for_prompt(seconds(options.wait_for_prompt.unwrap_or(0.0), "wait_for_prompt")?)
            .wait(with(wait, options.max_chars, Wait::max_chars));
        cancel::under(cancel, || terminal.run(run))
    })
}

/// Waits for a command, such as "c7", as `okami_process_wait` does for a process.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_wait(
    terminal: Option<&Terminal>,
    command: Text,
    timeout: f64,
    pattern: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (terminal, command) = (found(terminal)?, command.required("command")?.parse()?);
        let wait = args::wait(timeout, &pattern, &options)?;
        cancel::under(cancel, || terminal.wait(command, wait))
    })
}

/// Interrupts a command, kills it if that does not do, and returns once it has ended.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_cancel(
    terminal: Option<&Terminal>,
    command: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let (terminal, command) = (found(terminal)?, command.required("command")?.parse()?);
        cancel::under(cancel, || terminal.cancel(command))
    })
}

/// Types the optional `text`, then Enter, at this actor's running command. Options: `submit`, `keys`.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_write(
    terminal: Option<&Terminal>,
    text: Text,
    options: Text,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        let terminal = need(terminal, "terminal")?;
        let arguments =
            options.arguments(&[terminal.name(), ("data", text.optional("text")?.into())])?;
        cancel::under(cancel, || terminal.workspace.call("terminal_write", arguments))
    })
}

/// Lets agents run commands in a shell that the person has opened in it, such as one over ssh.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_share(
    terminal: Option<&Terminal>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || found(terminal).and_then(|terminal| cancel::under(cancel, || terminal.share())))
}

/// Starts its shell anew. The history goes on, and viewers must attach again.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_restart(
    terminal: Option<&Terminal>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || {
        found(terminal).and_then(|terminal| cancel::under(cancel, || terminal.restart()))
    })
}

/// Ends its shell and all that runs in it. Its history stays readable.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_close(
    terminal: Option<&Terminal>,
    cancel: Option<&Cancel>,
    out: Option<&mut *mut Json>,
) -> Option<Box<Error>> {
    answer(out, || found(terminal).and_then(|terminal| cancel::under(cancel, || terminal.close())))
}

/// Frees the handle. The terminal stays open.
#[unsafe(no_mangle)]
pub extern "C" fn okami_terminal_free(terminal: Option<Box<Terminal>>) {
    free(terminal);
}
