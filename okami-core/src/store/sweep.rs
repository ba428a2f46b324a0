//! Removing a process's folder, and finding what a crash left behind.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::draft::DRAFT_PREFIX;
use super::{Folder, SOCKET, Store, files};
use crate::model::ProcessId;
use crate::os::lock::{self, LockMode};

const DISCARDED_PREFIX: &str = ".old-";

/// Something in the store that nothing will use again.
#[derive(Debug)]
pub(crate) enum Leftover {
    DeadSocket(PathBuf),
    HalfMade(PathBuf),
}

impl Leftover {
    pub(crate) fn remove(&self) -> io::Result<()> {
        let removed = match self {
            Leftover::DeadSocket(path) => fs::remove_file(path),
            Leftover::HalfMade(path) => fs::remove_dir_all(path),
        };
        files::optional(removed).map(drop)
    }
}

impl Store {
    /// Removes a process in one step, as readers see it. `false` if someone else was first.
    pub(crate) fn remove(&self, id: &ProcessId) -> io::Result<bool> {
        let discarded = self.processes().join(format!("{DISCARDED_PREFIX}{id}"));
        if files::optional(fs::rename(self.folder(id).path(), &discarded))?.is_none() {
            return Ok(false);
        }
        Leftover::HalfMade(discarded).remove().map(|()| true)
    }

    pub(crate) fn leftovers(&self) -> io::Result<Vec<Leftover>> {
        let mut found = Vec::new();
        let mut drafts = Vec::new();
        for name in self.names()? {
            let folder = Folder::at(self.processes().join(&name));
            let path = folder.path().to_owned();
            if !path.is_dir() {
                continue;
            } else if name.starts_with(DRAFT_PREFIX) {
                drafts.push(path);
            } else if name.starts_with(DISCARDED_PREFIX) {
                found.push(Leftover::HalfMade(path));
            } else if ProcessId::parse(&name).is_some() && matches!(folder.is_kept(), Ok(false)) {
                if folder.join(SOCKET).exists() {
                    found.push(Leftover::DeadSocket(folder.join(SOCKET)));
                }
                if !folder.has_record() && !folder.has_log() {
                    found.push(Leftover::HalfMade(path));
                }
            }
        }
        // A draft that is still there while nobody is making one has been abandoned.
        if !drafts.is_empty()
            && let Some(_locked) =
                lock::lock(&self.creation_lock()?, LockMode::Exclusive, Duration::from_secs(1))?
        {
            // One whose job may have started becomes a record instead.
            self.ids()?;
            let is_left = |path: &PathBuf| path.exists() && !Folder::at(path.clone()).has_status();
            found.extend(drafts.into_iter().filter(is_left).map(Leftover::HalfMade));
        }
        Ok(found)
    }
}

/// The bytes in the files at or under `path`, and when the newest of them was written.
pub(crate) fn disk_usage(path: &Path) -> (u64, SystemTime) {
    let mut usage = (0, SystemTime::UNIX_EPOCH);
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        match fs::symlink_metadata(&path) {
            Ok(entry) if entry.is_dir() => {
                pending.extend(
                    fs::read_dir(&path).into_iter().flatten().flatten().map(|one| one.path()),
                );
            }
            Ok(entry) => {
                usage =
                    (usage.0 + entry.len(), entry.modified().map_or(usage.1, |at| at.max(usage.1)))
            }
            Err(_) => {}
        }
    }
    usage
}
