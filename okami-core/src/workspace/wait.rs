//! Waiting for an exit, a pattern or a prompt.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use derive_setters::Setters;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::context::Context;
use super::excerpt::{Output, Poll};
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use super::text::{MAX_CHARS, clip};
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
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Wait {
    /// The most seconds to wait; 30 by default.
    ///
    /// Zero only asks.
    #[default(Duration::from_secs(30))]
    pub(super) timeout: Duration,
    /// A regular expression, sought in what came after your last write, or else in all output.
    #[setters(into)]
    pattern: Option<String>,
    /// Search and return the lines from this number on instead, such as an earlier next_offset.
    pub(super) since: Option<u64>,
    /// Whether the wait ends when the program waits for input, as it does by default.
    #[default(true)]
    ends_on_input: bool,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    pub(super) max_chars: usize,
}

impl Wait {
    /// An exit or a prompt, for 30 s.
    pub fn new() -> Wait {
        Wait::default()
    }

    /// The output to return once it has ended.
    pub(super) fn poll(&self) -> Poll {
        Poll { since: self.since, max_chars: self.max_chars }
    }

    pub(super) fn regex(&self) -> Result<Option<Regex>> {
        self.pattern.as_deref().map(|pattern| compile("pattern", pattern)).transpose()
    }
}

/// The result of [`Process::wait`](crate::Process::wait).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
        wait.run(&mut link, snapshot, wait.since, started, |_, _| Ok(()))?;
    Ok(Waited { reason, polled: Output::new(&link.stored, &snapshot, &lines, wait.poll())? })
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
                    Some(Reason::Matched { line: clip(&line, self.max_chars).0.to_owned() })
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
