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
use crate::client::{Link, Watcher};
use crate::model::{CommandState, ProcessId};
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::session::Watch;
use crate::transcript::{QUIET, Search, compile};
use crate::{Result, interrupt};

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

    /// When it ends, if it begins now.
    pub(super) fn deadline(&self) -> Instant {
        deadline(interrupt::capped(self.timeout))
    }

    /// What the keeper of `link` is to tell it of.
    pub(super) fn watch(&self, link: &Link) -> Watch {
        let input = self.ends_on_input && link.stored.record.size.is_some();
        Watch { output: self.pattern.is_some(), input, probe: true, ..Watch::default() }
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

pub(crate) fn wait(context: &Context, id: &ProcessId, wait: Wait) -> Pending<Waited> {
    Pending::begin(|| {
        let (until, regex, poll) =
            (wait.deadline(), context.redacting(|| wait.regex())?, wait.poll());
        let link = admit(context, id, Intent::Read)?;
        let watch = wait.watch(&link);
        let waited = Watcher::start(link, watch).then(move |watcher| {
            let search = regex.map(|regex| Search::new(regex, wait.since, &watcher.snapshot.tail));
            Ok(Waiting::new(wait, search, until, |_| Ok(())).run(watcher))
        });
        Ok(waited.map(move |(reason, Watcher { link, snapshot, .. }, lines)| {
            Ok(Waited { reason, polled: Output::new(&link.stored, &snapshot, &lines, poll)? })
        }))
    })
}

/// A wait that is under way: for the process or, if its snapshots have one, for that command.
pub(super) struct Waiting {
    wait: Wait,
    search: Option<Search>,
    /// The first final line that has not been searched.
    unsearched: u64,
    until: Instant,
    /// Adds to each snapshot what its keeper could not tell.
    complete: fn(&mut Watcher) -> Result<()>,
}

impl Waiting {
    pub(super) fn new(
        wait: Wait,
        search: Option<Search>,
        until: Instant,
        complete: fn(&mut Watcher) -> Result<()>,
    ) -> Waiting {
        Waiting {
            wait,
            unsearched: search.as_ref().map_or(0, Search::first_line),
            search,
            until,
            complete,
        }
    }

    pub(super) fn run(mut self, mut watcher: Watcher) -> Pending<(Reason, Watcher, OutputLines)> {
        Pending::begin(|| {
            (self.complete)(&mut watcher)?;
            let (snapshot, lines) =
                (&watcher.snapshot, OutputLines::open(&watcher.link.stored, &watcher.snapshot)?);
            let ended = match &snapshot.command {
                Some(command) => command.state != CommandState::Running,
                None => snapshot.status.state.has_ended(),
            };
            let waiting = snapshot.waiting_for_input == Some(true);
            let quiet = ended || waiting || snapshot.quiet_for >= QUIET;
            let found =
                self.search.as_ref().map(|search| find(search, &lines, self.unsearched, quiet));
            self.unsearched = self.unsearched.max(lines.tail.live.first);
            let reason = match found.transpose()?.flatten() {
                Some(line) => {
                    Reason::Matched { line: clip(&line, self.wait.max_chars).0.to_owned() }
                }
                None if ended => Reason::Exited,
                None if waiting && self.wait.ends_on_input => Reason::Input,
                None if Instant::now() >= self.until => Reason::Timeout,
                None => return Ok(watcher.next(self.until).then(|watcher| Ok(self.run(watcher)))),
            };
            Ok(Pending::ready(Ok((reason, watcher, lines))))
        })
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
