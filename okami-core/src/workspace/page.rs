//! Reading a log a page at a time.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};

use derive_setters::Setters;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use super::text::{MAX_CHARS, clip};
use crate::model::ProcessId;
use crate::transcript::compile;
use crate::{Error, Result, redact};

/// The most lines of context on each side of a match.
const MOST_CONTEXT: usize = 1000;

/// Which page [`Process::log`](crate::Process::log) returns: by default the first 200 lines.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Log {
    /// The first line's number, from 0. A negative one counts from the end.
    offset: i64,
    /// The most lines to return; 200 by default.
    #[default(200)]
    limit: usize,
    /// A regular expression. Only matching lines are returned.
    #[setters(into)]
    grep: Option<String>,
    /// Lines to add around each match.
    ///
    /// So many come before it and after it, up to 1,000, and count towards `limit`.
    #[schemars(range(max = MOST_CONTEXT))]
    context: usize,
    /// Skip this many characters of the first line, such as an earlier next_column.
    column: usize,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    pub(super) max_chars: usize,
}

impl Log {
    /// The first 200 lines.
    pub fn new() -> Log {
        Log::default()
    }
}

/// A page of a log. It ends early at the cap on text, and before lines that were dropped.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LogPage {
    /// Lines joined by newlines.
    pub text: String,
    /// The number of the first line. It is past the one asked for if that was dropped.
    pub offset: u64,
    /// Where the next page starts. It never passes an unfinished line.
    pub next_offset: u64,
    /// The lines that the process has written, dropped ones included.
    pub total_lines: u64,
    /// The lines that the log's cap or a full disk has cost.
    pub dropped_lines: u64,
    /// The characters cut from a line that is longer than the cap by itself.
    pub omitted_chars: u64,
    /// How many secrets are hidden in `text`.
    pub redactions: u64,
    /// The `column` that goes on in such a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_column: Option<usize>,
    /// With `grep`, the number of each line in `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_numbers: Option<Vec<u64>>,
}

pub(crate) fn log(context: &Context, id: &ProcessId, log: Log) -> Result<LogPage> {
    let (link, snapshot) = admit(context, id, Intent::Read)?.look(false).wait()?;
    context.redacting(|| page(&OutputLines::open(&link.stored, &snapshot)?, &log))
}

pub(super) fn page(lines: &OutputLines, log: &Log) -> Result<LogPage> {
    if log.max_chars == 0 {
        return Err(Error::invalid("max_chars is 0, so no page could hold a line"));
    }
    let grep = log.grep.as_deref().map(|pattern| compile("grep", pattern)).transpose()?;
    let total_lines = lines.total();
    let from = u64::try_from(log.offset)
        .unwrap_or_else(|_| total_lines.saturating_add_signed(log.offset))
        .min(total_lines);
    let mut page = LogPage { total_lines, dropped_lines: lines.dropped()?, ..LogPage::default() };
    let mut numbers: Vec<u64> = Vec::new();
    let (mut size, mut next) = (0, total_lines);
    let mut add = |number: u64, line: &str, is_wanted: bool| {
        let after_last = numbers.last().map(|last| last + 1).filter(|_| grep.is_none());
        if numbers.len() == log.limit
            || page.next_column.is_some()
            || after_last.is_some_and(|next| next != number)
        {
            next = after_last.unwrap_or(number);
            return Break(());
        }
        if !is_wanted {
            return Continue(());
        }
        let skipped = if numbers.is_empty() { log.column } else { 0 };
        let (start, cut) =
            clip(&line[clip(line, skipped).0.len()..], log.max_chars.saturating_sub(size));
        if !numbers.is_empty() {
            if cut > 0 || size > log.max_chars {
                next = number;
                return Break(());
            }
            page.text.push('\n');
        }
        page.text.push_str(start);
        size += start.chars().count() + 1;
        (page.omitted_chars, page.next_column) = (cut, (cut > 0).then(|| skipped + log.max_chars));
        numbers.push(number);
        Continue(())
    };
    match &grep {
        Some(regex) => scan_matches(lines, from, regex, log.context.min(MOST_CONTEXT), add)?,
        None => lines.scan(from, |number, line| add(number, line, true))?,
    }
    page.offset = numbers.first().copied().unwrap_or(from);
    page.redactions = redact::count(&page.text);
    page.next_offset = next.min(lines.finished);
    page.line_numbers = grep.is_some().then_some(numbers);
    Ok(page)
}

/// Shows `visit` each line from number `from` on, in order, and whether it is within `context` lines
/// of a match. A match before `from` counts, so pages give together what one long page would.
fn scan_matches(
    lines: &OutputLines,
    from: u64,
    regex: &Regex,
    context: usize,
    mut visit: impl FnMut(u64, &str, bool) -> ControlFlow<()>,
) -> Result<()> {
    // The lines that a later match may yet want, and the number after the last that one has wanted.
    let (mut held, mut wanted_end) = (VecDeque::<(u64, String)>::new(), 0);
    let (reach, mut flow) = (context as u64, Continue(()));
    lines.scan(from.saturating_sub(reach), |number, line| {
        if regex.is_match(line) {
            wanted_end = number + reach + 1;
        }
        if number < from {
            return Continue(());
        }
        let is_wanted = number < wanted_end;
        flow = (|| {
            while let Some((old, text)) =
                held.pop_front_if(|(old, _)| is_wanted || *old + reach <= number)
            {
                visit(old, &text, is_wanted && old + reach >= number)?;
            }
            if is_wanted || context == 0 {
                return visit(number, line, is_wanted);
            }
            held.push_back((number, line.to_owned()));
            Continue(())
        })();
        flow
    })?;
    if flow.is_continue() {
        let _ = held.into_iter().try_for_each(|(number, text)| visit(number, &text, false));
    }
    Ok(())
}
