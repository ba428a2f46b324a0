//! Typing into a terminal so that everything arrives, or saying how much did.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::engine::Engine;
use super::inner::{Inner, Sink};
use super::{Input, Terms};
use crate::os::poll;
use crate::os::pty::{Activity, CANONICAL_LINE, Discipline, Pty};
use crate::{Error, ErrorCode, Result};

/// A write that makes no progress for this long fails.
const STALL: Duration = Duration::from_secs(5);
/// A long line is handed over in parts of this size, two of which still fit.
const PART: usize = CANONICAL_LINE / 2;

/// What one write must know of those before it.
#[derive(Debug, Default)]
pub(super) struct Typist {
    /// The kernel holds at most this many bytes of a line. Some may have been erased or read.
    unfinished: usize,
    /// It holds at least one, as far as we can tell.
    holds_some: bool,
}

/// Asked under the lock before each part of a write.
type Permit<'a, S> = &'a dyn Fn(&mut Inner<S>) -> Result<()>;

struct Typing<'a, S> {
    permit: Permit<'a, S>,
    engine: &'a Engine<S>,
    pty: &'a Pty,
    typist: &'a mut Typist,
    written: usize,
}

fn ends_line(byte: &u8) -> bool {
    // Enter, and the keys for interrupt, end of file and erasing the line.
    matches!(byte, b'\r' | b'\n' | 0x03 | 0x04 | 0x15)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::io("write to the process", cause)
}

impl<S: Sink> Engine<S> {
    pub(crate) fn write(&self, input: &Input, terms: Option<&Terms>) -> Result<()> {
        self.write_while(input, terms, &|inner| {
            let at_password =
                self.channel.pty().is_some_and(|pty| inner.person_is_at_password(pty));
            if inner.viewers.anyone_can_type() && (inner.arbiter.is_answering() || at_password) {
                let message =
                    "a person is attached and has typed since their last Enter; try again later";
                return Err(Error::new(ErrorCode::HumanTyping, message));
            }
            Ok(())
        })
    }

    pub(super) fn write_while(
        &self,
        input: &Input,
        terms: Option<&Terms>,
        permit: Permit<S>,
    ) -> Result<()> {
        let pty = self.terminal()?;
        let alone = self.typist.try_lock_for(STALL);
        let (typist, line) = &mut *alone
            .ok_or_else(|| failed("an earlier write is still under way").after_writing(0))?;
        let bytes = {
            let mut inner = self.drained();
            inner.check_running()?;
            permit(&mut inner)?;
            input.encode(
                inner.transcript.screen().is_some_and(|screen| screen.modes().application_cursor),
            )?
        };
        if let Some(terms) = terms {
            // End of file makes a shell with no editor run the line too.
            let keys = String::from_utf8_lossy(&bytes) + if input.eof { "\n\x04" } else { "" };
            *line = self.judge_keys(pty, terms, line.clone(), &keys)?;
        }
        let mut typing = Typing { permit, engine: self, pty, typist, written: 0 };
        typing.type_all(&bytes, input.eof).map_err(|error| match error.code() {
            code if code == ErrorCode::Io || typing.written > 0 => {
                error.after_writing(typing.written)
            }
            _ => error,
        })
    }
}

