//! Waiting for an exit, a pattern, a prompt or silence.

use std::ops::ControlFlow::{Break, Continue};
use std::str::FromStr;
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
use super::reading::Reading;
use super::since::Since;
use super::text::{MAX_CHARS, clip};
use crate::client::{Link, Watcher};
use crate::model::{CommandState, ProcessId, from_name};
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::session::{Snapshot, Watch};
use crate::transcript::{Found, Search, compile};
use crate::{Error, Result, interrupt};

/// What [`Process::wait`](crate::Process::wait) waits for: by default an exit or a prompt, for 30 s.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct Wait {
    /// The most seconds to wait; 30 by default.
    ///
    /// Zero only asks.
    #[default(Duration::from_secs(30))]
    pub(super) timeout: Duration,
    /// A regular expression, sought after your last write or match.
    ///
    /// With neither, it is sought in all output. Only an agent's matches are remembered.
    #[setters(into)]
    pattern: Option<String>,
    /// Search and return from this line instead: an earlier next_offset, or "now".
    ///
    /// Lines above it count too if they have been redrawn since that number was given.
    #[setters(into)]
    since: Option<Since>,
    /// Also stop after this many seconds without output.
    ///
    /// It is for a prompt that the kernel cannot vouch for, and says nothing of success. The time
    /// counts from the wait's start at the earliest. Zero is the same as none.
    quiet: Option<Duration>,
    /// With "exit" it goes on through prompts, such as one that the person must answer.
    #[serde(deserialize_with = "from_name")]
    until: Until,
    /// False is the same as until "exit".
    #[default(true)]
    ends_on_input: bool,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    pub(super) max_chars: usize,
}

/// Whether a prompt ends a [`Wait`]. It parses from its name in any letter case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Until {
    /// It does.
    #[default]
    Input,
    /// It does not.
    Exit,
}

impl FromStr for Until {
    type Err = Error;

    fn from_str(text: &str) -> Result<Until> {
        match &*text.trim().to_ascii_lowercase() {
            "input" => Ok(Until::Input),
            "exit" => Ok(Until::Exit),
            _ => Err(Error::invalid(format!("until cannot be {text:?}; use exit or input"))),
        }
    }
}

impl Wait {
    /// An exit or a prompt, for 30 s.
    pub fn new() -> Wait {
        Wait::default()
    }

    fn stops_at_prompt(&self) -> bool {
        self.ends_on_input && self.until == Until::Input
    }

    /// When it ends, if it begins now.
    pub(super) fn deadline(&self) -> Instant {
        deadline(interrupt::capped(self.timeout))
    }

    /// What the keeper of `link` is to tell it of.
    pub(super) fn watch(&self, link: &Link) -> Watch {
        let input = self.stops_at_prompt() && link.stored.record.size.is_some();
        Watch { output: self.pattern.is_some(), input, probe: true, ..Watch::default() }
    }

    pub(super) fn regex(&self) -> Result<Option<Regex>> {
        self.pattern.as_deref().map(|pattern| compile("pattern", pattern)).transpose()
    }
}

/// The arguments by which a write asks for its answer.
#[derive(SmartDefault, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct WriteWait {
    /// Then wait up to this many seconds, and return the new output.
    ///
    /// The result is that of a wait. With only `pattern` or `quiet`, it is 30.
    wait: Option<Duration>,
    /// Wait for a new line that matches this regular expression.
    pattern: Option<String>,
    /// Stop waiting after this many seconds without output.
    quiet: Option<Duration>,
    /// The most text to return; 16000 by default.
    #[default(MAX_CHARS)]
    #[schemars(range(min = 1))]
    max_chars: usize,
    /// From a Rust host of a remote workspace, in place of the others.
    #[schemars(skip)]
    then: Option<Wait>,
}

impl WriteWait {
    /// `None` if the write is not to wait.
    pub(crate) fn wait(self) -> Option<Wait> {
        let WriteWait { wait, pattern, quiet, max_chars, then } = self;
        let waits = wait.is_some() || pattern.is_some() || quiet.is_some_and(|it| !it.is_zero());
        let usual = Wait::new();
        let timeout = wait.unwrap_or(usual.timeout);
        waits.then_some(Wait { timeout, pattern, quiet, max_chars, ..usual }).or(then)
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
    /// It has printed nothing for the time asked. It is still running, and may be at work.
    Quiet,
    /// The time ran out. That says nothing of success, and the process is untouched.
    Timeout,
}

pub(crate) fn wait(context: &Context, id: &ProcessId, wait: Wait) -> Pending<Waited> {
    Pending::begin(|| {
        let waiting = Waiting::new(context, wait)?;
        Ok(waiting.for_process(admit(context, id, Intent::Read)?))
    })
}

/// A wait whose arguments have been checked.
pub(super) struct Waiting {
    wait: Wait,
    regex: Option<Regex>,
    reading: Reading,
}

/// What a wait has come to.
pub(super) struct Ended {
    pub reason: Reason,
    pub watcher: Watcher,
    pub output: Output,
}

/// Adds to each snapshot what its keeper could not tell.
type Complete = fn(&mut Watcher) -> Result<()>;

impl Waiting {
    pub(super) fn new(context: &Context, wait: Wait) -> Result<Waiting> {
        let regex = context.redacting(|| wait.regex())?;
        Ok(Waiting { wait, regex, reading: Reading::new(context) })
    }

