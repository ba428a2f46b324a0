//! A process's final lines: text in segments, each with a sparse index.
//!
//! A segment is named for the number of its first line. Lines that the cap or a full disk cost are
//! the gaps between segments, so their count is exact and no line ever changes its number.

mod read;
mod segments;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use read::LogReader;
pub(super) use segments::last_segment;
pub(crate) use write::LogLimits;
pub(super) use write::LogWriter;
