//! The folder of one process: its record, its status and the tail of its output.

use std::collections::BTreeMap;
use std::fs::TryLockError;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
use crate::isolation::Container;
use crate::model::{Actor, Kind, ProcessId, State, Status};
use crate::os::tree::{ProcessTable, Tree};
use crate::os::{self, Identity};
use crate::policy::Backend;
use crate::transcript::{Bookmark, Live, Tail};
use crate::{Error, ErrorCode};

/// The version of everything in a process's folder.
pub(crate) const FORMAT: u32 = 1;

pub(crate) const SOCKET: &str = "keeper.sock";
pub(super) const LOCK: &str = "lock";
pub(super) const RECORD: &str = "record.json";
pub(super) const STATUS: &str = "status.json";
pub(super) const TAIL: &str = "tail.json";

/// What is fixed when a process starts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub format: u32,
    pub id: ProcessId,
    #[serde(default)]
    pub kind: Kind,
    pub name: Option<String>,
    pub cmd: String,
    pub cwd: String,
    pub owner: Actor,
    /// The columns and rows that its terminal started with.
    pub size: Option<(u16, u16)>,
    pub notify: bool,
    pub watch: Vec<String>,
    pub started_at: Timestamp,
    pub keeper: Identity,
    /// The value that the job's processes carry in their environment.
    pub marker: String,
    #[serde(default, skip_serializing_if = "Backend::is_local")]
    pub backend: Backend,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<Container>,
    /// A terminal's path variables. `None` also if its keeper is from before there was a graph.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<BTreeMap<String, String>>,
    /// Why a terminal lacks a variable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// A terminal's shell reads none of the user's rc files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_rc: bool,
}

/// The status, with as much of the tail as must survive a full disk.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StatusFile {
    #[serde(flatten)]
    pub status: Status,
    pub final_lines: u64,
    pub last_write: Option<Bookmark>,
}

/// A process as the disk has it.
#[derive(Debug, Clone)]
pub(crate) struct Stored {
    pub folder: Folder,
    pub record: Record,
    pub status: Status,
    /// Its keeper is alive.
    pub kept: bool,
    final_lines: u64,
    last_write: Option<Bookmark>,
}

/// Why a record cannot be had.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("it has been removed")]
    Gone,
    #[error("{0}")]
    Damaged(String),
    #[error("it has format {0} and this Okami reads up to {FORMAT}; upgrade Okami")]
    Newer(u32),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl LoadError {
    pub(crate) fn about(self, id: &ProcessId) -> Error {
        match self {
            LoadError::Gone => Error::new(
                ErrorCode::NotFound,
                format!("the record of process {id} has been removed"),
            ),
            LoadError::Damaged(cause) => Error::io(
                format_args!("read the record of process {id}"),
                format_args!(
                    "{cause}; its output is in .okami/processes/{id}/log, and the person can still kill and clean it"
                ),
            ),
            other => Error::io(format_args!("read the record of process {id}"), other),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Folder {
    path: PathBuf,
}

impl Folder {
    pub(crate) fn at(path: PathBuf) -> Folder {
        Folder { path }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Whether a keeper holds this folder's lock, which the kernel frees however it dies.
    pub(crate) fn is_kept(&self) -> io::Result<bool> {
        let Some(lock) = files::optional(files::open(&self.join(LOCK)))? else { return Ok(false) };
        match lock.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(crate) fn has_record(&self) -> bool {
        !matches!(self.join(RECORD).try_exists(), Ok(false))
    }

    pub(super) fn has_status(&self) -> bool {
        self.read(STATUS).and_then(|bytes| parse::<StatusFile>(STATUS, &bytes)).is_ok()
    }

    pub(super) fn load(&self) -> Result<Stored, LoadError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        // The lock first: if it is free now, the status read afterwards is the last there will be.
        let kept = self.is_kept()?;
        let bytes = self.read(RECORD)?;
        let Version { format } = parse(RECORD, &bytes)?;
        if format > FORMAT {
            return Err(LoadError::Newer(format));
        }
        let record = parse(RECORD, &bytes)?;
        let StatusFile { mut status, final_lines, last_write } =
            parse(STATUS, &self.read(STATUS)?)?;
        if !kept && !status.state.has_ended() {
            // Any of its processes may be left; only a look at the machine can tell.
            (status.state, status.survivors) = (State::Lost, 1);
        }
        Ok(Stored { folder: self.clone(), record, status, kept, final_lines, last_write })
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, LoadError> {
        match files::optional(files::read(&self.join(name)))? {
            Some(bytes) => Ok(bytes),
            None if self.path.exists() => Err(LoadError::Damaged(format!("{name} is missing"))),
            None => Err(LoadError::Gone),
        }
    }
}

fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, LoadError> {
    serde_json::from_slice(bytes)
        .map_err(|error| LoadError::Damaged(format!("{name} is damaged: {error}")))
}

impl Stored {
    /// The tail as it was last saved.
    pub(crate) fn tail(&self) -> io::Result<Tail> {
        let saved = match files::read(&self.folder.join(TAIL)) {
            Err(error) if os::is_shortage(&error) => return Err(error),
            saved => saved.ok(),
        };
        let saved = saved.and_then(|bytes| serde_json::from_slice::<Tail>(&bytes).ok());
        Ok(saved.filter(|tail| tail.live.first >= self.final_lines).unwrap_or_else(|| Tail {
            live: Live::after(self.final_lines),
            last_write: self.last_write.clone(),
            ..Tail::default()
        }))
    }

    /// The job's processes.
    pub(crate) fn tree(&self) -> Tree {
        match self.kept {
            true => Tree::kept(&self.record.keeper, &self.status.leader, &self.record.marker),
            false => Tree::Marked {
                leader: self.status.leader.clone(),
                marker: self.record.marker.clone(),
            },
        }
    }

    /// The container, if no keeper has seen to its end. A record from before this boot, as one in a
    /// cloned repository is, does not get to name an engine.
    pub(crate) fn container(&self) -> io::Result<Option<&Container>> {
        let may_be_left = !self.status.state.has_ended() || self.status.state == State::Lost;
        match self.record.container.as_ref().filter(|_| may_be_left) {
            Some(container) => Ok(self.record.keeper.is_from_this_boot()?.then_some(container)),
            None => Ok(None),
        }
    }

    /// Replaces the stored count of survivors, which only falls, with that in `table`.
    pub(crate) fn count_survivors(&mut self, table: &ProcessTable) -> io::Result<()> {
        if self.status.survivors > 0 {
            self.status.survivors = match self.container()?.map(Container::exists) {
                Some(Ok(true)) => 1,
                _ => self.tree().count_in(table)?,
            };
        }
        Ok(())
    }
}
