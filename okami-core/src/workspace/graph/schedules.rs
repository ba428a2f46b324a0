//! Adding, running and asking after schedules. A terminal's keeper fires them.

use std::time::Duration;

use jiff::Timestamp;

use super::Terminals;
use crate::graph::{Connection, Document, NodeKind, Part};
use crate::keeper::{Link, Request};
use crate::model::{Actor, ProcessId, random_token};
use crate::schedule::{Ledger, Outcome, Resumed, Schedule, ScheduleInfo, ScheduleRun, Timing};
use crate::session::check_command;
use crate::store::Stored;
use crate::workspace::Workspace;
use crate::{Error, ErrorCode, Result};

const KEEPER_PATIENCE: Duration = Duration::from_secs(10);

fn not_found(name: &str) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("there is no schedule {name:?}; list the schedules to see their names"),
    )
}

fn unconnected(name: &str) -> Error {
    Error::invalid(format!("schedule {name:?} has no terminal; connect it to one"))
}

fn find<'a>(document: &'a Document, name: &str) -> Result<&'a Schedule> {
    match document.get(name) {
        Some(Part::Schedule(schedule)) => Ok(schedule),
        _ => Err(not_found(name)),
    }
}

/// Whether this shell's keeper fires schedules. One from before there were any does not.
fn fires(shell: &Stored) -> bool {
    !shell.status.state.has_ended() && shell.record.variables.is_some()
}

impl Workspace {
    /// Adds a schedule that delivers `cmd` to a terminal, paused until
    /// [`Workspace::resume_schedule`]. A policy that this handle has pinned holds for it too.
    ///
    /// # Errors
    ///
    /// As [`Workspace::connect`], and `invalid_argument` for a command that is empty or holds a secret.
    pub fn add_schedule(
        &self,
        name: &str,
        terminal: &str,
        timing: Timing,
        cmd: &str,
    ) -> Result<ScheduleInfo> {
        check_command(cmd)?;
        if !crate::redact::assigned_in(cmd).is_empty() {
            return Err(super::holds_secret());
        }
        let (id, pinned) = (random_token()?, self.pins.pinned.clone());
        let schedule = Schedule { id, cmd: cmd.to_owned(), timing, pinned, resumed: None };
        let info = schedule.describe(name, Some(terminal), Timestamp::now());
        self.edit(&[name, cmd], |document, _| {
            document.add(name, Part::Schedule(schedule.into()))?;
            document.connect(Connection::new(terminal, name))
        })?;
        Ok(info)
    }

    /// The schedules that this actor reaches.
    ///
    /// # Errors
    ///
    /// As [`Workspace::graph`].
    pub fn schedules(&self) -> Result<Vec<ScheduleInfo>> {
        let all = self.graph()?.nodes.into_iter().filter_map(|node| match node.kind {
            NodeKind::Schedule { schedule } => Some(*schedule),
            _ => None,
        });
        Ok(all.collect())
    }

    /// Lets a schedule fall due from now on. One that is not paused keeps its times.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`]; `not_found`; and `invalid_argument` if it has no terminal.
    pub fn resume_schedule(&self, name: &str) -> Result<ScheduleInfo> {
        self.change_schedule(name, |schedule, terminal| {
            terminal.ok_or_else(|| unconnected(name))?;
            schedule.resumed.get_or_insert_with(|| Resumed {
                at: Timestamp::now(),
                store: self.store.fingerprint(),
            });
            schedule.pinned = self.pins.pinned.clone().or(schedule.pinned.take());
            Ok(())
        })
    }

    /// Pauses a schedule. A run that waits is withdrawn, and one that has started goes on.
    ///
    /// # Errors
    ///
    /// As [`Workspace::add_agent`], and `not_found`.
    pub fn pause_schedule(&self, name: &str) -> Result<ScheduleInfo> {
        self.change_schedule(name, |schedule, _| {
            schedule.resumed = None;
            Ok(())
        })
    }

    fn change_schedule(
        &self,
        name: &str,
        change: impl FnOnce(&mut Schedule, Option<&str>) -> Result<()>,
    ) -> Result<ScheduleInfo> {
        let mut info = None;
        self.edit(&[], |document, _| {
            let terminal = document.terminal_of(name).map(str::to_owned);
            let schedule = document.schedule_mut(name).ok_or_else(|| not_found(name))?;
            change(schedule, terminal.as_deref())?;
            info = Some(schedule.describe(name, terminal.as_deref(), Timestamp::now()));
            Ok(())
        })?;
        info.ok_or_else(|| not_found(name))
    }

