//! `okami process start` and `write`, and the line that says how a process stands.

use std::path::PathBuf;

use okami_core::{ErrorCode, Input, KilledBy, ProcessInfo, Start, Workspace, shell_line};

use crate::args;
use crate::failure::{Failure, Result};
use crate::output;
use crate::table::count;

/// One word is a shell line, and several are an argument list.
pub(super) fn command_line(words: &[String]) -> Result<String> {
    Ok(match words {
        [line] => line.clone(),
        words => shell_line(words.iter().map(String::as_str))?,
    })
}

/// A path from the current folder, or that folder.
pub(super) fn absolute(path: Option<PathBuf>) -> Result<PathBuf> {
    std::path::absolute(path.unwrap_or_else(|| ".".into())).map_err(|error| {
        Failure::new(
            ErrorCode::InvalidArgument,
            format_args!("cannot find the folder to run in: {error}"),
        )
    })
}

pub(super) fn start(workspace: &Workspace, given: args::Start, json: bool) -> Result<()> {
    let (cmd, cwd) = (command_line(&given.cmd)?, absolute(given.cwd)?);
    let mut start = Start::new(cmd).cwd(cwd).interactive(given.interactive).notify(given.notify);
    start = given.watch.into_iter().fold(start, Start::watch);
    start = given.name.into_iter().fold(start, Start::name);
    start = given.max_runtime.into_iter().fold(start, Start::max_runtime);
    super::warn_of_settings(workspace);
    let process = workspace.start(start)?;
    if json { output::print_json(&process.info()?) } else { output::print_lines(process.id()) }
}

pub(super) fn write(workspace: &Workspace, given: args::Write, json: bool) -> Result<()> {
    let input = match given.text {
        Some(text) if !given.no_submit => Input::line(text),
        text => Input::text(text.unwrap_or_default()),
    };
    let input = input.then_keys(given.key);
    let written =
        workspace.process(&given.id)?.write(if given.eof { input.then_eof() } else { input })?;
    if json { output::print_json(&written) } else { Ok(()) }
}

pub(super) fn report(info: &ProcessInfo, json: bool) -> Result<()> {
    if json { output::print_json(info) } else { output::print_lines(&summary(info)) }
}

/// Such as `web (a1b2c3d4): exited 0, with 1 survivor`.
pub(super) fn summary(info: &ProcessInfo) -> String {
    let who =
        info.name.as_ref().map_or(info.id.to_string(), |name| format!("{name} ({})", info.id));
    let details = [
        (info.waiting_for_input == Some(true)).then(|| "waiting for input".to_owned()),
        (info.killed_by == Some(KilledBy::MaxRuntime)).then(|| "past its time limit".to_owned()),
        (info.survivors > 0)
            .then(|| format!("with {}", count(info.survivors as u64, "survivor", "survivors"))),
    ];
    details
        .into_iter()
        .flatten()
        .fold(format!("{who}: {}", info.state), |line, detail| format!("{line}, {detail}"))
}
