//! The keeper's worker, which does all that touches the disk: it redacts, stores and answers.
//!
//! A write that fails is given up, since a full disk must neither block nor end the job.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::diagnostics::KeeperLog;
use super::end::end_job;
use super::home::Home;
use super::lookout::Lookout;
use super::queue::{Queue, Work};
use crate::model::{Command, CommandState, EventKind, HistoryEntry, KilledBy, Outcome, Status};
use crate::os::log_failure;
use crate::os::signal::spawn_without_signals;
use crate::panic::catching;
use crate::session::Effect;
use crate::store::{DeletionWatch, HistoryLine, RecordWriter};
use crate::supervisor::{self, Supervisor};
use crate::transcript::{Entry, LiveText, Transcript, Watches};

pub(super) struct Recorder {
    pub home: Arc<Home>,
    /// The history has all that it will of the job itself. Of a terminal it has only the commands.
    pub is_in_history: bool,
    pub writer: RecordWriter,
    pub transcript: Transcript,
    pub watches: Watches,
    pub lookout: Arc<Mutex<Lookout>>,
    pub log: KeeperLog,
    pub deletion: DeletionWatch,
    pub supervisor: supervisor::Sender<Supervisor>,
    /// When a deletion will have lasted long enough to end the job.
    pub deleted_at: Option<Instant>,
}

impl Recorder {
    pub(super) fn start(self, queue: Arc<Queue>) -> io::Result<()> {
        spawn_without_signals("okami-disk", move || self.run(&queue))
    }

    fn run(mut self, queue: &Queue) {
        loop {
            let due =
                self.watches.next_due(Instant::now()).into_iter().chain(self.deleted_at).min();
            let (batch, has_output) = queue.take_batch(due);
            self.look_for_secrets(&batch, has_output);
            for work in batch {
                // Were this thread to end, no request would be answered again.
                queue.settle(work, |work| {
                    let take = || {
                        self.take(work);
                        Ok(())
                    };
                    log_failure("record the job", catching(take));
                });
            }
            self.store_due();
            // Without its record or its workspace nobody could ever find the job, let alone end it.
            if self.deleted_at.take_if(|at| *at <= Instant::now()).is_some()
                && self.deletion.is_deleted()
            {
                self.supervisor.post(|supervisor| end_job(supervisor, KilledBy::Shutdown));
            }
        }
    }

    fn look_for_secrets(&mut self, batch: &[Work], has_output: bool) {
        let bytes = batch.iter().map(Work::bytes).reduce(|all, one| all + one);
        let secrets = self.lookout.lock().news(bytes, has_output);
        if !secrets.is_empty() {
            self.transcribe(Entry::Learn(secrets.clone()));
            self.supervisor.post(|supervisor| supervisor.machine.learn(secrets));
        }
    }

    fn take(&mut self, work: Work) {
        match work {
            Work::Effects(effects) => effects.into_iter().for_each(|effect| self.carry_out(effect)),
            Work::Live { text, is_quiet, save } => {
                let tail = self.transcript.observe(&text, is_quiet);
                if save {
                    log_failure("save the live lines", self.writer.tail(&tail));
                }
                self.watches.see_live(&tail.live, is_quiet, Instant::now());
            }
            Work::CheckDeletion if self.deletion.is_deleted() => {
                self.deleted_at.get_or_insert(Instant::now() + DeletionWatch::GRACE);
            }
            Work::CheckDeletion => {}
            // There is nowhere left to tell of this failure.
            Work::Log(line) => _ = self.log.append(&self.transcript.redact(&line)),
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Transcribe(entry) => self.transcribe(entry),
            Effect::CommandEvent(Command { id, owner, state, exit_code, .. }) => {
                let terminal = self.home.name().to_owned();
                self.store(vec![EventKind::Command {
                    terminal,
                    command: id,
                    owner,
                    state,
                    exit_code,
                }]);
            }
            Effect::Entered(line) => self.transcript.enter(&line),
            Effect::Returned(state, exit_code) => {
                let Some(entered) = self.transcript.take_entered() else { return };
                let mut entry = HistoryEntry::of_running(&entered).ended(state, exit_code);
                if state == CommandState::Finished && exit_code.is_none() {
                    (entry.outcome, entry.reason) = (Outcome::Unknown, None);
                }
                self.add_history(&HistoryLine::in_terminal(&self.home.record, entry));
            }
            Effect::Status(status, live) => self.save_status(&status, &live),
            Effect::RemoveFolder(folder) => {
                log_failure("remove the shell's hooks", std::fs::remove_dir_all(folder));
            }
            Effect::Report(mut report) => report.deliver(&mut self.transcript),
            Effect::Repaint(repaint) => repaint.deliver(&self.transcript),
            // The supervisor has seen to these.
            Effect::Draw(..) | Effect::Task(..) => {}
        }
    }

    fn transcribe(&mut self, entry: Entry) {
        if let Entry::Register(values) = &entry {
            self.lookout.lock().redactor.register(values.clone());
        }
        let mut emit = |first, text: &str| {
            // The log first, so that whoever gets an event can read its line.
            self.writer.lines(first, text);
            self.watches.see_final(first, text, Instant::now());
        };
        if let Some(command) = self.transcript.add(entry, &mut emit) {
            log_failure("store a command", self.writer.command(command));
            if command.state != CommandState::Running {
                let entry = HistoryEntry::of_command(command);
                self.add_history(&HistoryLine::in_terminal(&self.home.record, entry));
            }
        }
        self.store_due();
    }

    fn save_status(&mut self, status: &Status, live: &LiveText) {
        let tail = self.transcript.tail(live);
        log_failure("save the live lines", self.writer.tail(&tail));
        if status.state.has_ended() {
            let now = Instant::now();
            self.watches.see_live(&tail.live, true, now);
            let events = self.watches.take_all(now);
            self.store(events);
            if !std::mem::replace(&mut self.is_in_history, true) {
                self.add_history(&HistoryLine::of_job(&self.home.record, status));
            }
        }
        log_failure("store the status", self.writer.status(status, &tail));
    }

    fn add_history(&self, line: &HistoryLine) {
        log_failure("add to the history", self.home.store().add_history(line));
    }

    fn store_due(&mut self) {
        let due = self.watches.take_due(Instant::now());
        self.store(due);
    }

    fn store(&mut self, events: Vec<EventKind>) {
        events
            .into_iter()
            .for_each(|event| _ = log_failure("store an event", self.writer.event(event)));
    }
}