    /// Removes a schedule and its history.
    ///
    /// # Errors
    ///
    /// As [`Workspace::pause_schedule`].
    pub fn remove_schedule(&self, name: &str) -> Result<()> {
        self.edit(&[], |document, _| {
            find(document, name)?;
            document.remove(name)
        })
    }

    /// Fires a schedule once, now, paused or not. It returns once the command has started, or after
    /// 2 s with the run still [`Outcome::Pending`].
    ///
    /// # Errors
    ///
    /// As [`Workspace::resume_schedule`]. Also `not_running` if the terminal is closed, and
    /// `policy_denied` or `invalid_config`; the history then has a missed or a blocked run.
    pub fn run_schedule(&self, name: &str) -> Result<ScheduleRun> {
        self.check_owns(&Actor::Human, "run a schedule")?;
        let document = self.store.graph()?;
        let schedule = find(&document, name)?;
        let terminal = document.terminal_of(name).ok_or_else(|| unconnected(name))?;
        let Some(shell) = self.newest_terminal(terminal)?.filter(fires) else {
            self.store.edit_ledger(schedule, |ledger| {
                self.settle(ledger, schedule, false);
                let mut run = ledger.next(Timestamp::now(), Outcome::Missed);
                (run.manual, run.reason) = (true, Some("the terminal was closed".into()));
                ledger.add(run);
            })?;
            let message = format!(
                "terminal {terminal:?} is closed, or waits for a restart; open or restart it"
            );
            return Err(Error::new(ErrorCode::NotRunning, message));
        };
        let request = Request::Fire { schedule: name.to_owned(), pinned: self.pins.pinned.clone() };
        Link::new(&self.store, shell).order(&request, Some(KEEPER_PATIENCE))?;
        let run = self.store.ledger(schedule)?.runs.into_iter().rfind(|run| run.manual);
        match run.ok_or_else(|| not_found(name))? {
            ScheduleRun { outcome: Outcome::Blocked, rule, reason, .. } => {
                let message = reason.unwrap_or_default();
                Err(match rule {
                    Some(rule) => Error::denied(&rule, None, message),
                    None => Error::new(ErrorCode::InvalidConfig, message),
                })
            }
            run => Ok(run),
        }
    }

    /// The last 100 entries of a schedule's history, oldest first.
    ///
    /// # Errors
    ///
    /// `not_found`, `unreachable`, and those of [`Workspace::graph`].
    pub fn schedule_history(&self, name: &str) -> Result<Vec<ScheduleRun>> {
        let document = self.store.graph()?;
        let schedule = find(&document, name)?;
        if !document.reach(&self.actor).has(name, None) {
            let message = format!(
                "the graph has no path from {:?} to schedule {name:?}; ask the person",
                self.actor.name()
            );
            return Err(Error::new(ErrorCode::Unreachable, message));
        }
        // In this order, what the keeper recorded before it went is not taken for abandoned.
        let shell = document
            .terminal_of(name)
            .map(|terminal| self.newest_terminal(terminal))
            .transpose()?;
        let mut ledger = self.store.ledger(schedule)?;
        self.settle(&mut ledger, schedule, shell.flatten().is_some_and(|shell| fires(&shell)));
        Ok(ledger.runs)
    }

    /// Accounts for what no keeper has seen to.
    fn settle(&self, ledger: &mut Ledger, schedule: &Schedule, is_fired: bool) {
        let is_kept = |id: &ProcessId| self.store.folder(id).is_kept().unwrap_or(true);
        ledger.abandon_unless(|run| run.process.as_ref().is_some_and(is_kept));
        if !is_fired {
            ledger.advance(schedule, Timestamp::now(), None);
        }
    }

    /// After a change to the graph, brings the histories and the keepers into line with it.
    pub(super) fn follow_change_of_schedules(
        &self,
        before: &Document,
        after: &Document,
        terminals: &Terminals,
    ) {
        let fired_by = |terminal: &str| terminals.get(terminal).filter(|shell| fires(shell));
        for node in &before.nodes {
            let Part::Schedule(old) = &node.part else { continue };
            match find(after, &node.name) {
                Err(_) => self.store.remove_ledger(old),
                // What it missed while it was resumed cannot be worked out later.
                Ok(new) if old.resumed.is_some() && new.resumed.is_none() => {
                    let is_fired = before.terminal_of(&node.name).and_then(fired_by).is_some();
                    let _ =
                        self.store.edit_ledger(old, |ledger| self.settle(ledger, old, is_fired));
                }
                Ok(_) => {}
            }
        }
        for (name, shell) in terminals.iter().filter(|(_, shell)| fires(shell)) {
            if before.schedules_of(name) != after.schedules_of(name) {
                // A keeper that is stopped finds the request when it goes on.
                Link::new(&self.store, shell.clone()).tell(&Request::Plan);
            }
        }
    }
}
