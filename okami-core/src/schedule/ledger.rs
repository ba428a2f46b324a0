//! A schedule's history, which accounts for each time that it fell due.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Schedule, ScheduleRun};
use crate::model::{Event, Outcome};

pub(crate) const NOT_WAITING: &str = "the agent was not waiting";
const KEPT: usize = 100;
/// After this many missed or coalesced runs in a row, the last stands for the rest, so that a
/// weekend does not push the real runs out.
const IN_A_ROW: usize = 10;
/// A run may be late by half the time to the next, within these bounds. Any later, the machine slept.
const LEAST_GRACE: SignedDuration = SignedDuration::from_secs(1);
const MOST_GRACE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// Every time up to this one is accounted for, so a clock that is set back repeats none.
    through: Option<Timestamp>,
    /// The resumption that this is about. A new one starts afresh.
    since: Option<Timestamp>,
    /// Oldest first.
    pub runs: Vec<ScheduleRun>,
    /// What agents have been told, each with its key in the journal for a cursor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
}

/// Why nothing has fired it.
fn absence(schedule: &Schedule) -> &'static str {
    if schedule.agent.is_some() { NOT_WAITING } else { "the terminal was closed" }
}

impl Ledger {
    /// Accounts for what has fallen due by `now`. If its terminal or agent has been there since `open_since`,
    /// the newest is returned to be run, unless it is too late. All else is missed.
    pub(crate) fn advance(
        &mut self,
        schedule: &Schedule,
        now: Timestamp,
        open_since: Option<Timestamp>,
    ) -> Option<Timestamp> {
        let (timing, since) = (&schedule.timing, schedule.since()?);
        let from = self
            .through
            .filter(|_| self.since == Some(since))
            .map_or(since, |through| through.max(since));
        timing.due_after(since, from).next().filter(|&first| first <= now)?;
        (self.through, self.since) = (Some(now), Some(since));

        let recent = timing.due_after(since, from.max(now.checked_sub(MOST_GRACE).unwrap_or(from)));
        let newest = recent.take_while(|&due| due <= now).last().filter(|&due| {
            let gap = timing
                .due_after(since, due)
                .next()
                .map_or(SignedDuration::MAX, |next| next.duration_since(due));
            open_since.is_some_and(|open| open <= due)
                && now.duration_since(due) <= (gap / 2).max(LEAST_GRACE)
        });
        let mut left = timing.count(since, from, now).saturating_sub(newest.is_some().into());
        for (index, due) in
            timing.due_after(since, from).take(IN_A_ROW.min(left as usize)).enumerate()
        {
            let was_open = open_since.is_some_and(|open| open <= due);
            let reason = if was_open { "the machine slept" } else { absence(schedule) };
            let count = if index + 1 == IN_A_ROW { left } else { 1 };
            left -= count;
            self.add(ScheduleRun {
                count,
                reason: Some(reason.into()),
                ..self.next(due, Outcome::Missed)
            });
        }
        newest
    }

    /// The entry that comes next.
    pub(crate) fn next(&self, due: Timestamp, outcome: Outcome) -> ScheduleRun {
        let run = self.runs.last().map_or(1, |last| last.run.saturating_add(last.count));
        let (process, command, exit_code, reason, rule) = Default::default();
        ScheduleRun {
            run,
            due,
            outcome,
            count: 1,
            manual: false,
            process,
            command,
            exit_code,
            reason,
            rule,
        }
    }

    pub(crate) fn add(&mut self, new: ScheduleRun) {
        let folds = |run: &ScheduleRun| {
            !run.manual && matches!(run.outcome, Outcome::Missed | Outcome::Coalesced)
        };
        let is_alike = |old: &&ScheduleRun| {
            folds(old) && (old.outcome, &old.reason) == (new.outcome, &new.reason)
        };
        let in_a_row = self.runs.iter().rev().take_while(is_alike).count();
        match self.runs.last_mut() {
            Some(last) if folds(&new) && in_a_row >= IN_A_ROW => {
                last.count = last.count.saturating_add(new.count)
            }
            _ => self.runs.push(new),
        }
        let mut extra = self.runs.len().saturating_sub(KEPT);
        self.runs.retain(|run| {
            let goes = extra > 0 && !run.is_open();
            extra -= usize::from(goes);
            !goes
        });
    }

    /// Records a run by hand that had nowhere to go.
    pub(crate) fn miss_by_hand(&mut self, schedule: &Schedule) {
        self.advance(schedule, Timestamp::now(), None);
        let (run, reason) = (self.next(Timestamp::now(), Outcome::Missed), absence(schedule));
        self.add(ScheduleRun { manual: true, reason: Some(reason.into()), ..run });
    }

    pub(crate) fn add_event(&mut self, event: Event) {
        self.events.drain(..self.events.len().saturating_sub(KEPT - 1));
        self.events.push(event);
    }

    pub(crate) fn has_pending(&self) -> bool {
        self.runs.iter().any(|run| run.outcome == Outcome::Pending)
    }

    /// Ends the runs that are waiting or running, and that nobody `sees_to` any more.
    pub(crate) fn abandon_unless(&mut self, sees_to: impl Fn(&ScheduleRun) -> bool) {
        for run in self.runs.iter_mut().filter(|run| run.is_open() && !sees_to(run)) {
            match run.outcome {
                Outcome::Pending => run.end(Outcome::Missed, "the terminal was closed"),
                _ => run.end(Outcome::Interrupted, "nobody saw its end"),
            }
        }
    }
}
