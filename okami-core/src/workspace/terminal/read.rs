//! The three views of a terminal.

use serde::Serialize;

use super::{Intent, PROMPT_PATIENCE, Terminal, TerminalInfo};
use crate::workspace::lines::Lines;
use crate::workspace::page::page;
use crate::workspace::{Log, LogPage, MAX_CHARS, Output, Poll, clip};
use crate::{Result, redact};

/// What [`Terminal::read`] returns.
#[derive(Debug, Clone)]
#[must_use]
pub struct View {
    part: Part,
    max_chars: usize,
}

#[derive(Debug, Clone)]
enum Part {
    Screen,
    Tail(u64),
    Buffer(Log),
}

impl View {
    /// What the person sees now. For a closed terminal, its last screenful of lines.
    pub fn screen() -> View {
        View { part: Part::Screen, max_chars: MAX_CHARS }
    }

    /// The last lines of its history.
    pub fn tail(lines: u64) -> View {
        View { part: Part::Tail(lines), ..View::screen() }
    }

    /// A page of its whole history, under that page's own cap.
    pub fn buffer(page: Log) -> View {
        View { part: Part::Buffer(page), ..View::screen() }
    }

    /// The cap on the text, instead of 16,000 characters.
    pub fn max_chars(self, max_chars: usize) -> View {
        let part = match self.part {
            Part::Buffer(page) => Part::Buffer(page.max_chars(max_chars)),
            other => other,
        };
        View { part, max_chars }
    }
}

/// A cell of the screen, counted from 0 at the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// Its row.
    pub row: u16,
    /// Its column.
    pub col: u16,
}

/// The result of [`Terminal::read`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TerminalText {
    /// The terminal.
    #[serde(flatten)]
    pub terminal: TerminalInfo,
    /// The text, and its place in the history. For the screen, the place is that of the cursor's line.
    #[serde(flatten)]
    pub page: LogPage,
    /// The lines that the cap cut from the screen's end or the tail's middle.
    pub omitted_lines: u64,
    /// For the screen of an open terminal, where the cursor is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Position>,
}

impl Terminal {
    /// One view of it, open or closed.
    ///
    /// # Errors
    ///
    /// As [`Process::log`](crate::Process::log).
    pub fn read(&self, view: View) -> Result<TerminalText> {
        let mut link = self.link(Intent::Read)?;
        let snapshot = link.inspect(&self.workspace.actor, PROMPT_PATIENCE)?;
        let (terminal, lines) = (
            TerminalInfo::new(&self.workspace, &link.stored, &snapshot),
            Lines::open(&link.stored, &snapshot)?,
        );
        let (total_lines, next_offset) = (lines.total(), lines.finished);
        let blank = LogPage {
            offset: next_offset,
            next_offset,
            total_lines,
            dropped_lines: lines.dropped(),
            ..LogPage::default()
        };
        let count = match (view.part, &snapshot.desk) {
            (Part::Buffer(log), _) => {
                return Ok(TerminalText {
                    terminal,
                    page: page(&lines, &log)?,
                    omitted_lines: 0,
                    cursor: None,
                });
            }
            (Part::Screen, Some(desk)) => {
                let whole = desk.screen.trim_end();
                let (text, omitted_chars) = clip(whole, view.max_chars);
                let omitted_lines = (whole.lines().count() - text.lines().count()) as u64;
                let (page, (row, col)) = (
                    LogPage {
                        text: text.to_owned(),
                        omitted_chars,
                        redactions: redact::count(text),
                        ..blank
                    },
                    desk.cursor,
                );
                return Ok(TerminalText {
                    terminal,
                    page,
                    omitted_lines,
                    cursor: Some(Position { row, col }),
                });
            }
            (Part::Screen, None) => terminal.rows.into(),
            (Part::Tail(count), _) => count,
        };
        let offset = total_lines.saturating_sub(count);
        let tail = Output::new(
            &link.stored,
            &snapshot,
            &lines,
            Poll::new().since(offset).max_chars(view.max_chars),
        )?;
        let page = LogPage {
            redactions: redact::count(&tail.output),
            text: tail.output,
            offset,
            omitted_chars: tail.omitted_chars,
            ..blank
        };
        Ok(TerminalText { terminal, page, omitted_lines: tail.omitted_lines, cursor: None })
    }
}