impl<S: Sink> Typing<'_, S> {
    fn type_all(&mut self, mut bytes: &[u8], eof: bool) -> Result<()> {
        let only_eof = bytes.is_empty();
        while !bytes.is_empty() {
            let mut before = self.typist.unfinished;
            let mut lines = bytes.split_inclusive(ends_line).peekable();
            let mut short = 0;
            while let Some(line) =
                lines.next_if(|line| std::mem::take(&mut before) + line.len() < CANONICAL_LINE)
            {
                short += line.len();
            }
            let long = lines.next().unwrap_or_default();
            if !long.is_empty() && self.written == 0 && short > 0 {
                // Refuse before the first byte, if the long line is going to be refused.
                self.await_reader_of_long_line()?;
            }
            self.type_counted(&bytes[..short])?;
            if !long.is_empty() {
                self.type_long_line(long)?;
            }
            bytes = &bytes[short + long.len()..];
        }
        if eof { self.type_eof(only_eof) } else { Ok(()) }
    }

    /// In canonical mode the kernel silently drops what a line has past its limit. The byte for
    /// end of file hands a part of a line to the reader without ending it.
    fn type_long_line(&mut self, line: &[u8]) -> Result<()> {
        let discipline = self.await_reader_of_long_line()?;
        if !discipline.canonical {
            return self.type_counted(line);
        }
        // On an empty line that byte would be a true end of file, so it only ever follows our own.
        let room = CANONICAL_LINE.saturating_sub(self.typist.unfinished).clamp(1, PART);
        let (first, rest) = line.split_at(room.min(line.len()));
        self.type_counted(first)?;
        for part in rest.chunks(PART) {
            if self.typist.holds_some {
                self.send(&[discipline.eof], |typing, _| *typing.typist = Typist::default())?;
            }
            self.type_counted(part)?;
        }
        Ok(())
    }

    fn await_reader_of_long_line(&self) -> Result<Discipline> {
        let (discipline, reading) = self.await_reader()?;
        if reading || !discipline.canonical {
            return Ok(discipline);
        }
        let cause = match self.pty.relayed {
            true => format!(
                "a container's terminal may hold only {CANONICAL_LINE} bytes of a line; write shorter lines"
            ),
            false => format!(
                "the program is not reading, and until it does the terminal holds only {CANONICAL_LINE} bytes of a line; wait for its prompt, or write shorter lines"
            ),
        };
        Err(if self.written == 0 { Error::limit(cause) } else { failed(cause) })
    }

    fn type_eof(&mut self, alone: bool) -> Result<()> {
        // Queued in canonical mode, it would turn into a NUL when a line editor takes over.
        let (discipline, _) = self.await_reader()?;
        if alone {
            self.engine.drained().mark_write();
        }
        // After part of a line, the first only hands that part over.
        let count = if discipline.canonical && self.typist.holds_some { 2 } else { 1 };
        *self.typist = Typist::default();
        self.send(&[discipline.eof; 2][..count], |_, _| {})
    }

    /// Waits for the terminal's mode to be one that lasts, since a REPL leaves raw mode to run
    /// each line. Returns the mode, and whether the program is known to be reading.
    fn await_reader(&self) -> Result<(Discipline, bool)> {
        let until = Instant::now() + STALL;
        let mut pause = Duration::from_millis(1);
        loop {
            let activity = self.pty.activity();
            let discipline = self.pty.discipline().map_err(failed)?;
            let reading = activity.watches();
            let steady = reading
                || self.pty.relayed
                || (!discipline.canonical && activity != Activity::Running);
            if steady || Instant::now() >= until || self.engine.wait_over(Instant::now() + pause) {
                return Ok((discipline, reading));
            }
            pause = (pause * 2).min(Duration::from_millis(50));
        }
    }

    /// Sends bytes of the caller's own.
    fn type_counted(&mut self, bytes: &[u8]) -> Result<()> {
        if self.written == 0 && !bytes.is_empty() {
            self.engine.drained().mark_write();
        }
        let canonical = self.pty.discipline().map_err(failed)?.canonical;
        self.send(bytes, |typing, sent| {
            typing.written += sent.len();
            let after_end = sent.iter().rev().position(ends_line);
            let unfinished = after_end.unwrap_or(typing.typist.unfinished + sent.len());
            let holds_some =
                sent.last().is_some_and(|last| !last.is_ascii_control() || *last == b'\t');
            *typing.typist =
                if canonical { Typist { unfinished, holds_some } } else { Typist::default() };
        })
    }

    fn send(&mut self, mut bytes: &[u8], mut count: impl FnMut(&mut Self, &[u8])) -> Result<()> {
        let mut until = Instant::now() + STALL;
        while !bytes.is_empty() {
            let mut inner = self.engine.lock();
            (self.permit)(&mut inner)?;
            inner.inputs += 1;
            let result = (&self.pty.master).write(bytes);
            drop(inner);
            match result {
                Ok(sent) => {
                    count(self, &bytes[..sent]);
                    (bytes, until) = (&bytes[sent..], Instant::now() + STALL);
                }
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                    ) =>
                {
                    self.await_room(until)?;
                }
                Err(error) => return Err(failed(error)),
            }
        }
        Ok(())
    }

    fn await_room(&self, until: Instant) -> Result<()> {
        let written = self.written;
        if self.engine.lock().status.state.has_ended() {
            return Err(failed(format!("it ended after {written} bytes")));
        }
        if Instant::now() >= until {
            let seconds = STALL.as_secs();
            return Err(failed(format!(
                "it took {written} bytes, then none for {seconds} s; see whether it reads its input"
            )));
        }
        let soon = until.min(Instant::now() + Duration::from_millis(200));
        poll::writable(self.pty.master.as_fd(), soon).map(drop).map_err(failed)
    }
}
