//! Records, logs and events on disk. `docs/storage.md` describes the format.

mod commands;
mod draft;
mod events;
mod files;
mod folder;
mod graph;
mod log;
mod rolling;
mod room;
mod scribe;
mod sweep;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use draft::Draft;
pub(crate) use events::Journal;
pub(crate) use folder::{FORMAT, Folder, LoadError, Record, SOCKET, Stored};
pub(crate) use log::{LogLimits, LogReader, LogWriter};
pub(crate) use scribe::Scribe;
pub(crate) use sweep::{Leftover, disk_usage};

use crate::model::ProcessId;
use crate::os;

/// Where [`Store::blank`] is, in the workspace.
pub(crate) const BLANK: &str = ".okami/blank";

/// A workspace's `.okami` folder, which need not exist yet.
#[derive(Debug, Clone)]
pub(crate) struct Store {
    root: PathBuf,
}

impl Store {
    pub(crate) fn of(workspace: &Path) -> Store {
        Store { root: workspace.join(".okami") }
    }

    /// The folder that holds one folder for each process.
    pub(crate) fn processes(&self) -> PathBuf {
        self.root.join("processes")
    }

    pub(crate) fn folder(&self, id: &ProcessId) -> Folder {
        Folder::at(self.processes().join(&**id))
    }

    /// Makes whatever is missing of the store itself.
    pub(crate) fn prepare(&self) -> io::Result<()> {
        files::ensure_folder(&self.root)?;
        files::ensure_folder(&self.processes())?;
        let ignore = self.root.join(".gitignore");
        if !fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
            fs::write(ignore, "*\n")?;
        }
        Ok(())
    }

    /// An empty file, which an isolated job sees in place of each protected one.
    pub(crate) fn blank(&self) -> io::Result<PathBuf> {
        self.prepare()?;
        let path = self.root.with_file_name(BLANK);
        // Behind a mask it is there already, and cannot be written.
        let is_there = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        if is_there { Ok(path) } else { files::create(&path).map(|_| path) }
    }

    /// The lock that keepers share while they make a record.
    fn creation_lock(&self) -> io::Result<File> {
        files::open_or_create(&self.root.join("lock"))
    }

    /// The names in the folder of processes.
    fn names(&self) -> io::Result<Vec<String>> {
        match files::names(&self.processes()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            names => names,
        }
    }

    pub(crate) fn ids(&self) -> io::Result<Vec<ProcessId>> {
        let id = |name: &String| ProcessId::parse(name).or_else(|| self.rescue(name));
        Ok(self.names()?.iter().filter_map(id).collect())
    }

    pub(crate) fn load(&self, id: &ProcessId) -> Result<Stored, LoadError> {
        let mut stored = self.folder(id).load()?;
        // A folder that was copied or renamed is known by its name.
        stored.record.id = id.clone();
        Ok(stored)
    }

    /// The outer error is this process's, and says nothing of the record, which must not be passed over.
    pub(crate) fn try_load(&self, id: &ProcessId) -> io::Result<Result<Stored, LoadError>> {
        match self.load(id) {
            Err(LoadError::Io(error)) if os::is_shortage(&error) => Err(error),
            loaded => Ok(loaded),
        }
    }

    /// Every record that can be read, in no order.
    pub(crate) fn readable(&self) -> io::Result<impl Iterator<Item = Stored>> {
        let loaded: io::Result<Vec<_>> = self.ids()?.iter().map(|id| self.try_load(id)).collect();
        Ok(loaded?.into_iter().flatten())
    }
}
