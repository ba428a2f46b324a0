//! What a session's lock guards, and where a chunk of output goes.

use std::io::PipeWriter;
use std::time::Instant;

use super::terminal::{Shell, Stage};
use super::viewers::{Keyboard, Viewers};
use crate::arbiter::{Arbiter, Method};
use crate::model::{Command, State, Status};
use crate::os::{self, Identity};
use crate::transcript::{Bookmark, EscapeFilter, Piece, Tail, Transcript};
use crate::{Error, ErrorCode, Result};

pub(super) const READ_BYTES: usize = 256 << 10;

/// Where a session's output and changes go. It is called under the session's lock, so no observer
/// sees a change before the sink has.
pub(crate) trait Sink: Send + 'static {
    /// Final lines, each with its newline, numbered from `first`.
    fn lines(&mut self, first: u64, text: &str);

    /// Secrets that have come into being since the last call. It is asked after each read, of
    /// this many bytes.
    fn new_secrets(&mut self, _bytes: usize) -> Vec<String> {
        Vec::new()
    }

    /// The status has changed. All output from before the change has been delivered.
    fn status(&mut self, _status: &Status, _tail: &Tail) {}

    /// A reader is about to be shown the tail of this version of a session that is not over.
    fn showing(&mut self, _version: u64, _tail: &Tail) {}

    /// A terminal's command has started or ended. With `notify`, nobody is waiting to hear.
    fn command(&mut self, _command: &Command, _notify: bool) {}
}

/// What the session's lock guards.
#[derive(Debug)]
pub(crate) struct Inner<S> {
    pub sink: S,
    pub status: Status,
    pub transcript: Transcript,
    pub version: u64,
    pub last_output: Instant,
    /// Counts what has been sent to the child, the screen's replies included.
    pub(super) inputs: u64,
    last_write: Option<Bookmark>,
    screen_at_write: Option<String>,
    pub(super) viewers: Viewers,
    pub(super) keyboard: Keyboard,
    pub(super) arbiter: Arbiter,
    pub(super) shell: Option<Box<Shell>>,
    escape_filter: EscapeFilter,
    pub(super) buffer: Vec<u8>,
    /// The size of a read that the sink has not been asked about.
    pub(super) just_read: Option<usize>,
    /// At the last milestone: whether it had ended, how many viewers it had, and its shell's stage.
    milestone: (bool, usize, Option<Stage>),
    /// The output has ended, or is no longer read.
    pub(super) closed: bool,
    pub(super) not_over: Option<PipeWriter>,
}

impl<S: Sink> Inner<S> {
    pub(super) fn new(
        leader: Identity,
        shell: Option<Shell>,
        transcript: Transcript,
        sink: S,
        not_over: PipeWriter,
    ) -> Inner<S> {
        Inner {
            sink,
            status: Status::running(leader),
            transcript,
            version: 0,
            last_output: Instant::now(),
            inputs: 0,
            last_write: None,
            screen_at_write: None,
            viewers: Viewers::default(),
            keyboard: Keyboard { has_shell: shell.is_some(), ..Keyboard::default() },
            arbiter: Arbiter::new(Method::Typed),
            shell: shell.map(Box::new),
            escape_filter: EscapeFilter::default(),
            buffer: vec![0; READ_BYTES],
            just_read: None,
            milestone: Default::default(),
            closed: false,
            not_over: Some(not_over),
        }
    }

    pub(crate) fn tail(&self) -> Tail {
        Tail {
            live: self.transcript.live(),
            screen: self.transcript.full_screen(),
            last_write: self.last_write.clone(),
            screen_at_write: self.screen_at_write.clone(),
        }
    }

    /// Whether, since the last call, the job has ended, a viewer has left or has something to
    /// draw, or a command has moved on.
    pub(super) fn passed_milestone(&mut self) -> bool {
        let stage = self.shell.as_ref().map(|shell| shell.stage());
        let now = (self.status.state.has_ended(), self.viewers.count(), stage);
        std::mem::replace(&mut self.milestone, now) != now || self.viewers.have_news()
    }

    /// Notes that what comes from here on answers a write.
    pub(super) fn mark_write(&mut self) {
        self.last_write = Some(self.transcript.live().bookmark());
        self.screen_at_write = self.transcript.full_screen();
    }

    pub(super) fn size(&self) -> Option<(u16, u16)> {
        self.transcript.screen().map(|screen| (screen.cols(), screen.rows()))
    }

    /// Gives output to the transcript alone.
    pub(super) fn record(&mut self, bytes: &[u8]) {
        if let Some(count) = self.just_read.take() {
            self.transcript.learn(self.sink.new_secrets(count));
        }
        self.transcript.feed(bytes, &mut |first, text: &str| self.sink.lines(first, text));
    }

    /// Gives output to the transcript and to the viewers.
    pub(super) fn show(&mut self, bytes: &[u8]) {
        self.viewers.send(bytes, self.size());
        self.record(bytes);
    }

    /// Takes in a terminal's output.
    pub(super) fn absorb(&mut self, pty: &os::pty::Pty, bytes: &[u8]) {
        let (mut escape_filter, mut shell) =
            (std::mem::take(&mut self.escape_filter), self.shell.take());
        escape_filter.sift(bytes, |piece| match (piece, &mut shell) {
            (Piece::Shown(bytes), Some(shell)) => shell.show(self, bytes),
            (Piece::Shown(bytes), None) => self.show(bytes),
            (Piece::Query(bytes), _) => self.record(bytes),
            (Piece::Mark(payload), Some(shell)) => shell.hear(self, pty, payload),
            (Piece::Mark(_), None) => {}
        });
        shell.iter_mut().for_each(|shell| shell.after_output(self, pty));
        (self.escape_filter, self.shell) = (escape_filter, shell);
        // A shell has taken them already.
        let replies = self.transcript.take_replies();
        // With its input full, the program is not reading answers anyway.
        self.send_input(pty, if self.keyboard.outbox.is_empty() { &replies } else { &[] });
    }

    pub(super) fn check_running(&self) -> Result<()> {
        check_running(&self.status.state)
    }
}

/// Refuses to act on a process that has ended.
pub(crate) fn check_running(state: &State) -> Result<()> {
    if state.has_ended() {
        let message = format!(
            "the process is not running ({state}); its log can still be read, and a kill ends any survivors"
        );
        return Err(Error::new(ErrorCode::NotRunning, message));
    }
    Ok(())
}
