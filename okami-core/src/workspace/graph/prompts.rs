//! Firing the schedules that prompt an agent. That agent's own wait for events does it.

use std::fs::File;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::model::{Actor, EventKind, Outcome};
use crate::os::{log_failure, poll};
use crate::pending::Pending;
use crate::schedule::{self, Ledger, Schedule, ScheduleRun};
use crate::store::Store;
use crate::workspace::context::Context;
use crate::{Error, ErrorCode, Result};

/// An agent that waits again within this time has been there all along.
const BETWEEN_WAITS: Duration = Duration::from_millis(250);
/// A monotonic clock stands still while the machine sleeps, so the real one is asked this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(5);

/// One wait of an agent's.
pub(in crate::workspace) struct Listener {
    since: Timestamp,
    /// It is held while a schedule prompts this agent.
    presence: Option<File>,
    /// When to look next.
    pub next_look: Option<Instant>,
}

impl Listener {
    /// `None` for the person, and in a confined job, which cannot write the store.
    pub(in crate::workspace) fn new(context: &Context) -> Option<Listener> {
        let since = Timestamp::now().checked_sub(BETWEEN_WAITS).ok()?;
        (context.actor != Actor::Human && context.enclosing.is_none()).then_some(Listener {
            since,
            presence: None,
            next_look: None,
        })
    }

    /// Delivers what has fallen due since the wait began.
    pub(in crate::workspace) fn fire_due(&mut self, store: &Store, agent: &Actor) {
        let (now, document) = (Timestamp::now(), store.graph().unwrap_or_default());
        let mut next_due = None;
        for (name, schedule) in document.schedules() {
            if schedule.agent.as_ref() != Some(agent) {
                continue;
            }
            if self.presence.is_none() {
                self.presence = log_failure("say that the agent waits", store.listen(agent));
            }
            if schedule.resumed.is_some() {
                let due = |ledger: &mut Ledger| ledger.advance(schedule, now, Some(self.since));
                log_failure("deliver a prompt", deliver(store, (name, schedule), false, due));
                next_due = next_due.into_iter().chain(schedule.next_due(now)).min();
            }
        }
        let left =
            |due: Timestamp| due.duration_since(Timestamp::now()).try_into().unwrap_or_default();
        self.next_look = next_due.map(|due| poll::deadline(LONGEST_SLEEP.min(left(due))));
    }
}

/// Records the run that `due` gives, if any, and gives the agent its event.
fn deliver(
    store: &Store,
    (name, schedule): (&str, &Schedule),
    manual: bool,
    due: impl FnOnce(&mut Ledger) -> Option<Timestamp>,
) -> Result<Option<ScheduleRun>> {
    let run = store.edit_ledger(schedule, |ledger| {
        let due = due(ledger)?;
        let run = ScheduleRun { manual, ..ledger.next(due, Outcome::Completed) };
        ledger.add(run.clone());
        Some(run)
    })?;
    let Some(run) = run else { return Ok(None) };
    // A reader takes the text from the schedule.
    let prompt = EventKind::Prompt { schedule: name.to_owned(), text: String::new() };
    store.add_schedule_event(schedule, Some(prompt)).inspect_err(|error| {
        let undo = |ledger: &mut Ledger| {
            let own = ledger.runs.iter_mut().filter(|one| one.run == run.run);
            own.for_each(|one| one.end(Outcome::Missed, error.message()));
        };
        log_failure("record that a prompt was missed", store.edit_ledger(schedule, undo));
    })?;
    Ok(Some(run))
}

/// Prompts `agent` now, if it is waiting.
pub(super) fn run_by_hand(
    store: &Store,
    (name, schedule): (&str, &Schedule),
    agent: &Actor,
) -> Result<ScheduleRun> {
    let until = poll::deadline(4 * BETWEEN_WAITS);
    while Instant::now() < until {
        if store.is_listening(agent) {
            let run = deliver(store, (name, schedule), true, |_| Some(Timestamp::now()))?;
            return run.ok_or_else(|| Error::new(ErrorCode::Internal, "the prompt has no run"));
        }
        Pending::blocked(None, poll::deadline(BETWEEN_WAITS / 10), || false).wait()?;
    }
    store.edit_ledger(schedule, |ledger| ledger.miss_by_hand(schedule))?;
    let message = format!(
        "{}: {:?} has no MCP server here, and no wait for events",
        schedule::NOT_WAITING,
        agent.name()
    );
    Err(Error::new(ErrorCode::NotRunning, message))
}
