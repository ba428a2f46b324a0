//! How a keeper notices that nobody could find its job any more.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use super::folder::Folder;
use super::handle::Store;
use super::workspace_folder::{Inode, inode};
use super::{files, links};
use crate::os::{self, log_failure};

/// Has this process get SIGIO when its record or its workspace may have been deleted.
///
/// On that signal, ask [`DeletionWatch::is_deleted`]. If so, ask again after
/// [`DeletionWatch::GRACE`], and end the job if it still is.
#[derive(Debug)]
pub(crate) struct DeletionWatch {
    store: Store,
    folder: Folder,
    _record: Option<File>,
    /// The workspace's `.okami` while that has its link, since it goes before the workspace does.
    /// Else the folder above the workspace, which changes more often.
    workspace: Option<(Inode, File)>,
}

fn watch(path: &Path) -> Option<File> {
    let watched = File::open(path).and_then(|file| os::signal_on_deletion(&file).map(|()| file));
    log_failure(format_args!("watch {} for deletion", path.display()), watched)
}

impl DeletionWatch {
    /// A job may be deleting its own workspace as its last step.
    pub(crate) const GRACE: Duration = Duration::from_secs(3);

    pub(crate) fn new(store: &Store, folder: &Folder) -> DeletionWatch {
        let (store, _record) = (store.clone(), watch(folder.path()));
        let mut watch = DeletionWatch { store, folder: folder.clone(), _record, workspace: None };
        watch.rearm();
        watch
    }

    fn rearm(&mut self) {
        // Twice, since the link may go just before the watch begins.
        for _ in 0..2 {
            let workspace = self.store.workspace();
            let own = workspace.join(links::NAME);
            let has_link = files::is_folder(&own) && own.join("processes").is_symlink();
            let path = if has_link { &own } else { workspace.parent().unwrap_or(workspace) };
            let wanted = path.metadata().ok().as_ref().map(inode);
            if self.workspace.as_ref().map(|watched| watched.0) == wanted {
                return;
            }
            self.workspace = wanted.zip(watch(path));
        }
    }

    pub(crate) fn is_deleted(&mut self) -> bool {
        self.rearm();
        !self.folder.has_record() || self.store.workspace_is_deleted()
    }
}
