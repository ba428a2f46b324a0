//! What a session leaves for its driver to do, in order.

use std::path::PathBuf;
use std::time::Duration;

use super::caller::Caller;
use super::request::Recheck;
use super::snapshot::{Snapshot, TerminalStatus};
use super::viewers;
use crate::Result;
use crate::model::{Command, CommandId, CommandState, Signal, Status};
use crate::transcript::{Entry, LiveText, Transcript};

pub(crate) enum Effect {
    /// Bytes for the person's viewer. They need not wait for any effect before them.
    Draw(Caller, Vec<u8>),
    /// Slow work for this caller's request, whose result the session is to be given.
    Task(Caller, Task),
    Transcribe(Entry),
    /// A command has ended, and its caller has not seen that.
    CommandEvent(Command),
    /// The person has entered a line that their shell keeps in its history.
    Entered(String),
    /// That has ended, perhaps with an exit code.
    Returned(CommandState, Option<i32>),
    Status(Status, LiveText),
    /// The shell has read the hooks in this folder.
    RemoveFolder(PathBuf),
    Report(Box<Report>),
    Repaint(Box<Repaint>),
}

impl Effect {
    /// Whether anyone waits for it.
    pub(crate) fn is_urgent(&self) -> bool {
        !matches!(self, Effect::Transcribe(_))
    }

    /// About how much text it holds.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Effect::Transcribe(Entry::Text(text)) => text.len(),
            Effect::Transcribe(
                Entry::Write(live) | Entry::Screen(live) | Entry::Command(_, live),
            )
            | Effect::Status(_, live) => live.bytes(),
            Effect::Report(report) => report.live.bytes(),
            Effect::Repaint(repaint) => repaint.live.bytes(),
            _ => 0,
        }
    }
}

/// Work that may block.
pub(crate) enum Task {
    /// Gives the policy that holds now, unless that refuses one of `commands` in this shell.
    Judge {
        policy: Recheck,
        commands: Vec<String>,
        shell: i32,
        folder: Option<PathBuf>,
        remote: bool,
    },
    /// Signals a job in a container.
    Signal { signal: Signal, paused: bool },
    /// Kills what a shell in a container has in the foreground.
    KillForeground,
    /// Ends every process of the job.
    End { grace: Duration, paused: bool },
}

/// What one answer has besides the state of the session.
#[derive(Default)]
pub(crate) struct Answer {
    pub command: Option<CommandId>,
    pub probe: bool,
    pub picture: bool,
    pub terminal: Option<TerminalStatus>,
}

/// Answers that share one look at the session. They go out once the transcript has caught up.
pub(crate) struct Report {
    /// With no tail yet.
    pub(super) snapshot: Snapshot,
    pub live: LiveText,
    /// The command that runs, if the person has typed since it started.
    pub(super) typed_at: Option<CommandId>,
    pub(super) answers: Vec<(Caller, Result<Answer>)>,
}

impl Report {
    pub(crate) fn deliver(&mut self, transcript: &mut Transcript) {
        self.snapshot.tail = transcript.observe(&self.live, self.snapshot.has_paused());
        self.snapshot.running = transcript.running().or(self.snapshot.running.take());
        let redact = |text: &str| transcript.redact(text).into_owned();
        for (caller, answer) in self.answers.drain(..) {
            let snapshot = answer.map(|Answer { command, mut terminal, picture, .. }| {
                let mut command = command.and_then(|id| transcript.command(id)).cloned();
                let mut snapshot = self.snapshot.clone();
                if let Some(command) = &mut command {
                    command.human_input |= self.typed_at == Some(command.id);
                    snapshot.tail.drop_before(command.first_line);
                }
                if let Some(terminal) = &mut terminal {
                    (terminal.screen, terminal.highlights) = transcript.screen(&self.live);
                    terminal.cwd = terminal.cwd.as_deref().map(redact);
                    terminal.trouble = terminal.trouble.as_deref().map(redact);
                }
                let picture = picture.then(|| transcript.picture(&self.live)).flatten();
                Snapshot { command, terminal, picture, ..snapshot }
            });
            caller.reply(snapshot.map_err(|error| error.with_text(redact)));
        }
    }
}

/// The screen for an agent's viewer, still to be redacted.
pub(crate) struct Repaint {
    pub(super) caller: Caller,
    pub(super) live: LiveText,
    /// Row and column.
    pub(super) cursor: (u16, u16),
    pub(super) screen_size: (u16, u16),
    pub(super) viewer_size: (u16, u16),
}

impl Repaint {
    pub(crate) fn deliver(&self, transcript: &Transcript) {
        let (rows, (row, col)) = (transcript.screen_text(&self.live), self.cursor);
        let (rows, row, col) = (rows.replace('\n', "\r\n"), row + 1, col + 1);
        let bytes = format!("\x1b[H\x1b[2J\x1b[?7l{rows}\x1b[?7h\x1b[{row};{col}H").into_bytes();
        self.caller.draw(&viewers::fit(bytes, self.screen_size, self.viewer_size));
    }
}
