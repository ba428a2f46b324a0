//! Firing the schedules of a keeper's terminal. With none that is resumed, it never wakes.

use std::collections::HashSet;
use std::os::fd::AsFd;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_channel::Sender;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;

use super::home::Home;
use super::recorder::Recorder;
use crate::os::{Alarm, poll};
use crate::policy::{Pins, SandboxPolicy};
use crate::schedule::{self, Ledger, Outcome, Schedule, ScheduleRun};
use crate::session::{Engine, Inner, Submission, Terms};
use crate::settings::Settings;
use crate::{Error, ErrorCode, Result};

/// How soon to try again after the store could not be read or written.
const RETRY: SignedDuration = SignedDuration::from_secs(10);
/// A run by hand is answered once it has started, or after this long.
const START_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Scheduler {
    engine: Arc<Engine<Recorder>>,
    home: Arc<Home>,
    /// The policy that the terminal's host had pinned. No schedule gets a looser one.
    pinned: Option<SandboxPolicy>,
    alarm: OnceLock<Alarm>,
    /// Held while the alarm is worked out, so that an older answer does not replace a newer.
    planning: Mutex<()>,
    /// The runs that have a thread, by schedule and number.
    active: Mutex<HashSet<(String, u64)>>,
}

/// One run on its way.
struct Delivery {
    name: String,
    schedule: Schedule,
    manual: bool,
    /// The pin of the host that ran it by hand.
    pinned: Option<SandboxPolicy>,
}

impl Scheduler {
    pub(super) fn new(
        engine: &Arc<Engine<Recorder>>,
        home: &Arc<Home>,
        pinned: Option<SandboxPolicy>,
    ) -> Arc<Scheduler> {
        let (alarm, planning, active) = Default::default();
        Arc::new(Scheduler {
            engine: Arc::clone(engine),
            home: Arc::clone(home),
            pinned,
            alarm,
            planning,
            active,
        })
    }

    /// Reads the schedules anew, fires what is due, and sets the alarm for what is next.
    pub(super) fn plan(self: &Arc<Self>) -> Result<()> {
        let _alone = self.planning.lock();
        let now = Timestamp::now();
        let planned = self.fire_due(now);
        let next = planned.clone().unwrap_or_else(|_| now.checked_add(RETRY).ok());
        let failed = |error| Error::io("set the schedule's alarm", error);
        if self.alarm.get().is_none() && next.is_some() {
            let (_, scheduler) = (self.alarm.set(Alarm::new().map_err(failed)?), Arc::clone(self));
            self.engine
                .spawn_thread("okami-schedules", move |_| scheduler.keep_time())
                .map_err(failed)?;
        }
        self.alarm
            .get()
            .map_or(Ok(()), |alarm| alarm.set(next.and_then(|next| next.try_into().ok())))
            .map_err(failed)?;
        planned.map(drop)
    }

    fn keep_time(self: &Arc<Self>) {
        while let Some(alarm) = self.alarm.get()
            && poll::readable(&[alarm.as_fd()], None).is_ok()
        {
            let _ = self.plan();
        }
    }

    /// Returns when something is next due.
    fn fire_due(self: &Arc<Self>, now: Timestamp) -> Result<Option<Timestamp>> {
        if self.engine.lock().status.state.has_ended() {
            return Ok(None);
        }
        let document = self.home.store().graph()?;
        let mut schedules = document.schedules_of(self.home.name());
        schedules.retain(|(_, schedule)| schedule.resumed.is_some());
        for &(name, schedule) in &schedules {
            let delivery = Delivery {
                name: name.to_owned(),
                schedule: schedule.clone(),
                manual: false,
                pinned: None,
            };
            // What cannot be recorded is not run, and is found to be missed when there is room again.
            let _ = self.enter(delivery, None, |ledger| {
                ledger.advance(schedule, now, Some(self.home.record.started_at))
            });
        }
        Ok(schedules.iter().filter_map(|(_, schedule)| schedule.next_due(now)).min())
    }

    /// Fires a schedule now, paused or not.
    pub(super) fn fire(self: &Arc<Self>, name: &str, pinned: Option<SandboxPolicy>) -> Result<()> {
        let document = self.home.store().graph()?;
        let found =
            document.schedules_of(self.home.name()).into_iter().find(|(known, _)| *known == name);
        let (_, schedule) = found.ok_or_else(withdrawn)?;
        let (started, has_started) = crossbeam_channel::bounded(0);
        let delivery =
            Delivery { name: name.to_owned(), schedule: schedule.clone(), manual: true, pinned };
        self.enter(delivery, Some(started), |_| Some(Timestamp::now()))?;
        let _ = has_started.recv_timeout(START_PATIENCE);
        Ok(())
    }

