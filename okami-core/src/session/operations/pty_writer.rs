//! Typing into a terminal so that everything arrives, or saying how much did.

use std::collections::VecDeque;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::time::{Duration, Instant};

use super::operation::Context;
use crate::os::pty::{Activity, CANONICAL_LINE, Discipline};
use crate::session::console::Console;
use crate::session::effect::Effect;
use crate::session::step::{Step, wait_until};
use crate::transcript::Entry;
use crate::{Error, Result};

/// A write that makes no progress for this long fails.
pub(super) const STALL: Duration = Duration::from_secs(5);
/// A long line is handed over in parts of this size, two of which still fit.
const PART: usize = CANONICAL_LINE / 2;

/// Asked before each part of a write.
pub(super) type Permit<'a> = &'a dyn Fn(&mut Context) -> Result<()>;

pub(super) struct PtyWriter {
    bytes: Vec<u8>,
    pub written: usize,
    /// End of file is still to follow them.
    eof: bool,
    plan: VecDeque<Action>,
    /// When the last action finished, or made progress.
    since: Instant,
    is_marked: bool,
}

#[derive(Clone, Copy)]
enum Action {
    /// Types the bytes up to this offset.
    Text(usize),
    /// Refuses before the first byte, if a long line is going to be refused.
    CheckReader,
    /// Plans the line that ends at this offset, which is too long for canonical mode.
    LongLine(usize),
    /// Types this byte for end of file, if the kernel holds part of a line. That hands the part to
    /// the reader without ending it.
    HandOver(u8),
    AwaitReaderOfEof,
    Eof(u8),
}

fn ends_line(byte: &u8) -> bool {
    // Enter, and the keys for interrupt, end of file and erasing the line.
    matches!(byte, b'\r' | b'\n' | 0x03 | 0x04 | 0x15)
}

pub(super) fn failed(cause: impl std::fmt::Display) -> Error {
    Error::io("write to the process", cause)
}

impl PtyWriter {
    pub(super) fn new(bytes: Vec<u8>, eof: bool, now: Instant) -> PtyWriter {
        PtyWriter { bytes, written: 0, eof, plan: VecDeque::new(), since: now, is_marked: false }
    }

    /// Goes on until all is typed.
    pub(super) fn advance(&mut self, context: &mut Context, permit: Permit) -> Step<()> {
        while let Some(action) = self.next_action(context.console) {
            let next = self.act(action, context, permit)?;
            self.plan.pop_front();
            next.into_iter().rev().for_each(|action| self.plan.push_front(action));
            self.since = context.console.now;
        }
        Ok(())
    }

    fn next_action(&mut self, console: &Console) -> Option<Action> {
        if self.plan.is_empty() && self.written < self.bytes.len() {
            let (mut before, mut short) = (console.keyboard.agents.unfinished, self.written);
            let mut lines = self.bytes[short..].split_inclusive(ends_line).peekable();
            while let Some(line) =
                lines.next_if(|line| std::mem::take(&mut before) + line.len() < CANONICAL_LINE)
            {
                short += line.len();
            }
            let long = lines.next().map(|line| Action::LongLine(short + line.len()));
            let checks = long.is_some() && self.written == 0 && short > 0;
            self.plan.extend(checks.then_some(Action::CheckReader));
            self.plan.extend([Action::Text(short)].into_iter().chain(long));
        } else if self.plan.is_empty() && std::mem::take(&mut self.eof) {
            self.plan.push_back(Action::AwaitReaderOfEof);
        }
        self.plan.front().copied()
    }

    /// Returns the actions that take its place.
    fn act(&mut self, action: Action, context: &mut Context, permit: Permit) -> Step<Vec<Action>> {
        match action {
            Action::Text(end) => self.type_text(end, context, permit)?,
            Action::CheckReader => _ = self.await_reader_of_long_line(context.console)?,
            Action::LongLine(end) => {
                let discipline = self.await_reader_of_long_line(context.console)?;
                if !discipline.canonical {
                    return Ok(vec![Action::Text(end)]);
                }
                // The kernel silently drops what a line has past its limit. On an empty line a
                // hand-over would be a true end of file, so it only ever follows our own bytes.
                let unfinished = context.console.keyboard.agents.unfinished;
                let first = self.written + CANONICAL_LINE.saturating_sub(unfinished).clamp(1, PART);
                let part = |at: usize| {
                    [Action::HandOver(discipline.eof), Action::Text(end.min(at + PART))]
                };
                let rest = (first..end).step_by(PART).flat_map(part);
                return Ok([Action::Text(first.min(end))].into_iter().chain(rest).collect());
            }
            Action::AwaitReaderOfEof => {
                // Queued in canonical mode, it would turn into a NUL when a line editor takes over.
                let (Discipline { canonical, eof, .. }, _) = self.await_reader(context.console)?;
                self.mark(context);
                let hand_over = canonical.then_some(Action::HandOver(eof));
                return Ok(hand_over.into_iter().chain([Action::Eof(eof)]).collect());
            }
            Action::HandOver(_) if !context.console.keyboard.agents.holds_some => {}
            Action::HandOver(byte) | Action::Eof(byte) => {
                self.send(&[byte], context, permit)?;
                let agents = &mut context.console.keyboard.agents;
                (agents.unfinished, agents.holds_some) = (0, false);
            }
        }
        Ok(Vec::new())
    }

