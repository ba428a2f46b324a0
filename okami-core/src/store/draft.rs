//! Making the folder of a new process, which appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::folder::{LOCK, RECORD, SPARE_STATUS, STATUS, StatusFile};
use super::{Folder, Record, Store, events, files};
use crate::model::{ProcessId, Status};
use crate::os::lock::{self, Access};
use crate::{Error, Result};

pub(super) const DRAFT_PREFIX: &str = ".new-";

/// A folder under a name that readers pass over. It is removed if it is not published.
#[derive(Debug)]
pub(crate) struct Draft {
    pub id: ProcessId,
    pub folder: Folder,
    published: PathBuf,
}

impl Store {
    /// Runs `make` on a new draft, while no other process can take `name` or sweep the draft away.
    pub(crate) fn with_draft<T>(
        &self,
        name: Option<&str>,
        make: impl FnOnce(&Draft) -> Result<T>,
    ) -> Result<T> {
        let failed =
            |error| Error::io(format_args!("make a record in {}", self.root.display()), error);
        self.prepare().map_err(failed)?;
        let file = self.creation_lock().map_err(failed)?;
        let access = if name.is_some() { Access::Exclusive } else { Access::Shared };
        let _locked = lock::lock(&file, access, Duration::from_secs(20))
            .and_then(|locked| {
                locked.ok_or_else(|| io::Error::other("another process holds its lock"))
            })
            .map_err(failed)?;
        if let Some(name) = name {
            let mut running =
                self.readable().map_err(failed)?.filter(|one| !one.status.state.has_ended());
            if let Some(twin) = running.find(|one| one.record.name.as_deref() == Some(name)) {
                return Err(Error::invalid(format!(
                    "a process named {name:?} is running as {}; kill it first, or pick another name",
                    twin.record.id
                )));
            }
        }
        loop {
            let id = ProcessId::random()?;
            let folder = Folder::at(self.processes().join(format!("{DRAFT_PREFIX}{id}")));
            match files::create_folder(folder.path()) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                created => created.map_err(failed)?,
            }
            // Checked second, since a rival's draft may be published at any moment until ours exists.
            let draft = Draft { published: self.folder(&id).path().to_owned(), id, folder };
            if !draft.published.exists() {
                return make(&draft);
            }
        }
    }
}

impl Draft {
    /// Writes all that takes room, before the job runs. Returns the lock that says it is kept.
    pub(crate) fn write(&self, record: &Record) -> io::Result<File> {
        let lock = files::create(&self.folder.join(LOCK))?;
        lock.lock()?;
        self.describe(record)?;
        files::reserve(&self.folder.join(STATUS))?;
        files::reserve(&self.folder.join(SPARE_STATUS))?;
        if record.notify {
            files::reserve(&self.folder.join(events::EXIT_EVENT))?;
        }
        Ok(lock)
    }

    pub(crate) fn describe(&self, record: &Record) -> io::Result<()> {
        files::replace(&self.folder.join(RECORD), &serde_json::to_vec(record)?)
    }

    pub(crate) fn publish(&self, status: &Status) -> io::Result<()> {
        let first = StatusFile { status: status.clone(), final_lines: 0, last_write: None };
        files::fill(&self.folder.join(STATUS), &serde_json::to_vec(&first)?)?;
        fs::rename(self.folder.path(), &self.published)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Once it is published, nothing has this path.
        let _ = fs::remove_dir_all(self.folder.path());
    }
}
