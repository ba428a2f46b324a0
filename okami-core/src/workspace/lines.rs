//! A process's whole output by line number: the log on disk, then the live lines.

use std::ops::ControlFlow;

use crate::session::Snapshot;
use crate::store::{LogReader, Stored};
use crate::transcript::{Live, Tail};
use crate::{Error, Result, interrupt};

pub(super) struct OutputLines {
    log: LogReader,
    /// With only the live lines that the log does not have yet.
    pub tail: Tail,
    /// The number of the first line that is unfinished or still to come.
    pub finished: u64,
    /// The number after the last line that counts.
    end: u64,
}

impl OutputLines {
    /// Call it after taking `snapshot`, so that the log has all that was final by then.
    pub(super) fn open(stored: &Stored, snapshot: &Snapshot) -> Result<OutputLines> {
        let is_all_live = snapshot
            .command
            .as_ref()
            .is_some_and(|it| it.first_line >= snapshot.tail.live.first && !snapshot.is_from_disk);
        let log = if is_all_live {
            LogReader::default()
        } else {
            LogReader::open(&stored.folder).map_err(unreadable)?
        };
        let mut tail = snapshot.tail.clone();
        let Live { first, lines, cursor } = &mut tail.live;
        let overtaken = log.end().saturating_sub(*first);
        lines.drain(..overtaken.min(lines.len() as u64) as usize);
        *first += overtaken;
        let unfinished = cursor.line.max(*first);
        let more_can_come = stored.kept && !snapshot.status.is_over();
        let finished =
            if more_can_come { unfinished.min(tail.live.end()) } else { tail.live.end() };
        // If the snapshot is about a command, what came after that is not its output.
        let end = match &snapshot.command {
            Some(command) => {
                command.end_line.unwrap_or(snapshot.tail.live.end()).min(tail.live.end())
            }
            None => tail.live.end(),
        };
        tail.live.lines.truncate(end.saturating_sub(tail.live.first) as usize);
        let has_ended = snapshot.command.as_ref().is_some_and(|command| command.end_line.is_some());
        Ok(OutputLines {
            log,
            tail,
            finished: if has_ended { end } else { finished.min(end) },
            end,
        })
    }

    pub(super) fn total(&self) -> u64 {
        self.end
    }

    /// How many lines the cap or a full disk has cost.
    pub(super) fn dropped(&self) -> Result<u64> {
        Ok(self.tail.live.first.saturating_sub(self.log.kept().map_err(unreadable)?))
    }

    /// Shows `visit` each line that is kept, from number `from` on, until it breaks.
    pub(super) fn scan(
        &self,
        from: u64,
        mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
    ) -> Result<()> {
        if self.scan_final(from, &mut visit)?.is_continue() {
            let mut live = self.tail.live.numbered().filter(|&(number, _)| number >= from);
            let _ = live.try_for_each(|(number, line)| visit(number, line));
        }
        Ok(())
    }

    /// The same, without the live lines.
    pub(super) fn scan_final(
        &self,
        from: u64,
        mut visit: impl FnMut(u64, &str) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let mut asked = Ok(None);
        let flow = self.log.scan(from, &mut |number, line| {
            // A search of a long log takes as long as a wait.
            if number % 256 == 255 {
                asked = interrupt::check();
            }
            if number < self.end && asked.is_ok() {
                visit(number, line)
            } else {
                ControlFlow::Break(())
            }
        });
        asked.and(flow.map_err(unreadable))
    }
}

fn unreadable(error: std::io::Error) -> Error {
    Error::io("read the log", error)
}