    /// Notes that what comes from here on answers this write.
    pub(super) fn mark(&mut self, context: &mut Context) {
        if !std::mem::replace(&mut self.is_marked, true) {
            context.drain();
            let live = context.console.display.decoder.live_text(false);
            context.console.display.emit(Effect::Transcribe(Entry::Write(live)));
        }
    }

    fn type_text(&mut self, end: usize, context: &mut Context, permit: Permit) -> Step<()> {
        while self.written < end {
            self.mark(context);
            let canonical = context.console.kernel.discipline().canonical;
            let count = self.send(&self.bytes[self.written..end], context, permit)?;
            let (sent, agents) =
                (&self.bytes[self.written..][..count], &mut context.console.keyboard.agents);
            let unfinished =
                sent.iter().rev().position(ends_line).unwrap_or(agents.unfinished + count);
            let holds_some =
                sent.last().is_some_and(|last| !last.is_ascii_control() || *last == b'\t');
            (agents.unfinished, agents.holds_some) =
                if canonical { (unfinished, holds_some) } else { (0, false) };
            (self.written, self.since) = (self.written + count, context.console.now);
        }
        Ok(())
    }

    /// Sends at least one of `bytes`, and returns how many.
    fn send(&self, bytes: &[u8], context: &mut Context, permit: Permit) -> Step<usize> {
        permit(context)?;
        let (console, written) = (&mut *context.console, self.written);
        // The person's keys that have found no room yet come first.
        let is_first = console.keyboard.outbox.is_empty();
        match if is_first { console.kernel.write(bytes) } else { Ok(0) } {
            Ok(count @ 1..) => {
                console.note_input();
                Ok(count)
            }
            Err(error) if !matches!(error.kind(), WouldBlock | Interrupted) => {
                Err(failed(error).into())
            }
            _ if console.status.state.has_ended() => {
                Err(failed(format!("it ended after {written} bytes")).into())
            }
            _ if console.now >= self.since + STALL => {
                let seconds = STALL.as_secs();
                let cause = format!(
                    "it took {written} bytes, then none for {seconds} s; see whether it reads its input"
                );
                Err(failed(cause).into())
            }
            _ => {
                console.keyboard.agents.needs_room = true;
                wait_until(self.since + STALL)
            }
        }
    }

    fn await_reader_of_long_line(&self, console: &Console) -> Step<Discipline> {
        let (discipline, reading) = self.await_reader(console)?;
        if reading || !discipline.canonical {
            return Ok(discipline);
        }
        let cause = match console.contained {
            true => format!(
                "a container's terminal may hold only {CANONICAL_LINE} bytes of a line; write shorter lines"
            ),
            false => format!(
                "the program is not reading, and until it does the terminal holds only {CANONICAL_LINE} bytes of a line; wait for its prompt, or write shorter lines"
            ),
        };
        Err(if self.written == 0 { Error::limit(cause) } else { failed(cause) }.into())
    }

    /// Waits for the terminal's mode to be one that lasts, since a REPL leaves raw mode to run
    /// each line. Returns the mode, and whether the program is known to be reading.
    fn await_reader(&self, console: &Console) -> Step<(Discipline, bool)> {
        let (activity, discipline) = (console.kernel.activity(), console.kernel.discipline());
        let waited = console.now.saturating_duration_since(self.since);
        let is_steady = activity.watches()
            || console.contained
            || (!discipline.canonical && activity != Activity::Running);
        if is_steady || waited >= STALL || console.status.is_over() {
            return Ok((discipline, activity.watches()));
        }
        wait_until(console.now + waited.clamp(Duration::from_millis(1), Duration::from_millis(50)))
    }
}
