//! Printing what a wait has come to, and its exit status.

use okami_core::{CommandState, CommandWaited, Highlight, Reason, Waited};
use serde::Serialize;

use crate::describe::summary;
use crate::failure::Result;
use crate::output;

// As timeout(1) has them.
pub(super) const TIMED_OUT: u8 = 124;
pub(super) const FAILED: u8 = 125;

/// What was waited for.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// A line that matches. Nothing else is then a success.
    pub has_pattern: bool,
    /// The answer to a write, which a prompt or silence ends. All of it is printed.
    pub is_answer: bool,
}

/// How a process or a command stands.
struct Standing<'a> {
    output: &'a str,
    highlights: Option<&'a [Highlight]>,
    /// Its exit status, if it has ended.
    status: u8,
    remark: Option<String>,
}

/// Prints what came of a wait for a process, and returns the exit status.
pub(super) fn report_process(waited: &Waited, goal: Goal, json: bool) -> Result<u8> {
    let (polled, info) = (&waited.polled, &waited.polled.process);
    let hint = polled.hint.as_ref().map(|hint| format!(". {hint}")).unwrap_or_default();
    let standing = Standing {
        output: polled.screen.as_ref().filter(|_| goal.is_answer).unwrap_or(&polled.output),
        highlights: polled.highlights.as_deref().filter(|_| goal.is_answer),
        status: status(info.state.exit_code()),
        remark: Some(format!("{}{hint}", summary(info))),
    };
    report(json.then_some(waited), &waited.reason, standing, goal)
}

/// The same for a terminal's command.
pub(super) fn report_command(waited: &CommandWaited, goal: Goal, json: bool) -> Result<u8> {
    let command = &waited.command;
    let (id, status) = (command.command, status(command.exit_code));
    let (status, remark) = match command.state {
        CommandState::Running if command.needs_person => {
            (status, Some(format!("command {id} asks the person for a secret")))
        }
        CommandState::Running => (status, Some(format!("command {id} goes on"))),
        CommandState::Lost => (FAILED, Some(format!("command {id} was lost"))),
        CommandState::Cancelled => (status.max(1), Some("cancelled".to_owned())),
        _ => (status, command.hint.clone()),
    };
    let output = command.screen.as_ref().filter(|_| goal.is_answer).unwrap_or(&command.output);
    let highlights = command.highlights.as_deref().filter(|_| goal.is_answer);
    let standing = Standing { output, highlights, status, remark };
    report(json.then_some(waited), &waited.reason, standing, goal)
}

fn report(
    json: Option<&impl Serialize>,
    reason: &Reason,
    Standing { output, highlights, status, remark }: Standing,
    Goal { has_pattern, is_answer }: Goal,
) -> Result<u8> {
    let because = |cause: &str| {
        Some(remark.as_ref().map_or(cause.to_owned(), |remark| format!("{cause}; {remark}")))
    };
    let (status, text, remark) = match reason {
        Reason::Matched { line, .. } => (0, if is_answer { output } else { line }, None),
        Reason::Input | Reason::Quiet if is_answer && !has_pattern => (0, output, None),
        Reason::Input if has_pattern => {
            (1, output, because("no line matched, and it waits for input"))
        }
        Reason::Input => (TIMED_OUT, output, because("it waits for input")),
        Reason::Quiet => (TIMED_OUT, output, because("it has gone quiet")),
        Reason::Timeout => (TIMED_OUT, output, because("timed out")),
        _ if has_pattern => (status.max(1), output, because("no line matched")),
        _ => (status, output, remark.clone()),
    };
    let is_json = json.is_some();
    conclude(json, text, remark)?;
    highlights.filter(|_| !is_json).into_iter().for_each(note_highlights);
    Ok(status)
}

/// Tells on stderr what the plain text of a screen cannot show.
pub(super) fn note_highlights(highlights: &[Highlight]) {
    for Highlight { row, col, text, .. } in highlights {
        output::note(&format!("highlighted at {row},{col}: {text}"));
    }
}

fn status(exit_code: Option<i32>) -> u8 {
    exit_code.and_then(|code| u8::try_from(code).ok()).unwrap_or(FAILED)
}

/// Prints the result as `json`, or else its `text` and a remark.
fn conclude(json: Option<&impl Serialize>, text: &str, remark: Option<String>) -> Result<()> {
    let printed = match json {
        Some(result) => output::print_json(result),
        None if text.is_empty() => Ok(()),
        None => output::print_lines(text),
    };
    if printed.is_ok() && json.is_none() {
        remark.inspect(|remark| output::note(remark));
    }
    output::unless_closed(printed)
}
