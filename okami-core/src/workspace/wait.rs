//! Waiting for an exit, a pattern or a prompt.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use regex::Regex;
use serde::Serialize;

use super::context::Context;
use super::excerpt::{Output, Poll};
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use super::text::clip;
use crate::keeper::{Link, Wake};
use crate::model::{CommandState, ProcessId};
use crate::session::Snapshot;
use crate::transcript::{QUIET, Search, compile};
use crate::{Result, interrupt};

/// The kernel announces nothing when a program blocks on its terminal. So a wait that would end on
/// that asks, soon at first and then less often.
const FIRST_PROBE: Duration = Duration::from_millis(2);
const LATER_PROBES: Duration = Duration::from_millis(200);

/// What [`Process::wait`](crate::Process::wait) waits for: by default an exit or a prompt, for 30 s.
#[derive(Debug, Clone)]
#[must_use]
pub struct Wait {
    pub(super) timeout: Duration,
    pattern: Option<String>,
    ends_on_input: bool,
    pub(super) poll: Poll,
}

impl Default for Wait {
    fn default() -> Wait {
        Wait {
            timeout: Duration::from_secs(30),
            pattern: None,
            ends_on_input: true,
            poll: Poll::new(),
        }
    }
}

impl Wait {
    /// An exit or a prompt, for 30 s.
    pub fn new() -> Wait {
        Wait::default()
    }

    /// How long to wait. Zero only asks, and [`Duration::MAX`] waits for ever.
    pub fn timeout(self, timeout: Duration) -> Wait {
        Wait { timeout, ..self }
    }

    /// Also ends on a line that matches this regular expression: from [`Wait::since`], or else in
    /// what came after the last write, or else anywhere.
    pub fn pattern(self, pattern: impl Into<String>) -> Wait {
        Wait { pattern: Some(pattern.into()), ..self }
    }

    /// Searches, and returns the output, from this line on.
    pub fn since(self, line: u64) -> Wait {
        Wait { poll: self.poll.since(line), ..self }
    }

    /// Whether it ends when the process waits for input, as it does by default.
    pub fn ends_on_input(self, ends_on_input: bool) -> Wait {
        Wait { ends_on_input, ..self }
    }

    /// The cap on the text, instead of 16,000 characters.
    pub fn max_chars(self, max_chars: usize) -> Wait {
        Wait { poll: self.poll.max_chars(max_chars), ..self }
    }

    pub(super) fn regex(&self) -> Result<Option<Regex>> {
        self.pattern.as_deref().map(|pattern| compile("pattern", pattern)).transpose()
    }
}

/// The result of [`Process::wait`](crate::Process::wait).
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Waited {
    /// Why the wait ended.
    #[serde(flatten)]
    pub reason: Reason,
    /// The process and its output then.
    #[serde(flatten)]
    pub polled: Output,
}

/// Why a wait ended. Where several hold, it is the first of these.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A line matched the pattern.
    #[non_exhaustive]
    Matched {
        /// That line.
        line: String,
    },
    /// The process or command has ended. Its state says how, or that it was lost.
    Exited,
    /// The kernel shows it blocked on its terminal.
    Input,
    /// The time ran out. That says nothing of success, and the process is untouched.
    Timeout,
}

pub(crate) fn wait(context: &Context, id: &ProcessId, wait: Wait) -> Result<Waited> {
    let started = Instant::now();
    context.redacting(|| wait.regex())?;
    let mut link = admit(context, id, Intent::Read)?;
    let snapshot = link.look(true)?;
    let (reason, snapshot, lines) =
        wait.run(&mut link, snapshot, wait.poll.since, started, |_, _| Ok(()))?;
    Ok(Waited { reason, polled: Output::new(&link.stored, &snapshot, &lines, wait.poll)? })
}

impl Wait {
    /// Waits for the process or, if `complete` puts one in each snapshot, for that command.
    pub(super) fn run(
        &self,
        link: &mut Link,
        mut snapshot: Snapshot,
        search_from: Option<u64>,
        started: Instant,
        complete: impl Fn(&Link, &mut Snapshot) -> Result<()>,
    ) -> Result<(Reason, Snapshot, OutputLines)> {
        let probes = self.ends_on_input && link.stored.record.size.is_some();
        let search = self.regex()?.map(|regex| Search::new(regex, search_from, &snapshot.tail));
        let mut unsearched = search.as_ref().map_or(0, Search::first_line);
        let mut next_probe = FIRST_PROBE;
        loop {
            complete(link, &mut snapshot)?;
            let lines = OutputLines::open(&link.stored, &snapshot)?;
            let ended = match &snapshot.command {
                Some(command) => command.state != CommandState::Running,
                None => snapshot.status.state.has_ended(),
            };
            let waiting = snapshot.waiting_for_input == Some(true);
            let quiet = ended || waiting || snapshot.quiet_for >= QUIET;
            let found = search
                .as_ref()
                .map(|search| find(search, &lines, unsearched, quiet))
                .transpose()?;
            unsearched = unsearched.max(lines.tail.live.first);

            let mut timeout = interrupt::capped(self.timeout.saturating_sub(started.elapsed()));
            let reason = match found.flatten() {
                Some(line) => {
                    Some(Reason::Matched { line: clip(&line, self.poll.max_chars).0.to_owned() })
                }
                None if ended => Some(Reason::Exited),
                None if waiting && self.ends_on_input => Some(Reason::Input),
                None => timeout.is_zero().then_some(Reason::Timeout),
            };
            if let Some(reason) = reason {
                return Ok((reason, snapshot, lines));
            }
            // Holding the log open while blocked would keep dropped segments on the disk.
            drop(lines);

            if search.is_some() && !quiet {
                timeout = timeout.min(QUIET - snapshot.quiet_for);
            }
            if probes {
                timeout = timeout.min(next_probe);
                next_probe = (next_probe * 3 / 2).min(LATER_PROBES);
            }
            let wake = if search.is_some() { Wake::After(snapshot.version) } else { Wake::Ended };
            snapshot = link.observe(wake, timeout, true)?;
        }
    }
}

fn find(search: &Search, lines: &OutputLines, from: u64, quiet: bool) -> Result<Option<String>> {
    let mut found = None;
    let _ = lines.scan_final(from, |number, line| {
        found = search.matches(number, line).then(|| line.to_owned());
        if found.is_some() { Break(()) } else { Continue(()) }
    })?;
    Ok(found.or_else(|| search.find_in(&lines.tail, quiet).map(str::to_owned)))
}
