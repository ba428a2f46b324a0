//! The folder of one process: its record, its status and the tail of its output.

use std::collections::BTreeMap;
use std::fs::TryLockError;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files;
use super::rolling::Rolling;
use crate::isolation::Container;
use crate::model::{Actor, Command, CommandId, Kind, ProcessId, State, Status};
use crate::os::tree::{ProcessTable, Tree};
use crate::os::{Identity, log_failure};
use crate::policy::{Backend, Grants, SandboxMode, SandboxPolicy};
use crate::transcript::{Bookmark, Live, Tail};
use crate::{Error, ErrorCode};

/// The version of everything in a process's folder.
pub(crate) const FORMAT: u32 = 2;

pub(crate) const SOCKET: &str = "keeper.sock";
pub(super) const LOCK: &str = "lock";
pub(super) const RECORD: &str = "record.json";
pub(super) const STATUS: &str = "status.json";
pub(super) const TAIL: &str = "tail.json";
pub(super) const EXIT_EVENT: &str = "exit-event.json";
pub(super) const EVENTS: Rolling =
    Rolling { name: "events.jsonl", older: "events.old.jsonl", bytes: 256 << 10 };
/// A line when a command starts and another when it ends.
pub(super) const COMMANDS: Rolling =
    Rolling { name: "commands.jsonl", older: "commands.old.jsonl", bytes: 1 << 20 };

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
    pub grants: Option<Grants>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<Container>,
    /// A terminal's path variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<BTreeMap<String, String>>,
    /// Why a terminal lacks a variable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// A terminal's shell reads none of the user's rc files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_rc: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_runtime: Option<Duration>,
    /// The host that an ephemeral job ends with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Identity>,
    /// The person has let its owner run it unconfined.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
    /// It has no name, and the call that started it waited for its end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub one_shot: bool,
}

impl Record {
    /// Its name, or else its id.
    pub(crate) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }

    /// Refuses `actor` a command or a write here, whatever its text.
    pub(crate) fn check_use(&self, policy: &SandboxPolicy, actor: &Actor) -> Result<(), Error> {
        policy.check_may_run()?;
        if *actor == Actor::Human || (self.approved && *actor == self.owner) {
            return Ok(());
        }
        policy.check_isolates(self.label(), self.backend, self.grants.as_ref())
    }

    /// Whether a destructive command of `actor` needs approval here: in an unconfined terminal that
    /// is the person's, or that an agent was not meant to have.
    pub(crate) fn is_guarded(&self, policy: &SandboxPolicy, actor: &Actor) -> bool {
        let is_persons = self.owner == Actor::Human || policy.backend.is_none();
        (self.kind, self.backend, policy.mode)
            == (Kind::Terminal, Backend::Local, SandboxMode::Normal)
            && *actor != Actor::Human
            && is_persons
            && !self.approved
    }
}

/// How to find a job's processes with no keeper. The lock file has it, as a second copy of what
/// the record and the status say.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Remains {
    pub(super) leader: Identity,
    pub(super) marker: String,
    pub(super) container: Option<Container>,
}

impl Remains {
    fn tree(&self) -> Tree {
        Tree::Marked { leader: self.leader.clone(), marker: self.marker.clone() }
    }

    pub(crate) fn any_alive(&self) -> io::Result<bool> {
        Ok(self.tree().count()? > 0)
    }

    /// Returns once the container and every process have gone.
    pub(crate) fn end(&self, grace: Duration) -> io::Result<()> {
        let container = self.container.as_ref();
        let container = if self.leader.is_from_this_boot()? { container } else { None };
        container.map_or(Ok(()), |container| container.end(grace))?;
        self.tree().end(grace)?;
        // Until now, docker's client may have been making the container.
        container.map_or(Ok(()), |container| container.end(Duration::ZERO))
    }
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
    pub(super) final_lines: u64,
    pub(super) last_write: Option<Bookmark>,
}

/// Why a record cannot be had.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    /// Or its job has yet to start.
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
        is_locked(&self.join(LOCK))
    }

    pub(crate) fn has_record(&self) -> bool {
        !matches!(self.join(RECORD).try_exists(), Ok(false))
    }

    /// Where its keeper writes what it has to say about itself.
    pub(crate) fn keeper_log(&self) -> PathBuf {
        self.join("keeper.log")
    }

    /// `None` for a job that is over or has not started.
    pub(crate) fn remains(&self) -> Option<Remains> {
        serde_json::from_slice(&files::read(&self.join(LOCK)).ok()?).ok()
    }

    /// The last that was saved of this command or, for `None`, of any.
    pub(crate) fn command(&self, id: Option<CommandId>) -> io::Result<Option<Command>> {
        let mut found = None;
        COMMANDS.read_back(self.path(), |command: Command| {
            found = id.is_none_or(|id| id == command.id).then_some(command);
            found.is_none()
        })?;
        Ok(found)
    }

    pub(super) fn record(&self) -> Result<Record, LoadError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let bytes = self.read(RECORD)?;
        match parse::<Record>(RECORD, &bytes) {
            Ok(record) if record.format <= FORMAT => Ok(record),
            unusable => match parse::<Version>(RECORD, &bytes)?.format {
                ..=FORMAT => unusable,
                newer => Err(LoadError::Newer(newer)),
            },
        }
    }

    /// A keeper writes it in place, so while one lives it counts only if two readings agree.
    pub(super) fn status(&self, kept: bool) -> Result<StatusFile, LoadError> {
        let mut bytes = self.read(STATUS)?;
        for attempt in 0..if kept { 20 } else { 0 } {
            let earlier = std::mem::replace(&mut bytes, self.read(STATUS)?);
            if let (true, Ok(status)) = (earlier == bytes, parse(STATUS, &bytes)) {
                return Ok(status);
            }
            std::thread::sleep(Duration::from_micros(100) * attempt);
        }
        parse(STATUS, &bytes)
    }

    pub(super) fn load(&self) -> Result<Stored, LoadError> {
        // The lock first: if it is free now, the status read afterwards is the last there will be.
        let kept = self.is_kept()?;
        let record = self.record()?;
        let StatusFile { mut status, final_lines, last_write } = match self.status(kept) {
            Err(LoadError::Damaged(cause)) if !kept => {
                log::warn!("process {} counts as lost: {cause}", record.id);
                let leader = self.remains().map_or(record.keeper.clone(), |left| left.leader);
                StatusFile { status: Status::running(leader), final_lines: 0, last_write: None }
            }
            status => status?,
        };
        if kept && status.leader == record.keeper {
            return Err(LoadError::Gone);
        }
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

/// Whether someone holds the exclusive lock on the file at `path`.
pub(super) fn is_locked(path: &Path) -> io::Result<bool> {
    let Some(lock) = files::optional(files::open(path))? else { return Ok(false) };
    match lock.try_lock_shared() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, LoadError> {
    serde_json::from_slice(bytes)
        .map_err(|error| LoadError::Damaged(format!("{name} is damaged: {error}")))
}

impl Stored {
    /// The tail as it was last saved.
    pub(crate) fn tail(&self) -> io::Result<Tail> {
        let bytes = files::read_or_empty(&self.folder.join(TAIL))?;
        let saved = (!bytes.is_empty()).then(|| serde_json::from_slice::<Tail>(&bytes));
        let saved = saved.and_then(|saved| log_failure("read a saved tail", saved));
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
        let is_lost = self.status.state == State::Lost && self.status.survivors > 0;
        let may_be_left = !self.status.state.has_ended() || is_lost;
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
