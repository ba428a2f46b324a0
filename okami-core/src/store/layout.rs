//! Where things are in one store.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use super::folder::{Folder, LoadError, Record, Stored};
use crate::model::ProcessId;
use crate::os;

/// The prefix of a record's folder while it is made, and while it is removed.
pub(super) const NEW: &str = ".new-";
pub(super) const OLD: &str = ".old-";
pub(super) const PROCESSES: &str = "jobs/processes";

/// A store's folder. Keepers write only below `jobs/`, and the rest is the person's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Layout(Arc<Path>);

impl Layout {
    pub(super) fn at(root: &Path) -> Layout {
        Layout(root.into())
    }

    /// Stands in for a store that has not been made. Nothing is found in it.
    pub(super) fn absent() -> Layout {
        Layout::at("/dev/no-okami-store".as_ref())
    }

    pub(super) fn is_absent(&self) -> bool {
        *self == Layout::absent()
    }

    pub(super) fn root(&self) -> &Path {
        &self.0
    }

    pub(super) fn graph(&self) -> PathBuf {
        self.0.join("graph.json")
    }

    /// A link to the folder where its workspace was last seen.
    pub(super) fn workspace(&self) -> PathBuf {
        self.0.join("workspace")
    }

    /// An empty file that says that keepers of format 1 may run in it.
    pub(super) fn migrated(&self) -> PathBuf {
        self.0.join("migrated")
    }

    pub(super) fn jobs(&self, name: &str) -> PathBuf {
        self.0.join("jobs").join(name)
    }

    /// All in `index/` can be made again from the records.
    pub(super) fn index(&self, name: &str) -> PathBuf {
        self.0.join("jobs/index").join(name)
    }

    pub(super) fn processes(&self) -> PathBuf {
        self.0.join(PROCESSES)
    }

    pub(super) fn folder(&self, name: &str) -> Folder {
        Folder::at(self.processes().join(name))
    }

    /// Every record's id, in no order. It takes longer the more there are.
    pub(super) fn ids(&self) -> io::Result<Vec<ProcessId>> {
        Ok(ids_in(&self.processes())?.unwrap_or_default())
    }

    pub(super) fn load(&self, id: &ProcessId) -> Result<Stored, LoadError> {
        let mut stored = self.folder(id).load()?;
        // A folder that was copied or renamed is known by its name.
        stored.record.id = id.clone();
        Ok(stored)
    }

    /// The outer error is this process's, and says nothing of the record, which must not be passed over.
    pub(super) fn try_load(&self, id: &ProcessId) -> io::Result<Result<Stored, LoadError>> {
        match self.load(id) {
            Err(LoadError::Io(error)) if os::is_shortage(&error) => Err(error),
            loaded => Ok(loaded),
        }
    }

    /// The same for its fixed part alone. `None` if that cannot be read.
    pub(super) fn try_record(&self, id: &ProcessId) -> io::Result<Option<Record>> {
        match self.folder(id).record() {
            Err(LoadError::Io(error)) if os::is_shortage(&error) => Err(error),
            record => Ok(record.ok().map(|record| Record { id: id.clone(), ..record })),
        }
    }
}

/// The names in `folder` that are ids, if there is such a folder.
pub(super) fn ids_in(folder: &Path) -> io::Result<Option<Vec<ProcessId>>> {
    let names = files::optional(files::names(folder))?;
    Ok(names.map(|names| names.iter().filter_map(|name| ProcessId::parse(name)).collect()))
}
