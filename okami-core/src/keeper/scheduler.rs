//! Firing the schedules of a keeper's terminal. With none that is resumed, it never wakes.

use std::collections::HashSet;
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};
use jiff::{SignedDuration, Timestamp};
use parking_lot::{Condvar, Mutex};

use super::home::Home;
use crate::model::{EventKind, Outcome};
use crate::os::signal::spawn_without_signals;
use crate::os::{Alarm, log_failure, poll};
use crate::policy::{Pins, PolicyContext, SandboxPolicy};
use crate::schedule::{self, Ledger, Schedule, ScheduleRun};
use crate::session::{Caller, Request, Submission, Watch};
use crate::supervisor::{self, Supervisor};
use crate::{CommandState, Error, ErrorCode, Result};

/// How soon to try again after the store could not be read or written.
const RETRY: SignedDuration = SignedDuration::from_secs(10);
/// A run by hand is answered once it has started, or after this long.
const START_TIMEOUT: Duration = Duration::from_secs(2);
/// A run that outlasts its cancel, or that the person is answering, is cancelled again after this.
const CANCEL_AGAIN: Duration = Duration::from_secs(6);

pub(super) struct Scheduler {
    supervisor: supervisor::Sender<Supervisor>,
    home: Arc<Home>,
    alarm: OnceLock<Alarm>,
    /// Held while the alarm is worked out, so that an older answer does not replace a newer.
    planning: Mutex<()>,
    /// The runs that have a thread, by schedule and number.
    active: Mutex<HashSet<(String, u64)>>,
    run_ended: Condvar,
    is_closed: AtomicBool,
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
        supervisor: supervisor::Sender<Supervisor>,
        home: &Arc<Home>,
    ) -> Arc<Scheduler> {
        let (alarm, planning, active, run_ended, is_closed) = Default::default();
        Arc::new(Scheduler {
            supervisor,
            home: Arc::clone(home),
            alarm,
            planning,
            active,
            run_ended,
            is_closed,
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
            spawn_without_signals("okami-schedules", move || scheduler.keep_time())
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
            log_failure("fire the schedules", self.plan());
        }
    }

    /// Returns when something is next due.
    fn fire_due(self: &Arc<Self>, now: Timestamp) -> Result<Option<Timestamp>> {
        if self.is_closed.load(Ordering::SeqCst) {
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
            let due = |ledger: &mut Ledger| {
                ledger.advance(schedule, now, Some(self.home.record.started_at))
            };
            log_failure("record a schedule's run", self.enter(delivery, None, due));
        }
        Ok(schedules.iter().filter_map(|(_, schedule)| schedule.next_due(now)).min())
    }

    /// Fires a schedule now, paused or not, and then answers `caller`.
    pub(super) fn fire(
        self: &Arc<Self>,
        caller: Caller,
        name: String,
        pinned: Option<SandboxPolicy>,
    ) -> Result<()> {
        self.on_thread(caller, move |scheduler| {
            scheduler
                .fire_now(&name, pinned)
                .map(|()| Request::Look { probe: false, command: None })
        })
    }

    /// Plans anew, and then tells the session that the graph has changed.
    pub(super) fn replan(self: &Arc<Self>, caller: Caller) -> Result<()> {
        self.on_thread(caller, |scheduler| {
            log_failure("read the schedules", scheduler.plan());
            Ok(Request::GraphChanged)
        })
    }

    /// Keeps `work`, which reads the disk, off the loop. The request that it gives answers `caller`.
    fn on_thread(
        self: &Arc<Self>,
        caller: Caller,
        work: impl FnOnce(&Arc<Self>) -> Result<Request> + Send + 'static,
    ) -> Result<()> {
        let scheduler = Arc::clone(self);
        let answer = move || match work(&scheduler) {
            Ok(request) => {
                scheduler.supervisor.post(|supervisor| supervisor.request(caller, request))
            }
            Err(error) => caller.reply(Err(error)),
        };
        spawn_without_signals("okami-schedules", answer)
            .map_err(|error| Error::io("start a thread", error))
    }

    /// The terminal has closed, so nothing more is due.
    pub(super) fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
    }

    /// Gives the runs that are under way time to record their ends.
    pub(super) fn await_runs(&self, timeout: Duration) {
        self.run_ended.wait_while_for(
            &mut self.active.lock(),
            |active| !active.is_empty(),
            timeout,
        );
    }

    fn fire_now(self: &Arc<Self>, name: &str, pinned: Option<SandboxPolicy>) -> Result<()> {
        let document = self.home.store().graph()?;
        let found =
            document.schedules_of(self.home.name()).into_iter().find(|(known, _)| *known == name);
        let (_, schedule) = found.ok_or_else(withdrawn)?;
        let (started, has_started) = crossbeam_channel::bounded(0);
        let delivery =
            Delivery { name: name.to_owned(), schedule: schedule.clone(), manual: true, pinned };
        self.enter(delivery, Some(started), |_| Some(Timestamp::now()))?;
        let _ = has_started.recv_timeout(START_TIMEOUT);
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
        let deliver = move || {
            scheduler.deliver(delivery, number, started);
            scheduler.active.lock().remove(&own_key);
            scheduler.run_ended.notify_all();
        };
        spawn_without_signals("okami-delivery", deliver)
            .map_err(|error| Error::io("deliver the command", error))?;
        active.insert(key);
        Ok(())
    }

    /// Dropping `started` tells that the run waits no longer.
    fn deliver(self: &Arc<Self>, delivery: Delivery, number: u64, mut started: Option<Sender<()>>) {
        let (name, schedule) = (delivery.name.clone(), delivery.schedule.clone());
        let record = |change: &dyn Fn(&mut ScheduleRun)| {
            let edit = |ledger: &mut Ledger| {
                let run = ledger.runs.iter_mut().find(|run| run.run == number)?;
                change(run);
                Some(run.clone())
            };
            let edited = self.home.store().edit_ledger(&schedule, edit);
            log_failure("record a schedule's run", edited).flatten()
        };
        let scheduler = Arc::clone(self);
        let submission = Submission {
            cwd: None,
            owner: schedule::owner(&name),
            cmd: schedule.cmd.clone(),
            wait_for_prompt: Duration::MAX,
            judged: None,
            recheck: Some(Arc::new(move || scheduler.clear(&delivery))),
            own_shell_only: true,
        };
        let (sender, answers) = crossbeam_channel::unbounded();
        let caller = Caller::new(move |answer| _ = sender.send(answer));
        let (own, run) = (caller.clone(), Request::Run(Box::new(submission), Watch::default()));
        self.supervisor.post(|supervisor| supervisor.request(own, run));
        let (mut running, mut timed_out) = (None, false);
        let (mut cancel_at, never) = (None, poll::deadline(Duration::MAX));
        let ended = loop {
            let command = match answers.recv_deadline(cancel_at.unwrap_or(never)) {
                Ok(Ok(snapshot)) => snapshot.command,
                Ok(Err(error)) => break record(&|run| refuse(run, &error)),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let actor = schedule::owner(&name);
                    if let Some(cancel) = running.map(|command| Request::Interrupt {
                        actor,
                        command,
                        is_overdue: true,
                    }) {
                        self.supervisor.post(|it| it.request(Caller::new(drop), cancel));
                    }
                    (cancel_at, timed_out) = (Some(poll::deadline(CANCEL_AGAIN)), true);
                    continue;
                }
            };
            timed_out &= command.as_ref().is_some_and(|it| it.state != CommandState::Finished);
            let run = command.as_ref().and_then(|command| {
                record(&|run| {
                    run.follow(command);
                    if timed_out && command.state == CommandState::Cancelled {
                        run.end(Outcome::Interrupted, "it ran past its timeout");
                    }
                })
            });
            drop(started.take());
            running = command.filter(|it| it.state == CommandState::Running).map(|it| it.id);
            if running.is_none() {
                self.supervisor.post(move |supervisor| supervisor.machine.confirm(&caller));
                break run;
            }
            cancel_at = cancel_at.or(schedule.timeout.map(poll::deadline));
        };
        let has_failed = |run: &ScheduleRun| {
            timed_out || matches!(run.outcome, Outcome::Failed | Outcome::Blocked)
        };
        if let Some(ScheduleRun { command, outcome, exit_code, reason, .. }) =
            ended.filter(has_failed)
        {
            let terminal = self.home.name().to_owned();
            let event = EventKind::Schedule {
                schedule: name,
                terminal,
                command,
                outcome,
                exit_code,
                reason,
            };
            log_failure(
                "tell of a failed run",
                self.home.store().add_schedule_event(&schedule, Some(event)),
            );
        }
    }

    /// Refuses a delivery that the person has withdrawn or that the policy lets no command in for.
    fn clear(&self, delivery: &Delivery) -> Result<PolicyContext> {
        let (workspace, document) = (self.home.workspace(), self.home.store().graph()?);
        let current =
            document.schedules_of(self.home.name()).into_iter().map(|(_, schedule)| schedule);
        let schedule = current
            .filter(|one| delivery.schedule.resumed.is_none() || one.resumed.is_some())
            .find(|one| one.id == delivery.schedule.id);
        let pinned = delivery.pinned.clone().or(schedule.ok_or_else(withdrawn)?.pinned.clone());
        let (pins, settings) =
            (Pins { pinned, inherited: None }, self.home.store().settings(true)?);
        let policy =
            self.home.pinned.iter().fold(pins.over(&settings.sandbox), SandboxPolicy::strictest);
        let allowed = policy.check_may_run();
        let allowed = allowed.and_then(|()| {
            let record = &self.home.record;
            policy.check_isolates(self.home.name(), record.backend, record.grants.as_ref())
        });
        allowed.map_err(|error| settings.explain(error))?;
        let inherited = pins.inherited_policy(&policy);
        Ok(PolicyContext {
            policy,
            workspace: workspace.into(),
            inherited,
            ..PolicyContext::default()
        })
    }
}

fn refuse(run: &mut ScheduleRun, error: &Error) {
    match error.code() {
        ErrorCode::PolicyDenied | ErrorCode::InvalidConfig => {
            run.end(Outcome::Blocked, error.message());
            run.rule = error.rule().map(str::to_owned);
        }
        ErrorCode::NotRunning => run.end(Outcome::Missed, "the terminal was closed"),
        _ => run.end(Outcome::Missed, error.message()),
    }
}

fn withdrawn() -> Error {
    Error::new(ErrorCode::NotFound, "the schedule was paused, disconnected or removed")
}
