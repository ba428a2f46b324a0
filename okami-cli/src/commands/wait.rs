//! `okami process wait`.

use std::time::Duration;

use okami_core::{Process, Reason, Wait};
use serde::Serialize;

use crate::describe::summary;
use crate::failure::Result;
use crate::output;

// As timeout(1) has them.
pub(super) const TIMED_OUT: u8 = 124;
pub(super) const FAILED: u8 = 125;

pub(super) fn run(
    process: &Process,
    timeout: Duration,
    pattern: Option<String>,
    json: bool,
) -> Result<u8> {
    let wants_match = pattern.is_some();
    let wait = Wait::new().timeout(timeout).ends_on_input(false);
    let waited = process.wait(pattern.into_iter().fold(wait, Wait::pattern))?;
    let (info, recent) = (&waited.polled.process, &waited.polled.output);
    let (status, text, remark) = match &waited.reason {
        Reason::Matched { line, .. } => (0, line, None),
        Reason::Timeout => (TIMED_OUT, recent, Some(format!("timed out; {}", summary(info)))),
        _ => {
            let code = status(info.state.exit_code());
            let no_match = if wants_match { "no line matched; " } else { "" };
            let hint =
                waited.polled.hint.as_ref().map(|hint| format!(". {hint}")).unwrap_or_default();
            (
                code.max(wants_match.into()),
                recent,
                Some(format!("{no_match}{}{hint}", summary(info))),
            )
        }
    };
    conclude(json.then_some(&waited), text, remark).map(|()| status)
}

pub(super) fn status(exit_code: Option<i32>) -> u8 {
    exit_code.and_then(|code| u8::try_from(code).ok()).unwrap_or(FAILED)
}

/// Prints the result as `json`, or else its `text` and a remark.
pub(super) fn conclude(
    json: Option<&impl Serialize>,
    text: &str,
    remark: Option<String>,
) -> Result<()> {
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
