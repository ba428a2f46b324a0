//! The keeper's worker, which does all that touches the disk: it redacts, stores and answers.
//!
//! A write that fails is given up, since a full disk must neither block nor end the job.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::diagnostics::KeeperLog;
use super::end::end_job;
use crate::model::{Command, EventKind, KilledBy, Status};
use crate::os::signal::spawn_without_signals;
use crate::redact::{SearchScope, SecretFiles};
use crate::session::Effect;
use crate::store::{DeletionWatch, RecordWriter};
use crate::supervisor::{self, Supervisor};
use crate::transcript::{Entry, LiveText, Transcript, Watches};

/// Output of this size is a flood, during which files of secrets are not looked at before each part.
const FLOOD_BYTES: usize = 2048;
/// The longest pause between thorough looks at those files, while there is output.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

pub(super) enum Work {
    /// With whether there has been output since the last.
    Effects(Vec<Effect>, bool),
    /// The live lines, to be matched against the watches and perhaps saved.
    Live { text: LiveText, is_quiet: bool, save: bool },
    /// The record or the workspace may have been deleted.
    CheckDeletion,
    /// The sender is dropped once all that came before has been done.
    Flush(#[expect(dead_code, reason = "dropping it tells")] Sender<()>),
}

impl Work {
    fn text_bytes(&self) -> usize {
        let Work::Effects(effects, _) = self else { return 0 };
        effects
            .iter()
            .map(|it| if let Effect::Transcribe(Entry::Text(text)) = it { text.len() } else { 0 })
            .sum()
    }

    /// About how much memory it holds.
    fn bytes(&self) -> usize {
        self.text_bytes() + 1024
    }
}

pub(super) struct Recorder {
    /// That of the terminal.
    pub name: String,
    pub writer: RecordWriter,
    pub transcript: Transcript,
    pub watches: Watches,
    pub secret_files: SecretFiles,
    pub deletion: DeletionWatch,
    pub supervisor: supervisor::Sender<Supervisor>,
    /// When the next thorough look at the files of secrets is due. Until there is output, none is.
    pub next_look: Option<Instant>,
    /// When a deletion will have lasted long enough to end the job.
    pub deleted_at: Option<Instant>,
}

/// The loop's end of the worker.
pub(super) struct Queue {
    sender: Sender<Work>,
    bytes: Arc<AtomicUsize>,
    most_bytes: usize,
}

impl Queue {
    pub(super) fn push(&self, work: Work) {
        self.bytes.fetch_add(work.bytes(), Ordering::SeqCst);
        if self.sender.send(work).is_err() {
            self.bytes.store(0, Ordering::SeqCst);
        }
    }

    /// Whether the loop may take more output. It is woken when that changes.
    pub(super) fn has_room(&self) -> bool {
        self.bytes.load(Ordering::SeqCst) < self.most_bytes
    }

    /// Blocks until all that has been pushed is done.
    pub(super) fn flush(&self) {
        let (sender, dropped) = crossbeam_channel::bounded(0);
        self.push(Work::Flush(sender));
        let _ = dropped.recv();
    }
}

fn warn<T>(action: &str, result: io::Result<T>) {
    result.err().into_iter().for_each(|error| log::warn!("cannot {action}: {error}"));
}

impl Recorder {
    /// Starts its thread. The loop takes no output while `most_bytes` wait for it.
    pub(super) fn start(self, most_bytes: usize, log_lines: Receiver<String>) -> io::Result<Queue> {
        let ((sender, receiver), bytes) = (crossbeam_channel::unbounded(), Arc::default());
        let queue = Queue { sender, bytes: Arc::clone(&bytes), most_bytes };
        spawn_without_signals("okami-disk", move || {
            self.run(&receiver, &log_lines, &bytes, most_bytes)
        })
        .map(|()| queue)
    }

