//! Turning matching lines into events, at a bounded rate.

use std::time::{Duration, Instant};

use regex::Regex;

use super::fired::Fired;
use super::{Live, compile};
use crate::model::EventKind;
use crate::{Result, limits};

/// A watch gives this many events at once, and then one each [`INTERVAL`].
const BURST: u32 = 10;
const INTERVAL: Duration = Duration::from_secs(1);
const LINE_CHARS: usize = 1000;

/// The watches of one process.
#[derive(Debug)]
pub(crate) struct Watches {
    all: Vec<Watch>,
    fired: Fired,
    ready: Vec<EventKind>,
}

#[derive(Debug)]
struct Watch {
    regex: Regex,
    /// The pattern, as its events give it.
    shown: String,
    /// When the events so far are paid for, at one each [`INTERVAL`].
    paid_until: Instant,
    /// Matches not yet reported, and the newest of them.
    held: u64,
    line: String,
    offset: u64,
}

impl Watches {
    pub(crate) fn new(patterns: &[String], now: Instant) -> Result<Watches> {
        limits::check("watch", patterns.len(), limits::WATCHES, "patterns")?;
        let watch = |pattern: &String| {
            let regex = compile("watch", pattern)?;
            Ok(Watch {
                regex,
                shown: pattern.clone(),
                paid_until: now,
                held: 0,
                line: String::new(),
                offset: 0,
            })
        };
        let all = patterns.iter().map(watch).collect::<Result<_>>()?;
        Ok(Watches { all, fired: Fired::default(), ready: Vec::new() })
    }

    /// Has events give these in place of the patterns, which may hold a secret.
    pub(crate) fn shown_as(mut self, patterns: &[String]) -> Watches {
        self.all.iter_mut().zip(patterns).for_each(|(watch, shown)| watch.shown.clone_from(shown));
        self
    }

    /// Looks at final lines, numbered from `first`.
    pub(crate) fn see_final(&mut self, first: u64, text: &str, now: Instant) {
        if self.all.is_empty() {
            return;
        }
        for (number, line) in (first..).zip(text.split_terminator('\n')) {
            let fired = self.fired.take(number, line);
            self.see(number, line, fired, now);
        }
    }

    /// Looks at live lines, and remembers what fired so that none fires twice.
    pub(crate) fn see_live(&mut self, live: &Live, quiet: bool, now: Instant) {
        let mut fired = std::mem::take(&mut self.fired);
        fired.update(live, quiet, |number, line, watches| self.see(number, line, watches, now));
        self.fired = fired;
    }

    fn see(&mut self, number: u64, line: &str, mut fired: u64, now: Instant) -> u64 {
        for (index, watch) in self.all.iter_mut().enumerate() {
            if fired >> index & 1 == 0 && watch.regex.is_match(line) {
                fired |= 1 << index;
                let end = line.char_indices().nth(LINE_CHARS).map_or(line.len(), |(at, _)| at);
                line[..end].clone_into(&mut watch.line);
                watch.offset = number;
                watch.held += 1;
                self.ready.extend(watch.report_if_due(now));
            }
        }
        fired
    }

    /// When a folded event can next be taken.
    pub(crate) fn next_due(&self, now: Instant) -> Option<Instant> {
        self.all.iter().filter(|watch| watch.held > 0).map(|watch| now + watch.wait(now)).min()
    }

    /// The events that the rate limit allows by `now`.
    pub(crate) fn take_due(&mut self, now: Instant) -> Vec<EventKind> {
        self.ready.extend(self.all.iter_mut().filter_map(|watch| watch.report_if_due(now)));
        std::mem::take(&mut self.ready)
    }

    /// Every event that is left, whatever the rate.
    pub(crate) fn take_all(&mut self, now: Instant) -> Vec<EventKind> {
        self.ready.extend(self.all.iter_mut().filter_map(|watch| watch.report(now)));
        std::mem::take(&mut self.ready)
    }
}

impl Watch {
    fn wait(&self, now: Instant) -> Duration {
        self.paid_until.saturating_duration_since(now).saturating_sub(INTERVAL * (BURST - 1))
    }

    fn report_if_due(&mut self, now: Instant) -> Option<EventKind> {
        if self.wait(now).is_zero() { self.report(now) } else { None }
    }

    fn report(&mut self, now: Instant) -> Option<EventKind> {
        let suppressed = std::mem::take(&mut self.held).checked_sub(1)?;
        self.paid_until = self.paid_until.max(now) + INTERVAL;
        let (pattern, line) = (self.shown.clone(), self.line.clone());
        Some(EventKind::Watch { pattern, line, offset: self.offset, suppressed })
    }
}
