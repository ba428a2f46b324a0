//! What the kernel tells of one process.

use std::time::Duration;

/// One row of the process table.
#[derive(Debug, Clone, Default)]
pub(super) struct ProcessEntry {
    pub pid: i32,
    pub name: String,
    pub parent: i32,
    pub group: i32,
    pub session: i32,
    /// When it started, in the kernel's own unit.
    pub start: u64,
    pub stopped: bool,
    /// It has ended and only waits to be reaped.
    pub zombie: bool,
    /// The signals that it has a handler for.
    pub caught: SignalBits,
}

/// A set of signals as kernels give it, with number 1 in the lowest bit.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SignalBits(pub u64);

impl SignalBits {
    pub(super) fn has(self, number: i32) -> bool {
        self.0 >> (number - 1) & 1 == 1
    }
}

/// The CPU time and memory of one process.
#[derive(Debug, Clone, Copy)]
pub(super) struct ResourceUse {
    pub own_time: Duration,
    /// CPU time of the children that it has reaped, and of theirs.
    pub reaped_time: Duration,
    pub resident_bytes: u64,
}
