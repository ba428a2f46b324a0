//! What the log gets of an exact job's output.
//!
//! A flood is data for the caller, and storing it too would halve its speed. So while the caller
//! takes it, the log has its start and its end, and says how much lay between.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use crate::os::log_failure;

/// Of the output within one period, the log gets this much of the start and of the end.
const PERIOD: Duration = Duration::from_secs(1);
const START_BYTES: usize = 4 << 20;
const END_BYTES: usize = 256 << 10;

pub(super) struct LogFeed {
    pipe: File,
    period_ends: Instant,
    /// How much more the start of this period may have.
    room: usize,
    /// The newest of what has had no room, and how many bytes came before that.
    held: VecDeque<u8>,
    left_out: usize,
}

impl LogFeed {
    pub(super) fn new(pipe: File) -> LogFeed {
        LogFeed { pipe, period_ends: Instant::now(), room: 0, held: VecDeque::new(), left_out: 0 }
    }

    /// Takes redacted output, which the caller gets too if it `is_delivered`.
    pub(super) fn push(&mut self, bytes: &[u8], is_delivered: bool) {
        if !is_delivered || Instant::now() >= self.period_ends {
            self.flush();
            (self.period_ends, self.room) = (Instant::now() + PERIOD, START_BYTES);
        }
        let room = if is_delivered { self.room } else { usize::MAX };
        let (start, rest) = bytes.split_at(bytes.len().min(room));
        self.room = self.room.saturating_sub(start.len());
        self.write(start);
        self.held.extend(rest);
        self.left_out += self.held.drain(..self.held.len().saturating_sub(END_BYTES)).len();
    }

    /// When [`LogFeed::flush`] is due.
    pub(super) fn next_due(&self) -> Option<Instant> {
        (!self.held.is_empty()).then_some(self.period_ends)
    }

    pub(super) fn flush(&mut self) {
        let (held, left_out) = (Vec::from(std::mem::take(&mut self.held)), self.left_out);
        if std::mem::take(&mut self.left_out) > 0 {
            self.write(format!("\n[okami: {left_out} bytes went only to the caller]\n").as_bytes());
        }
        self.write(&held);
    }

    fn write(&mut self, bytes: &[u8]) {
        log_failure("pass output to the log", self.pipe.write_all(bytes));
    }
}