    /// Records the run that `due` gives, if any, and sends it on its way unless one waits already.
    fn enter(
        self: &Arc<Self>,
        delivery: Delivery,
        started: Option<Sender<()>>,
        due: impl FnOnce(&mut Ledger) -> Option<Timestamp>,
    ) -> Result<()> {
        let (id, mut active) = (delivery.schedule.id.clone(), self.active.lock());
        let entered = self.home.store().edit_ledger(&delivery.schedule, |ledger| {
            ledger.abandon_unless(|run| match &run.process {
                // The schedule has been moved from another terminal, where its command may go on.
                Some(other) if *other != self.home.record.id => {
                    run.outcome == Outcome::Running
                        && self.home.store().folder(other).is_kept().unwrap_or(true)
                }
                _ => active.contains(&(id.clone(), run.run)),
            });
            let due = due(ledger)?;
            let outcome = if ledger.has_pending() { Outcome::Coalesced } else { Outcome::Pending };
            let mut run = ledger.next(due, outcome);
            (run.manual, run.process) = (delivery.manual, Some(self.home.record.id.clone()));
            let number = run.run;
            ledger.add(run);
            (outcome == Outcome::Pending).then_some(number)
        })?;
        let Some(number) = entered else { return Ok(()) };
        let (scheduler, key) = (Arc::clone(self), (id, number));
        let own_key = key.clone();
        let deliver = move |_: &Engine<Recorder>| {
            scheduler.deliver(&delivery, number, started);
            scheduler.active.lock().remove(&own_key);
        };
        self.engine
            .spawn_thread("okami-delivery", deliver)
            .map_err(|error| Error::io("deliver the command", error))?;
        active.insert(key);
        Ok(())
    }

    /// Dropping `started` tells that the run waits no longer.
    fn deliver(&self, delivery: &Delivery, number: u64, started: Option<Sender<()>>) {
        let record = |change: &dyn Fn(&mut ScheduleRun)| {
            let _ = self.home.store().edit_ledger(&delivery.schedule, |ledger| {
                ledger.runs.iter_mut().filter(|run| run.run == number).for_each(change)
            });
        };
        let leader = self.engine.lock().status.leader.pid;
        let submitted = self.clear(delivery, leader).and_then(|judged| {
            let (owner, cmd) = (schedule::owner(&delivery.name), delivery.schedule.cmd.clone());
            let submission = Submission {
                owner,
                cmd,
                wait_for_prompt: Duration::MAX,
                judged: Some(judged),
                own_shell_only: true,
            };
            let clear = || self.clear(delivery, leader);
            self.engine.submit(&submission, || clear().map(|_| true), || Ok(clear()?.0.policy))
        });
        let id = match submitted {
            Ok(id) => id,
            Err(error) => {
                let reason = self.engine.lock().transcript.redact(error.message()).into_owned();
                return record(&|run| match error.code() {
                    ErrorCode::PolicyDenied | ErrorCode::InvalidConfig => {
                        run.end(Outcome::Blocked, &reason);
                        run.rule = error.rule().map(str::to_owned);
                    }
                    ErrorCode::NotRunning => run.end(Outcome::Missed, "the terminal was closed"),
                    _ => run.end(Outcome::Missed, &reason),
                });
            }
        };
        let follow = |until_end: bool| {
            let has_news = |inner: &Inner<Recorder>| !until_end || !inner.is_running(id);
            let command =
                self.engine.wait_until(poll::deadline(Duration::MAX), has_news).command(id);
            let command = command.or_else(|| self.home.folder().command(Some(id)).ok()?);
            command.into_iter().for_each(|command| record(&|run| run.follow(&command)));
        };
        follow(false);
        drop(started);
        follow(true);
    }

    /// Refuses a delivery that the person has withdrawn or that the policy does not allow now.
    fn clear(&self, delivery: &Delivery, shell: i32) -> Result<(Terms, std::ffi::OsString)> {
        let (workspace, document) = (self.home.workspace(), self.home.store().graph()?);
        let current =
            document.schedules_of(self.home.name()).into_iter().map(|(_, schedule)| schedule);
        let schedule = current
            .filter(|one| delivery.schedule.resumed.is_none() || one.resumed.is_some())
            .find(|one| one.id == delivery.schedule.id);
        let pinned = delivery.pinned.clone().or(schedule.ok_or_else(withdrawn)?.pinned.clone());
        let (pins, from_files) =
            (Pins { pinned, inherited: None }, Settings::load(&workspace)?.sandbox);
        let policy = self.pinned.iter().fold(pins.over(&from_files), SandboxPolicy::strictest);
        policy.check_may_run()?;
        policy.check_isolates(self.home.name(), self.home.record.backend)?;
        let terms = Terms {
            inherited: pins.inherited_policy(&policy),
            policy,
            workspace: workspace.into(),
            secrets: Vec::new(),
        };
        let folder = terms.judge(&delivery.schedule.cmd, shell)?;
        Ok((terms, folder.into()))
    }
}

fn withdrawn() -> Error {
    Error::new(ErrorCode::NotFound, "the schedule was paused, disconnected or removed")
}
