//! The state that every session has: its output, its input and its status.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::effect::Effect;
use super::kernel::Kernel;
use super::typed_line::TypedLine;
use super::viewers::Viewers;
use crate::arbiter::Arbiter;
use crate::model::{State, Status};
use crate::transcript::{Decoder, Entry, EscapeFilter};
use crate::{Error, ErrorCode, Modes, Result};

/// How long a frame of synchronised output is held back for its end.
const FRAME_TIMEOUT: Duration = Duration::from_secs(1);

/// The output side.
pub(super) struct Display {
    pub filter: EscapeFilter,
    pub decoder: Decoder,
    pub viewers: Viewers,
    pub effects: Vec<Effect>,
    /// Grows with every change that a request may be waiting for.
    pub version: u64,
    pub last_output: Instant,
    pub read_buffer: Vec<u8>,
    /// The output has ended, or is no longer read.
    pub closed: bool,
    /// The number of the frame that was open after the last read, and when it began.
    pub frame: Option<(u64, Instant)>,
}

/// The input side.
pub(super) struct Keyboard {
    pub arbiter: Arbiter,
    /// Keys and replies that the kernel has had no room for yet.
    pub outbox: VecDeque<u8>,
    /// The person's keys, while something of ours is on its way into the shell.
    pub held: Option<Vec<u8>>,
    /// Counts what has been sent to the child, the screen's replies included.
    pub inputs: u64,
    pub last_input: Instant,
    pub person_has_typed: bool,
    pub password: Option<PasswordEntry>,
    /// The person has typed a password to the command that runs.
    pub gave_password: bool,
    /// The command that runs has had an interrupt, and has not been seen to read since.
    pub is_interrupted: bool,
    pub agents: AgentInput,
}

/// A password that the person has begun to type.
#[derive(Debug)]
pub(super) enum PasswordEntry {
    /// The kernel collects the line with no echo, so nobody can tell that its keys wait here, from
    /// where they cannot pass to another reader.
    Held { keys: Vec<u8>, group: Option<i32> },
    /// A shell's command takes each key itself, or passes it to another machine. It asked on this line.
    Passed { line: u64 },
    /// Its prompt has gone.
    Dropped,
}

/// What one write must know of those before it.
#[derive(Debug, Default)]
pub(super) struct AgentInput {
    pub line: TypedLine,
    /// The kernel holds at most this many bytes of a line. Some may have been erased or read.
    pub unfinished: usize,
    /// It holds at least one, as far as we can tell.
    pub holds_some: bool,
    /// The last write ended in the Escape key.
    pub ends_in_escape: bool,
    /// A write waits for the terminal to take more.
    pub needs_room: bool,
}

/// That state, with the kernel and the time, for the length of one input.
pub(super) struct Console<'a> {
    pub kernel: &'a dyn Kernel,
    pub now: Instant,
    pub display: &'a mut Display,
    pub keyboard: &'a mut Keyboard,
    pub status: &'a mut Status,
    /// The job is in a container, and the terminal only relays to one that the kernel cannot see.
    pub contained: bool,
    /// What a command leaves unread goes to a shell of ours.
    pub has_shell: bool,
}

impl Display {
    /// Gives output to the screen and to the viewers.
    pub(super) fn show(&mut self, bytes: &[u8]) {
        self.viewers.send(bytes, self.size());
        self.decoder.feed(bytes);
        self.version += 1;
    }

    /// Call it after output, to start the clock of a frame that has opened.
    pub(super) fn time_frame(&mut self, now: Instant) {
        let open = self.decoder.frame();
        if open != self.frame.map(|(number, _)| number) {
            self.frame = open.map(|number| (number, now));
        }
    }

    /// When the open frame is to be shown as it is.
    pub(super) fn frame_due(&self) -> Option<Instant> {
        self.frame.map(|(_, began)| began + FRAME_TIMEOUT)
    }

    /// Shows what is held back of an open frame. Returns whether there was one.
    pub(super) fn end_frame(&mut self) -> bool {
        let was_open = self.decoder.frame().is_some();
        if was_open {
            self.viewers.send(b"\x1b[?2026l", self.size());
            self.decoder.end_frame();
            self.version += 1;
        }
        self.frame = None;
        was_open
    }

