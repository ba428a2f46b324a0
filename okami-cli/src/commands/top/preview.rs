//! Reading what the selected process shows.

use std::time::Duration;

use okami_core::{ErrorCode, Poll, ProcessId, Result, Workspace};
use unicode_width::UnicodeWidthChar;

use super::worker::with_timeout;
use crate::describe::is_live;
use crate::output::one_line;

/// The pause between two readings while output flows. It doubles while none does.
const FAST: Duration = Duration::from_millis(100);
const IDLE: Duration = Duration::from_secs(1);
/// What has ended prints no more.
const ENDED: Duration = Duration::from_secs(3600);

/// A process, and the room that there is to show it in.
#[derive(Clone, PartialEq)]
pub(super) struct PreviewRequest {
    pub id: ProcessId,
    pub cols: usize,
    pub rows: usize,
}

#[derive(Clone)]
pub(super) struct Preview {
    pub id: ProcessId,
    /// Inert rows that fit the room, or why there are none.
    pub rows: std::result::Result<Vec<String>, String>,
    /// How long to wait before the next.
    pub pause: Duration,
}

pub(super) struct Previewer {
    workspace: Workspace,
    last: Option<Preview>,
}

impl Previewer {
    pub(super) fn new(workspace: &Workspace) -> Previewer {
        Previewer { workspace: workspace.clone(), last: None }
    }

    pub(super) fn read(&mut self, request: PreviewRequest) -> Preview {
        let last = self.last.take().filter(|last| last.id == request.id);
        let (rows, has_ended) = match with_timeout(|| self.rows(&request)) {
            Ok((rows, has_ended)) => (Ok(rows), has_ended),
            Err(error) if error.code() == ErrorCode::Interrupted => {
                let known = last.as_ref().map(|last| last.rows.clone());
                (known.unwrap_or_else(|| Err("Waiting for its keeper…".into())), false)
            }
            Err(error) => (Err(error.to_string()), false),
        };
        let pause = match last {
            _ if has_ended => ENDED,
            Some(last) if last.rows == rows => (last.pause * 2).min(IDLE),
            _ => FAST,
        };
        self.last.insert(Preview { id: request.id, rows, pause }).clone()
    }

    /// The rows, and whether they are final.
    ///
    /// A terminal is polled as any process is. To read it as a terminal would ask its line editor
    /// whether the prompt is free, and a mere onlooker should send no key.
    fn rows(
        &self,
        &PreviewRequest { ref id, cols, rows }: &PreviewRequest,
    ) -> Result<(Vec<String>, bool)> {
        let process = self.workspace.process(id)?;
        // A cut keeps half of this from the end, and that still fills the room.
        let poll = Poll::new().max_chars(((cols + 1) * rows * 4).max(1 << 16));
        let mut polled = process.poll(poll)?;
        let count = polled.output.split('\n').count();
        if polled.screen.is_none() && polled.omitted_lines > 0 && count < rows {
            let total = polled.omitted_lines + count as u64;
            polled = process.poll(poll.since(total.saturating_sub(rows as u64)))?;
        }
        let shown = match &polled.screen {
            Some(screen) => screen.lines().take(rows).map(|row| one_line(row).into()).collect(),
            None => last_rows(&polled.output, cols, rows),
        };
        Ok((shown, !is_live(&polled.process)))
    }
}

/// The end of `text`, as a terminal of this size would show it.
fn last_rows(text: &str, cols: usize, rows: usize) -> Vec<String> {
    let from_end =
        text.trim_end().lines().rev().flat_map(|line| wrap(line, cols).into_iter().rev());
    let mut last: Vec<String> = from_end.take(rows).collect();
    last.reverse();
    last
}

fn wrap(line: &str, cols: usize) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for (index, part) in line.trim_end().split('\t').enumerate() {
        let tab = if index == 0 { 0 } else { 8 - used % 8 };
        for c in std::iter::repeat_n(' ', tab).chain(one_line(part).chars()) {
            let width = c.width().unwrap_or(0);
            if used + width > cols && used > 0 {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push(c);
            used += width;
        }
    }
    rows.push(row);
    rows
}

#[cfg(test)]
mod tests {
    use super::last_rows;

    #[test]
    fn lines_wrap_by_columns_and_the_last_rows_are_kept() {
        assert_eq!(last_rows("one\ntwo\n\n日本語日本\n", 5, 4), ["", "日本", "語日", "本"]);
        assert_eq!(last_rows("a\tb\x1b", 20, 4), ["a       b\\u{1b}"]);
        assert!(last_rows("", 5, 4).is_empty());
    }
}
