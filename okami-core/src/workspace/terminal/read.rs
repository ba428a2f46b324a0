//! The three views of a terminal.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::info::TerminalInfo;
use super::reference::{PROMPT_TIMEOUT, TerminalRef};
use crate::client::Link;
use crate::model::{Highlight, from_name};
use crate::pending::Pending;
use crate::session::Snapshot;
use crate::transcript::Picture;
use crate::workspace::excerpt::{Output, Poll};
use crate::workspace::gate::Intent;
use crate::workspace::lines::OutputLines;
use crate::workspace::page::{Log, LogPage, page};
use crate::workspace::screen::picture_of;
use crate::workspace::text::{clip, clip_highlights};
use crate::{Error, Result, redact};

/// What [`Terminal::read`](crate::Terminal::read) returns.
#[derive(Debug, Clone, SmartDefault, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[must_use]
pub struct View {
    /// screen (the default), tail or buffer. Only buffer takes offset, limit, grep, context and column.
    #[serde(deserialize_with = "from_name")]
    view: ViewKind,
    /// For tail: how many lines; 50 by default.
    #[default(50)]
    lines: u64,
    #[serde(flatten)]
    page: Log,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ViewKind {
    #[default]
    Screen,
    Tail,
    Buffer,
}

impl FromStr for ViewKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<ViewKind> {
        match &*text.trim().to_lowercase() {
            "screen" => Ok(ViewKind::Screen),
            "tail" => Ok(ViewKind::Tail),
            "buffer" => Ok(ViewKind::Buffer),
            _ => Err(Error::invalid(format!(
                "there is no view {text:?}; use screen, tail or buffer"
            ))),
        }
    }
}

impl View {
    /// What the person sees now. For a closed terminal, its last screenful of lines.
    pub fn screen() -> View {
        View::default()
    }

    /// The last lines of its history.
    pub fn tail(lines: u64) -> View {
        View { view: ViewKind::Tail, lines, ..View::default() }
    }

    /// A page of its whole history, under that page's own cap.
    pub fn buffer(page: Log) -> View {
        View { view: ViewKind::Buffer, page, ..View::default() }
    }

    /// The cap on the text, instead of 16,000 characters.
    pub fn max_chars(self, max_chars: usize) -> View {
        View { page: self.page.max_chars(max_chars), ..self }
    }
}

/// A cell of the screen, counted from 0 at the top left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Position {
    /// Its row.
    pub row: u16,
    /// Its column.
    pub col: u16,
}

/// The result of [`Terminal::read`](crate::Terminal::read).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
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
    /// And the text on it that is inverse or on another background, such as a selection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlights: Option<Vec<Highlight>>,
}

pub(crate) fn read(terminal: &TerminalRef, view: View) -> Pending<TerminalText> {
    let terminal = terminal.clone();
    let inspected = Pending::begin(|| {
        Ok(terminal.link(Intent::Read)?.inspect(&terminal.context.actor, PROMPT_TIMEOUT))
    });
    inspected.map(move |(link, snapshot)| text(&terminal, view, link, snapshot))
}

pub(crate) fn picture(terminal: &TerminalRef) -> Pending<Picture> {
    Pending::begin(|| Ok(picture_of(terminal.link(Intent::Read)?)))
}

fn text(
    terminal: &TerminalRef,
    view: View,
    link: Link,
    snapshot: Snapshot,
) -> Result<TerminalText> {
    let (terminal, lines) = (
        TerminalInfo::new(&terminal.context, &link.stored, &snapshot),
        OutputLines::open(&link.stored, &snapshot)?,
    );
    let (total_lines, next_offset) = (lines.total(), lines.finished);
    let blank = LogPage {
        offset: next_offset,
        next_offset,
        total_lines,
        dropped_lines: lines.dropped()?,
        ..LogPage::default()
    };
    let count = match (view.view, &snapshot.terminal) {
        (ViewKind::Buffer, _) => {
            return Ok(TerminalText {
                terminal,
                page: page(&lines, &view.page)?,
                omitted_lines: 0,
                cursor: None,
                highlights: None,
            });
        }
        (ViewKind::Screen, Some(status)) => {
            let whole = status.screen.trim_end();
            let (text, omitted_chars) = clip(whole, view.page.max_chars);
            let omitted_lines = (whole.lines().count() - text.lines().count()) as u64;
            let (page, (row, col)) = (
                LogPage {
                    text: text.to_owned(),
                    omitted_chars,
                    redactions: redact::count(text),
                    ..blank
                },
                status.cursor,
            );
            return Ok(TerminalText {
                terminal,
                page,
                omitted_lines,
                cursor: Some(Position { row, col }),
                highlights: Some(clip_highlights(&status.highlights, view.page.max_chars)),
            });
        }
        (ViewKind::Screen, None) => terminal.rows.into(),
        (ViewKind::Tail, _) => view.lines,
    };
    let offset = total_lines.saturating_sub(count);
    let tail = Output::new(
        &link.stored,
        &snapshot,
        &lines,
        Poll::new().since(offset).max_chars(view.page.max_chars),
    )?;
    let page = LogPage {
        redactions: redact::count(&tail.output),
        text: tail.output,
        offset,
        omitted_chars: tail.omitted_chars,
        ..blank
    };
    Ok(TerminalText {
        terminal,
        page,
        omitted_lines: tail.omitted_lines,
        cursor: None,
        highlights: None,
    })
}
