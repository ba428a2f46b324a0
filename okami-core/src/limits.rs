//! The stated limits.

use crate::{Error, Result};

/// The most bytes in a command or in one write.
pub(crate) const INPUT_BYTES: usize = 1 << 20;
/// The most bytes in a list of arguments. No kernel takes as many.
pub(crate) const ARGUMENT_BYTES: usize = 8 << 20;
/// The most bytes in a job's stdin, which its keeper holds in memory.
pub(crate) const STDIN_BYTES: usize = 1 << 30;
/// The most bytes that are returned of a stream or a file, unless the caller says otherwise.
pub(crate) const RETURNED_BYTES: usize = 256 << 20;
/// The most bytes in a line of a log. A longer one is split.
pub(crate) const LINE_BYTES: usize = 1 << 20;
/// The most watches on one process.
pub(crate) const WATCHES: usize = 64;
/// The most bytes in a regular expression.
pub(crate) const PATTERN_BYTES: usize = 16 << 10;
/// The most characters in the name of a process or an agent.
pub(crate) const NAME_CHARS: usize = 64;
/// The most approvals that wait at once, and the most bytes in the text of one.
pub(crate) const APPROVALS: usize = 100;
pub(crate) const APPROVAL_BYTES: usize = 16 << 10;

/// The most nodes and connections in the graph.
pub(crate) const NODES: usize = 1000;
pub(crate) const CONNECTIONS: usize = 10_000;

/// Refuses a `what` of `size` when the limit is `most`, both counted in `unit`.
pub(crate) fn check(what: &str, size: usize, most: usize, unit: &str) -> Result<()> {
    if size > most {
        return Err(Error::limit(format!("{what} has {size} {unit}; the limit is {most}")));
    }
    Ok(())
}
