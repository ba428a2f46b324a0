//! Taking in what a child writes.

use super::console::Console;
use super::shell::{Shell, marks};
use crate::transcript::Piece;

pub(crate) const PIPE_READ_BYTES: usize = 256 << 10;
pub(super) const TERMINAL_READ_BYTES: usize = 16 << 10;
/// No pipe or terminal holds more than this many full reads, so whatever comes beyond them was
/// written after a drain began.
const DRAIN_READS: usize = 8;

/// Reads once, and returns how many bytes that gave.
pub(super) fn read(shell: Option<&mut Shell>, console: &mut Console) -> usize {
    if console.display.closed {
        return 0;
    }
    let mut buffer = std::mem::take(&mut console.display.read_buffer);
    let count = console.kernel.read(&mut buffer);
    console.display.closed = count.is_none();
    if let Some(count @ 1..) = count {
        console.display.last_output = console.now;
        console.display.version += 1;
        match console.display.size() {
            Some(_) => absorb(shell, console, &buffer[..count]),
            None => console.display.decoder.feed(&buffer[..count]),
        }
    }
    console.display.read_buffer = buffer;
    if console.display.closed {
        console.display.end_frame();
    }
    console.display.time_frame(console.now);
    count.unwrap_or(0)
}

/// Takes in all that the child has written so far. Returns whether there was anything.
pub(super) fn drain(mut shell: Option<&mut Shell>, console: &mut Console) -> bool {
    let (most, mut taken) = (DRAIN_READS * console.display.read_buffer.len(), 0);
    while taken < most
        && let count @ 1.. = read(shell.as_deref_mut(), console)
    {
        taken += count;
    }
    taken > 0
}

/// Shows what is held back of an open frame, and answers the queries in it.
pub(super) fn end_frame(shell: Option<&mut Shell>, console: &mut Console) {
    if console.display.end_frame() {
        console.display.last_output = console.now;
        absorb(shell, console, &[]);
    }
}

/// The same for a frame whose time is up, unless its end has only been waiting to be read.
pub(super) fn end_late_frame(mut shell: Option<&mut Shell>, console: &mut Console) {
    drain(shell.as_deref_mut(), console);
    if console.display.frame_due().is_some_and(|at| at <= console.now) {
        end_frame(shell, console);
    }
}

fn absorb(mut shell: Option<&mut Shell>, console: &mut Console, bytes: &[u8]) {
    let mut filter = std::mem::take(&mut console.display.filter);
    filter.sift(bytes, |piece| match (piece, &mut shell) {
        (Piece::Shown(bytes), Some(shell)) => marks::show(shell, console, bytes),
        (Piece::Shown(bytes), None) => console.display.show(bytes),
        (Piece::Query(bytes), _) => console.display.decoder.feed(bytes),
        (Piece::Mark(payload), Some(shell)) => {
            console.display.end_frame();
            marks::hear(shell, console, payload)
        }
        (Piece::Mark(_), None) => {}
    });
    console.display.filter = filter;
    if let Some(shell) = shell {
        return marks::after_output(shell, console);
    }
    let replies = console.display.decoder.take_replies();
    // With its input full, the program is not reading answers anyway.
    if console.keyboard.outbox.is_empty() {
        console.send_input(&replies);
    }
}