    /// Ends any frame, and keeps the secrets on a full screen hidden once that is cropped or logged.
    pub(super) fn remember_secrets(&mut self) {
        self.end_frame();
        if self.decoder.is_full_screen() {
            self.emit(Effect::Transcribe(Entry::Screen(self.decoder.live_text(true))));
        }
    }

    /// Adds an effect, after the text that has become final before it.
    pub(super) fn emit(&mut self, effect: Effect) {
        self.flush_text();
        self.effects.push(effect);
    }

    pub(super) fn flush_text(&mut self) {
        let text = self.decoder.take_text();
        if !text.is_empty() {
            self.effects.push(Effect::Transcribe(Entry::Text(text)));
        }
    }

    /// The columns and rows of the terminal; `None` on pipes.
    pub(super) fn size(&self) -> Option<(u16, u16)> {
        self.decoder.screen().map(|screen| (screen.cols(), screen.rows()))
    }

    /// Row and column.
    pub(super) fn cursor(&self) -> (u16, u16) {
        self.decoder.screen().map_or((0, 0), |screen| (screen.cursor().row, screen.cursor().col))
    }

    pub(super) fn modes(&self) -> Modes {
        self.decoder.screen().map(|screen| screen.modes()).unwrap_or_default()
    }

    /// Undoes what programs have left set, and moves to the start of an empty line below all that
    /// the primary screen has. So a command's output is whole lines, which no prompt will share or
    /// draw over. The modes of input go back to `before`.
    pub(super) fn fresh_line(&mut self, before: Option<Modes>) {
        self.remember_secrets();
        if self.decoder.is_full_screen() {
            self.decoder.abandon_alternate();
            self.viewers.repaint_all();
        }
        let modes = before.unwrap_or(self.modes());
        let restoration = self.decoder.screen().map(|screen| screen.restoration(modes));
        if let Some(bytes) = restoration.filter(|bytes| !bytes.is_empty()) {
            self.show(&bytes);
        }
        if self.decoder.cursor_line_has_text() {
            self.show(b"\r\n");
        } else if self.cursor().1 > 0 {
            self.show(b"\r");
        }
    }
}

impl Console<'_> {
    /// Sends bytes to the terminal's input, after any that still wait.
    pub(super) fn send_input(&mut self, bytes: &[u8]) {
        self.keyboard.outbox.extend(bytes);
        while !self.keyboard.outbox.is_empty()
            && let Ok(sent @ 1..) = self.kernel.write(self.keyboard.outbox.as_slices().0)
        {
            self.keyboard.outbox.drain(..sent);
            self.note_input();
        }
    }

    pub(super) fn note_input(&mut self) {
        self.keyboard.inputs += 1;
        self.keyboard.last_input = self.now;
    }

    /// When there was last output or input.
    pub(super) fn last_activity(&self) -> Instant {
        self.display.last_output.max(self.keyboard.last_input)
    }

    /// How long there has been no output.
    pub(super) fn quiet_for(&self) -> Duration {
        self.now.saturating_duration_since(self.display.last_output)
    }

    /// The name of the program that leads the foreground group.
    pub(super) fn foreground_program(&self) -> Option<String> {
        self.kernel.program(&self.kernel.identity(self.kernel.foreground_group()?)?)
    }

    /// Has the status stored, as it is now.
    pub(super) fn publish_status(&mut self) {
        let live = self.display.decoder.live_text(false);
        self.display.emit(Effect::Status(self.status.clone(), live));
        self.display.version += 1;
    }

    pub(super) fn check_running(&self) -> Result<()> {
        check_running(&self.status.state)
    }

    /// Refuses a job on pipes, and one that has ended.
    pub(super) fn check_interactive(&self) -> Result<()> {
        self.display.size().ok_or_else(not_interactive)?;
        self.check_running()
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

/// The refusal to type at a process on pipes.
pub(crate) fn not_interactive() -> Error {
    Error::new(
        ErrorCode::NotInteractive,
        "the process has no terminal and reads no input; start it as interactive",
    )
}