    /// For what answers the write after which `written` was taken.
    pub(super) fn after_write(self, written: &Snapshot) -> Waiting {
        Waiting { reading: self.reading.after_write(written), ..self }
    }

    pub(super) fn for_process(self, link: Link) -> Pending<Waited> {
        let ended = self.start(link, |_| Ok(()));
        ended.map(|Ended { reason, output, .. }| Ok(Waited { reason, polled: output }))
    }

    /// Waits for the process of `link` or, if that names one, for the command.
    pub(super) fn start(self, link: Link, complete: Complete) -> Pending<Ended> {
        let (watch, until) = (self.wait.watch(&link), self.wait.deadline());
        Watcher::start(link, watch).then(move |watcher| self.follow(watcher, until, complete))
    }

    /// The same with a watcher that has its first snapshot.
    pub(super) fn follow(
        self,
        mut watcher: Watcher,
        until: Instant,
        complete: Complete,
    ) -> Result<Pending<Ended>> {
        let Waiting { wait, regex, mut reading } = self;
        complete(&mut watcher)?;
        let search = reading.begin(&watcher.link.stored, &watcher.snapshot, wait.since, regex)?;
        let (unsearched, began) = (search.as_ref().map_or(0, Search::first_line), Instant::now());
        Following { wait, reading, search, unsearched, began, until, complete }.step(watcher)
    }
}

/// A wait that is under way.
struct Following {
    wait: Wait,
    reading: Reading,
    search: Option<Search>,
    /// The first final line that has not been searched.
    unsearched: u64,
    began: Instant,
    until: Instant,
    complete: Complete,
}

impl Following {
    fn step(mut self, watcher: Watcher) -> Result<Pending<Ended>> {
        let (stored, snapshot) = (&watcher.link.stored, &watcher.snapshot);
        let silence_left = self.silence_left(snapshot);
        let lines = OutputLines::open(stored, snapshot)?;
        let ended = match &snapshot.command {
            Some(command) => command.state != CommandState::Running,
            None => snapshot.status.state.has_ended(),
        };
        let is_quiet = silence_left == Some(Duration::ZERO);
        let has_paused = ended || is_quiet || snapshot.has_paused();
        let found = self.search.as_ref().map(|it| find(it, &lines, self.unsearched, has_paused));
        let (found, max_chars) = (found.transpose()?.flatten(), self.wait.max_chars);
        self.unsearched = self.unsearched.max(lines.tail.live.first);
        let reason = match &found {
            Some(found) => Reason::Matched { line: clip(&found.text, max_chars).0.to_owned() },
            None if ended => Reason::Exited,
            None if snapshot.waiting_for_input == Some(true) && self.wait.stops_at_prompt() => {
                Reason::Input
            }
            None if is_quiet => Reason::Quiet,
            None if Instant::now() >= self.until => Reason::Timeout,
            None => {
                let look_at = silence_left.map_or(self.until, deadline).min(self.until);
                return Ok(watcher.next(look_at).then(|mut watcher| {
                    (self.complete)(&mut watcher)?;
                    self.step(watcher)
                }));
            }
        };
        if snapshot.needs_person && !ended {
            watcher.link.ring_elsewhere(snapshot.tail.live.cursor.line);
        }
        let since = self.reading.start(snapshot, &lines, found.as_ref())?;
        let output = Output::new(stored, snapshot, &lines, Poll { since, max_chars })?;
        self.reading.finish(stored, snapshot, &lines, found);
        Ok(Pending::ready(Ok(Ended { reason, watcher, output })))
    }

    /// How much longer there must be no output, if the wait ends on that. Only a keeper can tell.
    fn silence_left(&self, snapshot: &Snapshot) -> Option<Duration> {
        let quiet = self.wait.quiet.filter(|it| !it.is_zero() && !snapshot.is_from_disk)?;
        Some(quiet.saturating_sub(snapshot.quiet_for.min(self.began.elapsed())))
    }
}

fn find(search: &Search, lines: &OutputLines, from: u64, paused: bool) -> Result<Option<Found>> {
    let (mut found, tail) = (None, &lines.tail);
    let _ = lines.scan_final(from, |number, line| {
        found =
            search.matches(number, line, &tail.redraws).then(|| Found::line(tail, number, line));
        if found.is_some() { Break(()) } else { Continue(()) }
    })?;
    Ok(found.or_else(|| search.find_in(tail, paused)))
}
