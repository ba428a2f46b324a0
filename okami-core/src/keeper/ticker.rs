//! When the live lines go to the worker. Only a change sets a time, so an idle keeper never wakes.

use std::time::{Duration, Instant};

use super::queue::Work;
use crate::session::Machine;
use crate::transcript::QUIET;

/// While output flows, live lines are matched against the watches this often.
const MATCH_INTERVAL: Duration = Duration::from_millis(20);
/// And saved this often.
const SAVE_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Ticker {
    has_watches: bool,
    /// That of the session, when it was last seen.
    version: u64,
    match_at: Option<Instant>,
    quiet_at: Option<Instant>,
    save_at: Option<Instant>,
}

impl Ticker {
    pub(super) fn new(has_watches: bool) -> Ticker {
        Ticker { has_watches, ..Ticker::default() }
    }

    /// Call it after the session's effects have been taken.
    pub(super) fn tick(&mut self, machine: &Machine, now: Instant) -> Option<Work> {
        let quiet_at = machine.last_output() + QUIET;
        if std::mem::replace(&mut self.version, machine.version()) != machine.version() {
            self.save_at.get_or_insert(now + SAVE_INTERVAL);
            if self.has_watches {
                self.match_at.get_or_insert(now + MATCH_INTERVAL);
                self.quiet_at = Some(quiet_at);
            }
        }
        let is_due = |at: &mut Option<Instant>| at.take_if(|at| *at <= now).is_some();
        let (save, matches) =
            (is_due(&mut self.save_at), is_due(&mut self.match_at) | is_due(&mut self.quiet_at));
        let live = || Work::Live {
            text: machine.decoder().live_text(false),
            is_quiet: now >= quiet_at,
            save,
        };
        ((save || matches) && !machine.status().is_over()).then(live)
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        [self.match_at, self.quiet_at, self.save_at].into_iter().flatten().min()
    }
}
