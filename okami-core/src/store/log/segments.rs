//! The files of a log.

use std::io;
use std::path::{Path, PathBuf};

use crate::store::files;
use crate::store::folder::Folder;

pub(super) const LOG: &str = "log";

/// An entry of an index: this many lines of the segment end at this byte.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Waypoint {
    pub lines: u64,
    pub bytes: u64,
}

impl Waypoint {
    pub(super) const SIZE: usize = 16;

    pub(super) fn encode(self) -> [u8; Waypoint::SIZE] {
        (u128::from(self.bytes) << 64 | u128::from(self.lines)).to_le_bytes()
    }

    pub(super) fn decode(entry: &[u8; Waypoint::SIZE]) -> Waypoint {
        let both = u128::from_le_bytes(*entry);
        Waypoint { lines: both as u64, bytes: (both >> 64) as u64 }
    }
}

/// The number of each segment's first line, in order.
pub(super) fn segments(log: &Path) -> io::Result<Vec<u64>> {
    let names = files::optional(files::names(log))?.unwrap_or_default();
    let mut firsts: Vec<u64> =
        names.iter().filter_map(|name| name.strip_suffix(".txt")?.parse().ok()).collect();
    firsts.sort_unstable();
    Ok(firsts)
}

pub(super) fn text_path(log: &Path, first: u64) -> PathBuf {
    log.join(format!("{first:016}.txt"))
}

pub(super) fn index_path(log: &Path, first: u64) -> PathBuf {
    text_path(log, first).with_extension("idx")
}

/// The text of the newest segment, if there is any.
pub(in crate::store) fn last_segment(folder: &Folder) -> io::Result<Option<PathBuf>> {
    let log = folder.join(LOG);
    Ok(segments(&log)?.last().map(|&first| text_path(&log, first)))
}
