//! A process's final lines: text in segments, each with a sparse index.
//!
//! A segment is named for the number of its first line. Lines that the cap or a full disk cost are
//! the gaps between segments, so their count is exact and no line ever changes its number.

mod read;
mod write;

use std::path::{Path, PathBuf};

pub(crate) use read::LogReader;
pub(crate) use write::{LogLimits, LogWriter};

use super::{Folder, files};

const LOG: &str = "log";

/// An entry of an index: this many lines of the segment end at this byte.
#[derive(Debug, Clone, Copy, Default)]
struct Waypoint {
    lines: u64,
    bytes: u64,
}

impl Waypoint {
    const SIZE: usize = 16;

    fn encode(self) -> [u8; Waypoint::SIZE] {
        (u128::from(self.bytes) << 64 | u128::from(self.lines)).to_le_bytes()
    }

    fn decode(entry: &[u8; Waypoint::SIZE]) -> Waypoint {
        let both = u128::from_le_bytes(*entry);
        Waypoint { lines: both as u64, bytes: (both >> 64) as u64 }
    }
}

/// The number of each segment's first line, in order.
fn segments(log: &Path) -> std::io::Result<Vec<u64>> {
    let names = files::optional(files::names(log))?.unwrap_or_default();
    let mut firsts: Vec<u64> =
        names.iter().filter_map(|name| name.strip_suffix(".txt")?.parse().ok()).collect();
    firsts.sort_unstable();
    Ok(firsts)
}

fn text_path(log: &Path, first: u64) -> PathBuf {
    log.join(format!("{first:016}.txt"))
}

fn index_path(log: &Path, first: u64) -> PathBuf {
    text_path(log, first).with_extension("idx")
}

impl Folder {
    /// Whether any output is stored.
    pub(super) fn has_log(&self) -> bool {
        files::names(&self.join(LOG)).is_ok_and(|names| !names.is_empty())
    }
}

#[cfg(test)]
mod tests;