    fn run(
        mut self,
        queue: &Receiver<Work>,
        log_lines: &Receiver<String>,
        bytes: &AtomicUsize,
        most_bytes: usize,
    ) {
        let mut log = KeeperLog::new(self.writer.folder().keeper_log());
        let mut select = crossbeam_channel::Select::new();
        let _ = (select.recv(queue), select.recv(log_lines));
        loop {
            match self.watches.next_due(Instant::now()).into_iter().chain(self.deleted_at).min() {
                Some(due) => _ = select.ready_deadline(due),
                None => _ = select.ready(),
            }
            for line in log_lines.try_iter() {
                // There is nowhere left to tell of this failure.
                let _ = log.append(&self.transcript.redact(&line));
            }
            let batch = Vec::from_iter(queue.try_iter().take(queue.len()));
            self.look_for_secrets(&batch);
            for work in batch {
                let size = work.bytes();
                self.take(work);
                let before = bytes.fetch_sub(size, Ordering::SeqCst);
                if before >= most_bytes && before - size < most_bytes {
                    self.supervisor.waker.wake();
                }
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

    /// The output in `batch` may be that of a file which has only just been written.
    fn look_for_secrets(&mut self, batch: &[Work]) {
        let has_output = batch.iter().any(|work| matches!(work, Work::Effects(_, true)));
        let (started, bytes) = (Instant::now(), batch.iter().map(Work::text_bytes).sum::<usize>());
        let is_due = self.next_look.map_or(has_output, |next| started >= next && !batch.is_empty());
        if !is_due && (!has_output || bytes >= FLOOD_BYTES) {
            return;
        }
        let secrets =
            self.secret_files.news(if is_due { SearchScope::Thorough } else { SearchScope::Near });
        if is_due {
            // Thorough looks take a fiftieth of the time at most, however many folders there are.
            self.next_look = Some(started + (started.elapsed() * 50).min(LONGEST_PAUSE));
        }
        if !secrets.is_empty() {
            self.transcribe(Entry::Learn(secrets.clone()));
            self.supervisor.post(|supervisor| supervisor.machine.learn(secrets));
        }
    }

    fn take(&mut self, work: Work) {
        match work {
            Work::Effects(effects, _) => {
                effects.into_iter().for_each(|effect| self.carry_out(effect))
            }
            Work::Live { text, is_quiet, save } => {
                let tail = self.transcript.tail(&text);
                if save {
                    warn("save the live lines", self.writer.tail(&tail));
                }
                self.watches.see_live(&tail.live, is_quiet, Instant::now());
            }
            Work::CheckDeletion if self.deletion.is_deleted() => {
                self.deleted_at.get_or_insert(Instant::now() + DeletionWatch::GRACE);
            }
            Work::CheckDeletion | Work::Flush(_) => {}
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Transcribe(entry) => self.transcribe(entry),
            Effect::CommandEvent(Command { id, owner, state, exit_code, .. }) => {
                let terminal = self.name.clone();
                self.store(vec![EventKind::Command {
                    terminal,
                    command: id,
                    owner,
                    state,
                    exit_code,
                }]);
            }
            Effect::Status(status, live) => self.save_status(&status, &live),
            Effect::RemoveFolder(folder) => {
                warn("remove the shell's hooks", std::fs::remove_dir_all(folder))
            }
            Effect::Report(mut report) => report.deliver(&self.transcript),
            Effect::Repaint(repaint) => repaint.deliver(&self.transcript),
            // The supervisor has seen to these.
            Effect::Draw(..) | Effect::Task(..) => {}
        }
    }

    fn transcribe(&mut self, entry: Entry) {
        let mut emit = |first, text: &str| {
            // The log first, so that whoever gets an event can read its line.
            self.writer.lines(first, text);
            self.watches.see_final(first, text, Instant::now());
        };
        if let Some(command) = self.transcript.add(entry, &mut emit) {
            warn("store a command", self.writer.command(command));
        }
        self.store_due();
    }

    fn save_status(&mut self, status: &Status, live: &LiveText) {
        let tail = self.transcript.tail(live);
        warn("save the live lines", self.writer.tail(&tail));
        if status.state.has_ended() {
            let now = Instant::now();
            self.watches.see_live(&tail.live, true, now);
            let events = self.watches.take_all(now);
            self.store(events);
        }
        warn("store the status", self.writer.status(status, &tail));
    }

    fn store_due(&mut self) {
        let due = self.watches.take_due(Instant::now());
        self.store(due);
    }

    fn store(&mut self, events: Vec<EventKind>) {
        events.into_iter().for_each(|event| warn("store an event", self.writer.event(event)));
    }
}
