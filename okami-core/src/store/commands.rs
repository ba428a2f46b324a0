//! Carrying a terminal's lines and commands over to its next shell.

use std::io;

use super::files;
use super::folder::{COMMANDS, Folder, Stored};
use super::log::{LogReader, LogWriter};
use crate::model::{Command, CommandState};

/// Gives `folder` the history of an `earlier` shell. Returns the next line's and command's numbers.
pub(super) fn inherit(
    folder: &Folder,
    earlier: &Stored,
    log: &mut LogWriter,
) -> io::Result<(u64, u64)> {
    let live = earlier.tail()?.live;
    let first = LogReader::open(&earlier.folder)?.end().max(live.first);
    log.inherit(&earlier.folder, first)?;
    let unsaved = live.numbered().filter(|&(number, _)| number >= first).map(|(_, line)| line);
    let lines: Vec<&str> = unsaved.chain(["[okami] a new shell starts here", ""]).collect();
    log.append(first, &lines.join("\n"));
    let next_line = first + lines.len() as u64 - 1;

    for name in [COMMANDS.name, COMMANDS.older] {
        files::optional(std::fs::copy(earlier.folder.join(name), folder.join(name)))?;
    }
    let last = folder.command(None)?;
    if let Some(unended) = last.clone().filter(|last| last.state == CommandState::Running) {
        let lost = Command { state: CommandState::Lost, end_line: Some(next_line - 1), ..unended };
        COMMANDS.open(folder.path())?.append(serde_json::to_vec(&lost)?)?;
    }
    Ok((next_line, last.map_or(1, |last| last.id.0 + 1)))
}
