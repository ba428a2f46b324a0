//! Writing a session's output, events and status to the store.
//!
//! A write that fails is given up, since a full disk must neither block nor end the job.

use std::time::{Duration, Instant};

use crate::model::{Command, EventKind, Status};
use crate::os::poll;
use crate::redact::{Look, SecretFiles};
use crate::session::{Engine, Sink};
use crate::store::RecordWriter;
use crate::transcript::{QUIET, Tail, Watches};

/// While output flows, live lines are matched against the watches this often.
const TICK: Duration = Duration::from_millis(20);
/// And saved this often.
const SAVE_INTERVAL: Duration = Duration::from_millis(250);

/// Reads of this size are a flood, during which files of secrets are not looked at before each.
const FLOOD_BYTES: usize = 2048;

#[derive(Debug)]
pub(super) struct Recorder {
    name: String,
    writer: RecordWriter,
    watches: Watches,
    files: SecretFiles,
    /// When the next thorough look at those is due. Until the first output, nothing needs one.
    next_look: Option<Instant>,
    /// The version of the session whose tail is on disk.
    saved_version: u64,
    /// When a reader was first shown a newer one.
    shown_unsaved_at: Option<Instant>,
}

impl Recorder {
    pub(super) fn new(
        name: String,
        writer: RecordWriter,
        watches: Watches,
        files: SecretFiles,
    ) -> Recorder {
        Recorder {
            name,
            writer,
            watches,
            files,
            next_look: None,
            saved_version: 0,
            shown_unsaved_at: None,
        }
    }

    fn store(&mut self, events: Vec<EventKind>) {
        for kind in events {
            let _ = self.writer.event(kind);
        }
    }

    fn store_due(&mut self, now: Instant) {
        let due = self.watches.take_due(now);
        self.store(due);
    }

    fn save_tail(&mut self, version: u64, tail: &Tail) {
        let _ = self.writer.tail(tail);
        (self.saved_version, self.shown_unsaved_at) = (version, None);
    }
}

impl Sink for Recorder {
    fn lines(&mut self, first: u64, text: &str) {
        // The log first, so that whoever gets an event can read its line.
        self.writer.lines(first, text);
        let now = Instant::now();
        self.watches.see_final(first, text, now);
        self.store_due(now);
    }

    fn new_secrets(&mut self, bytes: usize) -> Vec<String> {
        let started = Instant::now();
        let is_due = self.next_look.map_or(bytes > 0, |next| started >= next);
        if !is_due && (bytes >= FLOOD_BYTES || self.next_look.is_none()) {
            return Vec::new();
        }
        let secrets = self.files.news(if is_due { Look::Thorough } else { Look::Near });
        if is_due {
            // Thorough looks take a fiftieth of the time at most, however many folders there are.
            self.next_look = Some(started + (started.elapsed() * 50).min(SAVE_INTERVAL));
        }
        secrets
    }

    fn command(&mut self, command: &Command, notify: bool) {
        let _ = self.writer.command(command);
        if notify {
            let (terminal, owner) = (self.name.clone(), command.owner.clone());
            let Command { id, state, exit_code, .. } = *command;
            self.store(vec![EventKind::Command { terminal, command: id, owner, state, exit_code }]);
        }
    }

    fn showing(&mut self, version: u64, tail: &Tail) {
        // The thread that saves can be starved, or stopped with the keeper and the last to wake.
        let is_overdue = |at: &mut Instant| at.elapsed() >= 2 * SAVE_INTERVAL;
        if version != self.saved_version
            && is_overdue(self.shown_unsaved_at.get_or_insert_with(Instant::now))
        {
            self.save_tail(version, tail);
        }
    }

    fn status(&mut self, status: &Status, tail: &Tail) {
        let _ = self.writer.tail(tail);
        if status.state.has_ended() {
            let now = Instant::now();
            self.watches.see_live(&tail.live, true, now);
            let events = self.watches.take_all(now);
            self.store(events);
        }
        let _ = self.writer.status(status, tail);
    }
}

/// Does what output leaves for later, until the job is over. With nothing left to do, it sleeps.
pub(super) fn keep_up(engine: &Engine<Recorder>) {
    let mut save_at = Instant::now();
    loop {
        let mut inner = engine.lock();
        if inner.status.is_over() {
            return;
        }
        let secrets = inner.sink.new_secrets(0);
        inner.transcript.learn(secrets);
        let (now, seen, tail) = (Instant::now(), inner.version, inner.tail());
        let quiet_at = inner.last_output + QUIET;
        let recorder = &mut inner.sink;
        if recorder.saved_version != seen && now >= save_at {
            recorder.save_tail(seen, &tail);
            save_at = now + SAVE_INTERVAL;
        }
        recorder.watches.see_live(&tail.live, now >= quiet_at, now);
        recorder.store_due(now);
        let chores = [
            (recorder.saved_version != seen).then_some(save_at),
            (now < quiet_at).then_some(quiet_at),
            recorder.watches.next_due(now),
        ];
        drop(inner);
        let wake =
            chores.into_iter().flatten().min().unwrap_or_else(|| poll::deadline(Duration::MAX));
        engine.wait_over(now + TICK);
        drop(engine.wait_until(wake, |inner| inner.version != seen));
    }
}
