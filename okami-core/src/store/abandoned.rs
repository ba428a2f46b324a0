//! The stores of workspaces that are not where they were last seen.
//!
//! Such a workspace may have been deleted, moved and not used since, or be on a disk that is not
//! mounted. So its store is removed only after a long time.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::index::Index;
use super::layout::Layout;
use super::{files, locate, orphans};
use crate::os::{self, log_failure, signal::OsSignal};

/// Made when the workspace is first missed.
const MISSED: &str = "missed";
const DAY: Duration = Duration::from_secs(86_400);
const KEPT_FOR: Duration = DAY.saturating_mul(30);
/// The least time between two prunings that nobody asked for.
const INTERVAL: Duration = Duration::from_secs(3600);

#[derive(Debug)]
pub(crate) struct AbandonedStore {
    pub path: PathBuf,
    /// Where its workspace was last seen.
    pub workspace: PathBuf,
}

/// Those in `state`. A store whose workspace is back loses its mark.
pub(super) fn find(state: &Path) -> io::Result<Vec<AbandonedStore>> {
    let mut found = Vec::new();
    for name in files::optional(files::names(state))?.unwrap_or_default() {
        let layout = Layout::at(&state.join(name));
        let (path, link) = (layout.root().to_owned(), fs::read_link(layout.workspace()));
        if path.is_symlink() && !path.exists() {
            files::remove(&path)?;
        } else if let (true, Ok(workspace)) = (files::is_folder(&path), link)
            && let Ok(description) = locate::describe(&layout)
        {
            match description.and_then(|description| locate::workspace_of(&layout, &description)) {
                Some(_) => files::remove(&path.join(MISSED))?,
                None => found.push(AbandonedStore { path, workspace }),
            }
        }
    }
    Ok(found)
}

/// Has the jobs of abandoned stores end, and returns the stores whose time is up.
pub(super) fn expired(state: &Path) -> io::Result<Vec<AbandonedStore>> {
    let mut expired = Vec::new();
    for store in find(state)? {
        let (layout, mark) = (Layout::at(&store.path), store.path.join(MISSED));
        let is_temporary = store.workspace.starts_with(std::env::temp_dir());
        let kept_for = if is_temporary { DAY } else { KEPT_FOR };
        let is_in_use = log_failure("read an abandoned store", wake_keepers(&layout));
        match files::age(&mark) {
            None => drop(files::create(&mark)?),
            Some(age) if age >= kept_for && is_in_use != Some(true) => expired.push(store),
            Some(_) => {}
        }
    }
    Ok(expired)
}

/// Has each keeper look whether its workspace was deleted. Returns whether any job is left.
fn wake_keepers(layout: &Layout) -> io::Result<bool> {
    let (mut index, mut any) = (Index::open(layout)?, false);
    orphans::settle(layout, &mut index)?;
    for stored in index.unfinished()?.iter().filter_map(|id| layout.load(id).ok()) {
        if stored.kept {
            os::signal::send(&stored.record.keeper, OsSignal::SIGIO);
        }
        any |= stored.kept || stored.tree().count()? > 0;
    }
    Ok(any)
}

/// Removes what has expired in `state`, unless that was done lately.
pub(super) fn prune(state: &Path) -> io::Result<()> {
    let stamp = state.join("pruned");
    if files::age(&stamp).is_some_and(|age| age < INTERVAL) {
        return Ok(());
    }
    files::create(&stamp)?;
    expired(state)?.iter().try_for_each(AbandonedStore::remove)
}

impl AbandonedStore {
    pub(crate) fn remove(&self) -> io::Result<()> {
        // The bulk first, so that a removal that is cut short is still known for a store.
        files::remove(&Layout::at(&self.path).jobs("")).and_then(|()| files::remove(&self.path))
    }
}
