//! The commands that a terminal has run, and carrying its history over to a new shell.

use std::io;

use super::rolling::Rolling;
use super::{Folder, LogReader, LogWriter, Stored, files};
use crate::model::{Command, CommandId, CommandState};

/// A line when a command starts and another when it ends.
pub(super) const COMMANDS: Rolling =
    Rolling { name: "commands.jsonl", older: "commands.old.jsonl", bytes: 1 << 20 };

impl Folder {
    /// The last that was saved of this command or, for `None`, of any.
    pub(crate) fn command(&self, id: Option<CommandId>) -> io::Result<Option<Command>> {
        let mut found = None;
        COMMANDS.read_back(self.path(), |command: Command| {
            found = id.is_none_or(|id| id == command.id).then_some(command);
            found.is_none()
        })?;
        Ok(found)
    }

    /// Takes over the history of an `earlier` shell. Returns the next line's and command's numbers.
    pub(crate) fn inherit(&self, earlier: &Stored, log: &mut LogWriter) -> io::Result<(u64, u64)> {
        let end = LogReader::open(&earlier.folder)?.end();
        log.inherit(&earlier.folder)?;
        let live = earlier.tail()?.live;
        let first = end.max(live.first);
        let unsaved = live.numbered().filter(|&(number, _)| number >= first).map(|(_, line)| line);
        let lines: Vec<&str> = unsaved.chain(["[okami] a new shell starts here", ""]).collect();
        log.append(first, &lines.join("\n"));
        let next_line = first + lines.len() as u64 - 1;

        for name in [COMMANDS.name, COMMANDS.older] {
            files::optional(std::fs::copy(earlier.folder.join(name), self.join(name)))?;
        }
        let last = self.command(None)?;
        if let Some(unended) = last.clone().filter(|last| last.state == CommandState::Running) {
            let lost =
                Command { state: CommandState::Lost, end_line: Some(next_line - 1), ..unended };
            COMMANDS.open(self.path())?.append(&serde_json::to_vec(&lost)?)?;
        }
        Ok((next_line, last.map_or(1, |last| last.id.0 + 1)))
    }
}
