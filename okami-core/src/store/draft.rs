//! Making the folder of a new process, which appears whole or not at all.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use super::folder::{LOCK, RECORD, STATUS, StatusFile};
use super::{Folder, Record, Store, files};
use crate::model::{ProcessId, Status};
use crate::os::Identity;
use crate::os::lock::{self, LockMode};
use crate::{Error, Result};

pub(super) const DRAFT_PREFIX: &str = ".new-";

/// A folder under a name that readers pass over. It is removed if it is not published.
#[derive(Debug)]
pub(crate) struct Draft {
    pub id: ProcessId,
    pub folder: Folder,
    published: PathBuf,
    /// The lock that says it is kept, and the room for its first status.
    files: OnceCell<(File, File)>,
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
        let access = if name.is_some() { LockMode::Exclusive } else { LockMode::Shared };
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
            let published = self.folder(&id).path().to_owned();
            let draft = Draft { published, id, folder, files: OnceCell::new() };
            if !draft.published.exists() {
                return make(&draft);
            }
        }
    }

    /// Publishes the draft of this name, if its keeper was killed when the job may have started.
    /// So that job shows as lost, and can be found by its marker and killed.
    pub(super) fn rescue(&self, name: &str) -> Option<ProcessId> {
        let id = ProcessId::parse(name.strip_prefix(DRAFT_PREFIX)?)?;
        let draft = Folder::at(self.processes().join(name));
        // In this order, since a keeper has the lock before it writes a status.
        let is_abandoned = draft.has_status() && matches!(draft.is_kept(), Ok(false));
        let published = is_abandoned && fs::rename(draft.path(), self.folder(&id).path()).is_ok();
        published.then_some(id)
    }
}

impl Draft {
    /// Writes the record. Returns the lock that says it is kept.
    pub(crate) fn write(&self, record: &Record) -> io::Result<File> {
        let lock = files::create(&self.folder.join(LOCK))?;
        lock.lock()?;
        self.describe(record)?;
        let status = files::reserve(&self.folder.join(STATUS), files::RESERVED_BYTES)?;
        self.files.get_or_init(|| (lock, status)).0.try_clone()
    }

    pub(crate) fn describe(&self, record: &Record) -> io::Result<()> {
        files::replace(&self.folder.join(RECORD), &serde_json::to_vec(record)?)
    }

    /// Says that the job runs under `leader`. Just before it starts, the keeper stands for that.
    pub(crate) fn begin(&self, leader: &Identity) -> io::Result<()> {
        let status = Status::running(leader.clone());
        let mut json =
            serde_json::to_vec(&StatusFile { status, final_lines: 0, last_write: None })?;
        json.resize(files::RESERVED_BYTES, b' ');
        self.files.get().ok_or(io::ErrorKind::NotFound)?.1.write_all_at(&json, 0)
    }

    pub(crate) fn publish(&self, leader: &Identity) -> io::Result<()> {
        self.begin(leader)?;
        fs::rename(self.folder.path(), &self.published)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Once it is published, nothing has this path.
        // The status goes first, since that takes no descriptor and rules out a rescue.
        let _ = fs::remove_file(self.folder.join(STATUS));
        let _ = fs::remove_dir_all(self.folder.path());
    }
}
