//! What the words of a command line mean: times, paths and commands.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{Span, SpanRelativeTo};
use okami_core::{ErrorCode, Workspace, shell_line};

use crate::failure::{self, Failure};
use crate::title;

/// One word is a shell line, and several are an argument list. From here on `ps` does not show them.
pub(crate) fn command_line(words: &[String]) -> failure::Result<String> {
    title::hide(words);
    Ok(match words {
        [line] => line.clone(),
        words => shell_line(words.iter().map(String::as_str))?,
    })
}

/// A path from the current folder, where the library would start it from the workspace. A remote
/// workspace has no current folder but its own.
pub(crate) fn absolute(workspace: &Workspace, path: impl AsRef<Path>) -> failure::Result<PathBuf> {
    if workspace.address().is_some() {
        return Ok(workspace.root().join(path).components().collect());
    }
    std::path::absolute(&path).map_err(|error| {
        let message = format!("cannot tell where {:?} is: {error}", path.as_ref());
        Failure::new(ErrorCode::InvalidArgument, message)
    })
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    duration(text, 1.0)
}

pub(super) fn hours(text: &str) -> Result<Duration, &'static str> {
    duration(text, 3600.0)
}

/// A bare number is seconds, and a day is 24 hours.
pub(super) fn interval(text: &str) -> Result<Duration, &'static str> {
    let with_units = || {
        let span: Span = text.trim().to_lowercase().parse().ok()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    seconds(text)
        .or_else(|_| with_units().ok_or("it should be a time such as 30s, 5m, 1h30m or 2d"))
}

fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|&number| number >= 0.0)
        .ok_or("it should be a number, 0 or more")?;
    Ok(Duration::try_from_secs_f64(number * unit).unwrap_or(Duration::MAX))
}

#[derive(Debug, clap::Args)]
pub(crate) struct Escalation {
    /// As an agent, ask the person to overrule confinement or a refusal
    #[arg(long)]
    pub escalate: bool,
    /// Tell them why
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
}

/// A row and a column, such as `4,10`.
pub(super) fn cell(text: &str) -> std::result::Result<(u16, u16), String> {
    let pair = text.split_once(',');
    let cell = pair.and_then(|(row, col)| row.trim().parse().ok().zip(col.trim().parse().ok()));
    cell.ok_or_else(|| "give a row and a column from 0, such as 4,10".to_owned())
}
