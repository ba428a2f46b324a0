//! Removing a process's folder, and finding what a crash left behind.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::folder::SOCKET;
use super::layout::{Layout, NEW, OLD};
use super::{files, index, log, migrate};
use crate::model::ProcessId;
use crate::os::lock::LockMode;
use crate::os::log_failure;

/// Something in the store that nothing will use again.
#[derive(Debug)]
pub(crate) enum Leftover {
    DeadSocket(PathBuf),
    HalfMade(PathBuf),
}

impl Leftover {
    pub(crate) fn remove(&self) -> io::Result<()> {
        let (Leftover::DeadSocket(path) | Leftover::HalfMade(path)) = self;
        files::remove(path)
    }
}

/// Removes a process in one step, as readers see it. `false` if someone else was first.
pub(super) fn remove(layout: &Layout, id: &ProcessId) -> io::Result<bool> {
    // It may still wait in the workspace, from where it would be brought in again.
    let waiting = migrate::waiting_record(layout, id);
    let discarded = layout.folder(&format!("{OLD}{id}"));
    if files::optional(fs::rename(layout.folder(id).path(), discarded.path()))?.is_none() {
        return Ok(false);
    }
    files::remove(discarded.path())?;
    log_failure("remove a record in .okami", waiting.map_or(Ok(()), |path| files::remove(&path)));
    Ok(true)
}

pub(super) fn leftovers(layout: &Layout) -> io::Result<Vec<Leftover>> {
    let (mut found, mut drafts) = (Vec::new(), Vec::new());
    for name in files::optional(files::names(&layout.processes()))?.unwrap_or_default() {
        let folder = layout.folder(&name);
        let path = folder.path().to_owned();
        if !path.is_dir() {
            continue;
        } else if name.starts_with(NEW) {
            drafts.push(path);
        } else if name.starts_with(OLD) {
            found.push(Leftover::HalfMade(path));
        } else if ProcessId::parse(&name).is_some() && matches!(folder.is_kept(), Ok(false)) {
            if folder.join(SOCKET).exists() {
                found.push(Leftover::DeadSocket(folder.join(SOCKET)));
            }
            if !folder.has_record() && log::last_segment(&folder)?.is_none() {
                found.push(Leftover::HalfMade(path));
            }
        }
    }
    if !drafts.is_empty() {
        // A draft that is still there while nobody is making one has been abandoned.
        index::locked(layout, (LockMode::Exclusive, Duration::from_secs(1)), |is_locked| {
            drafts.retain(|path| is_locked && path.exists());
            Ok(())
        })?;
    }
    Ok(found.into_iter().chain(drafts.into_iter().map(Leftover::HalfMade)).collect())
}
