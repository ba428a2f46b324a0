//! A keeper's loop, from the job's start until all of it has gone.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::end::end_job;
use super::home::Home;
use super::insider;
use super::listener::Listener;
use super::lookout::FLOOD_BYTES;
use super::queue::{Queue, Work};
use super::relay::RelayHandle;
use super::scheduler::Scheduler;
use super::ticker::Ticker;
use crate::model::KilledBy;
use crate::os::signal::{OsSignal, SignalReceiver};
use crate::os::{ProcessHandle, log_failure, poll};
use crate::protocol::Message;
use crate::session::{Caller, Effect, Request};
use crate::store::SOCKET;
use crate::supervisor::{Peer, Supervisor};
use crate::{Error, Result};

/// Once the job is over, clients get this long to take their answers.
const FAREWELL: Duration = Duration::from_secs(1);

pub(super) struct Keeper {
    pub home: Arc<Home>,
    pub supervisor: Supervisor,
    pub queue: Arc<Queue>,
    pub ticker: Ticker,
    pub listener: Listener,
    pub scheduler: Arc<Scheduler>,
    /// When the job has run for as long as it may.
    pub deadline: Option<Instant>,
    /// What becomes readable when the job is to end with its host. The socket alone would stay open
    /// in any child that the host has forked.
    pub host: Option<(UnixStream, ProcessHandle)>,
    /// Set for an exact job.
    pub relay: Option<RelayHandle>,
}

impl Keeper {
    pub(super) fn serve(mut self, mut signals: SignalReceiver) {
        let (mut last_output, mut leave_at) = (self.supervisor.machine.last_output(), None);
        let mut was_flood = false;
        loop {
            let (effects, machine) =
                (self.supervisor.advance(self.has_room()), &self.supervisor.machine);
            let has_output =
                std::mem::replace(&mut last_output, machine.last_output()) != machine.last_output();
            // A program may print a file of secrets and remove it, so the worker must look at once.
            // Only in a flood does it get its work in larger parts.
            let is_flood = effects.iter().map(Effect::bytes).sum::<usize>() >= FLOOD_BYTES;
            let floods_on = std::mem::replace(&mut was_flood, is_flood) && is_flood;
            let urgent = (has_output && !machine.is_shell_alone() && !floods_on)
                || effects.iter().any(Effect::is_urgent);
            self.queue.push_effects(effects, has_output, urgent);
            if let Some(work) =
                self.ticker.tick(machine, Instant::now()).filter(|_| self.queue.has_room(true))
            {
                self.queue.push(work);
            }
            if machine.status().state.has_ended() {
                self.scheduler.close();
                // The caller has its answer, so its timeout does not end what it has left running.
                self.deadline.take_if(|_| self.relay.is_some());
            }
            if machine.status().is_over() {
                self.queue.flush();
                if self.supervisor.is_done()
                    || *leave_at.get_or_insert(poll::deadline(FAREWELL)) <= Instant::now()
                {
                    break;
                }
            }
            self.sleep(&mut signals, leave_at);
        }
        self.supervisor.hang_up();
        self.queue.push_effects(self.supervisor.advance(true), false, true);
        self.queue.flush();
        let socket = self.home.folder().path().join(SOCKET);
        log_failure("remove the socket", std::fs::remove_file(socket));
        self.scheduler.await_runs(FAREWELL);
        self.relay.into_iter().for_each(RelayHandle::await_delivery);
    }

    fn has_room(&self) -> bool {
        self.queue.has_room(self.supervisor.machine.person_waits(Instant::now()))
    }

    /// Until something happens, which it then takes in.
    fn sleep(&mut self, signals: &mut SignalReceiver, leave_at: Option<Instant>) {
        let sleep = self.supervisor.sleep(self.has_room());
        let until = [self.ticker.next_due(), self.listener.paused_until, self.deadline, leave_at];
        let mut others = vec![signals.as_fd()];
        others.extend(self.host.iter().flat_map(|(lease, host)| [lease.as_fd(), host.as_fd()]));
        let listener = others.len();
        others.extend(self.listener.fd(Instant::now()));
        let woken = sleep.wait(&others, until.into_iter().flatten().min());

        let (home, scheduler) = (&self.home, &self.scheduler);
        self.supervisor
            .wake(&woken, &|peer, caller, message| route(home, scheduler, peer, caller, message));
        if let Some(client) = woken.by(listener).then(|| self.listener.accept()).flatten() {
            log_failure("serve a client", self.supervisor.accept(client));
        }
        for signal in if woken.by(0) { signals.take() } else { Vec::new() } {
            match signal {
                OsSignal::SIGCHLD => self.supervisor.reap(),
                OsSignal::SIGIO => self.queue.push(Work::CheckDeletion),
                _ => end_job(&mut self.supervisor, KilledBy::Shutdown),
            }
        }
        // A poll that fails has every source look ready.
        let is_ready =
            |fd: BorrowedFd| matches!(poll::readable(&[fd], Some(Instant::now())), Ok(Some(_)));
        let has_gone = |(lease, host): &mut (UnixStream, ProcessHandle)| {
            (woken.by(1) && is_ready(lease.as_fd())) || (woken.by(2) && is_ready(host.as_fd()))
        };
        if self.host.take_if(has_gone).is_some()
            && !self.supervisor.machine.person_has_used_terminal()
        {
            end_job(&mut self.supervisor, KilledBy::HostGone);
        }
        if self.deadline.take_if(|at| *at <= Instant::now()).is_some() {
            end_job(&mut self.supervisor, KilledBy::MaxRuntime);
        }
    }
}

fn route(
    home: &Arc<Home>,
    scheduler: &Arc<Scheduler>,
    peer: &Arc<Peer>,
    caller: &Caller,
    message: Message,
) -> Result<Option<Request>> {
    peer.enclosure.iter().try_for_each(|inside| insider::admit(&home.record, inside, &message))?;
    match message {
        Message::Request(Request::GraphChanged) => scheduler.replan(caller.clone()).map(|()| None),
        Message::Request(request) => Ok(Some(request)),
        Message::Fire { schedule, pinned } => {
            scheduler.fire(caller.clone(), schedule, pinned.map(|it| *it)).map(|()| None)
        }
        Message::Start(job) => insider::start(home, (peer, caller.request), *job).map(|()| None),
        Message::Remove(ids) => insider::remove(home, (peer, caller.request), ids).map(|()| None),
        Message::SaveProgress(id, actor, progress) => {
            insider::save_progress(home, (peer, caller.request), id, actor, progress).map(|()| None)
        }
        Message::Refused(entry) => {
            insider::add_refusal(home, (peer, caller.request), *entry).map(|()| None)
        }
        Message::Run { mut submission, watch, pins } => {
            let judged = submission.judged.as_ref().map(|(context, _)| context.clone());
            let judged = judged.ok_or_else(|| Error::invalid("the command has not been judged"))?;
            let (home, owner) = (Arc::clone(home), submission.owner.clone());
            let trusted = peer.enclosure.is_none();
            submission.judged.take_if(|_| !trusted);
            submission.recheck =
                Some(Arc::new(move || home.recheck(&owner, &pins, &judged, trusted)));
            Ok(Some(Request::Run(submission, watch)))
        }
        Message::More | Message::Confirm | Message::Cancel | Message::Resize(..) => Ok(None),
    }
}
