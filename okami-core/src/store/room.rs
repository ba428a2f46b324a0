//! What a keeper gets hold of early, so that it can still write with no free block or descriptor.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::files;
use crate::os::{self, log_failure};

/// A file that grows has at least this much room ahead of it, and at most twice as much.
const AHEAD: u64 = 32 << 10;

/// How far a growing file has room set aside.
#[derive(Debug, Default)]
pub(super) struct Room(u64);

impl Room {
    /// Sees to it that `file`, which is `end` bytes long, can take `due` bytes and some more. On a
    /// file system that sets nothing aside, a full disk only costs more lines.
    pub(super) fn keep(&mut self, file: &File, end: u64, due: u64) {
        if self.0 < end + due + AHEAD && os::room::preallocate(file, end, due + 2 * AHEAD).is_ok() {
            self.0 = end + due + 2 * AHEAD;
        }
    }

    /// Cuts `file` off at `end`.
    pub(super) fn give_back(&mut self, file: &File, end: u64) {
        log_failure("give back the room of a file", file.set_len(end));
        self.0 = 0;
    }
}

/// Two open files of blanks, which take turns to stand in for a JSON file that cannot be replaced.
#[derive(Debug)]
pub(super) struct Spares {
    path: PathBuf,
    /// The first is not the one that readers see.
    spares: [(PathBuf, File); 2],
}

impl Spares {
    pub(super) fn create(path: PathBuf, bytes: usize) -> io::Result<Spares> {
        let spare = |extension| -> io::Result<_> {
            let path = path.with_extension(extension);
            files::reserve(&path, bytes).map(|file| (path, file))
        };
        Ok(Spares { spares: [spare("spare")?, spare("spare2")?], path })
    }

    /// Gives the file new contents in one step, by way of a spare if there is no other.
    pub(super) fn replace(&mut self, mut json: Vec<u8>) -> io::Result<()> {
        if log_failure("replace the tail", files::replace(&self.path, &json)).is_some() {
            return Ok(());
        }
        let ((spare, file), next) = (&self.spares[0], self.path.with_extension("tmp"));
        // Blanks go over all that an earlier turn wrote.
        json.resize(json.len().max(file.metadata()?.len() as usize), b' ');
        file.write_all_at(&json, 0)?;
        fs::hard_link(spare, &next).and_then(|()| fs::rename(&next, &self.path))?;
        self.spares.reverse();
        Ok(())
    }
}

/// Removes the spares of the file at `path`.
pub(super) fn remove_spares(path: &Path) {
    for extension in ["spare", "spare2"] {
        log_failure("remove a spare file", files::remove(&path.with_extension(extension)));
    }
}
