//! A handle on one process, and the requests that change it.

use std::time::Duration;

use serde::Serialize;

use super::gate::Intent;
use super::{MAX_CHARS, ProcessInfo, Workspace};
use crate::keeper::{Link, kill_unrecorded};
use crate::model::{Actor, Kind, ProcessId, Signal};
use crate::session::{Attach, Input, Snapshot, Viewer, not_interactive};
use crate::{Error, ErrorCode, Result};

/// One process of a [`Workspace`], for that workspace's actor. Dropping it leaves the process be.
///
/// Every method fails with `not_found` once the record has been cleaned away, and with `io` if the
/// record is damaged.
#[derive(Debug, Clone)]
pub struct Process {
    pub(super) workspace: Workspace,
    id: ProcessId,
}

/// The result of [`Process::write`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Written {
    /// The process just after the write.
    #[serde(flatten)]
    pub process: ProcessInfo,
    /// The line on which the program's answer begins.
    pub next_offset: u64,
}

impl Workspace {
    /// Finds a process by its id, by its name (the newest of that name), or by the start of its id.
    ///
    /// # Errors
    ///
    /// `not_found` if there is none, and `invalid_argument` if several ids start that way.
    pub fn process(&self, reference: &str) -> Result<Process> {
        let lower = reference.to_ascii_lowercase();
        let exact = ProcessId::parse(&lower).filter(|id| self.store.folder(id).path().exists());
        let id = match exact {
            Some(id) => id,
            None => self.search(reference, &lower)?,
        };
        Ok(Process::new(self, id))
    }

    fn search(&self, name: &str, prefix: &str) -> Result<ProcessId> {
        let records = self.store.readable().map_err(|error| self.store_error(error))?;
        let named = records.filter(|one| one.record.name.as_deref() == Some(name));
        // One that runs is the newest, whatever has been done to the clock.
        if let Some(newest) =
            named.max_by_key(|one| (!one.status.state.has_ended(), one.record.started_at))
        {
            return Ok(newest.record.id);
        }
        let mut ids = self.store.ids().map_err(|error| self.store_error(error))?;
        ids.retain(|id| !prefix.is_empty() && id.starts_with(prefix));
        match ids.as_slice() {
            [only] => Ok(only.clone()),
            [] => {
                let name = self.redactor().redact(name);
                let (name, root) = (super::clip(&name, 80).0, self.root.display());
                let message = format!(
                    "there is no process {name:?} in {root}; list the processes to see their ids and names"
                );
                Err(Error::new(ErrorCode::NotFound, message))
            }
            [first, second, ..] => Err(Error::invalid(format!(
                "{} ids start with {prefix:?}, such as {first} and {second}; give more digits",
                ids.len()
            ))),
        }
    }
}

impl Process {
    /// The usual `grace` for [`Process::kill`].
    pub const GRACE: Duration = Duration::from_secs(5);

    pub(super) fn new(workspace: &Workspace, id: ProcessId) -> Process {
        Process { workspace: workspace.clone(), id }
    }

    pub(super) fn link(&self, intent: Intent) -> Result<Link> {
        self.workspace.admit(&self.id, intent)
    }

    fn describe(
        &self,
        intent: Intent,
        act: impl FnOnce(&mut Link) -> Result<Snapshot>,
    ) -> Result<ProcessInfo> {
        let mut link = self.link(intent)?;
        let snapshot = act(&mut link)?;
        Ok(ProcessInfo::new(&link.stored.record, &snapshot, MAX_CHARS))
    }

    /// Its id.
    pub fn id(&self) -> &ProcessId {
        &self.id
    }

    /// The process as it is now.
    pub fn info(&self) -> Result<ProcessInfo> {
        self.describe(Intent::Read, |link| link.look(true))
    }

    /// Types at an interactive process.
    ///
    /// # Errors
    ///
    /// `not_interactive`, `not_running` or `not_owner`. `policy_denied` in `read-only`, or for a line
    /// to a shell that could not be started as a command. `limit_exceeded` for more than 1 MiB, or for
    /// a line over 4,095 bytes that the kernel would cut because nothing reads it. `io`, with
    /// [`Error::written`], if the program takes nothing for 5 s.
    pub fn write(&self, input: Input) -> Result<Written> {
        let mut link = self.link(Intent::Write)?;
        self.workspace.policy()?.check_may_run()?;
        if link.stored.record.size.is_none() {
            return Err(not_interactive());
        }
        if link.stored.record.kind == Kind::Terminal {
            return Err(Error::invalid(
                "this is a terminal, where the person comes first; run a command in it, or write to your own",
            ));
        }
        let snapshot = self.workspace.redacting(|| {
            input.check()?;
            link.write(input, self.workspace.terms_for(&link.stored.record)?)
        })?;
        let next_offset =
            snapshot.tail.last_write.as_ref().unwrap_or(&snapshot.tail.live.cursor).line;
        Ok(Written {
            process: ProcessInfo::new(&link.stored.record, &snapshot, MAX_CHARS),
            next_offset,
        })
    }

    /// Attaches the person's side of its terminal. Any number of viewers can be attached.
    /// An agent's viewer gets the screen as plain text, with secrets hidden.
    ///
    /// # Errors
    ///
    /// `not_interactive` or `not_running`; `not_owner` for an agent, unless it is read-only; and
    /// `invalid_argument` from inside that very terminal.
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        let mut link = self.link(if attach.read_only { Intent::Read } else { Intent::Type })?;
        if std::env::var_os(crate::os::tree::MARKER)
            .is_some_and(|marker| marker == *link.stored.record.marker)
        {
            return Err(Error::invalid(
                "this runs inside that terminal, which would show itself without end; attach from another",
            ));
        }
        link.attach(Attach { redacted: self.workspace.actor != Actor::Human, ..attach })
    }

    /// Signals its process group or, on a terminal, the foreground group.
    ///
    /// USR1 and USR2 pass over any shell that only waits for the program they are meant for.
    ///
    /// # Errors
    ///
    /// `not_running` or `not_owner`.
    pub fn signal(&self, signal: Signal) -> Result<ProcessInfo> {
        self.describe(Intent::Signal, |link| link.signal(&self.workspace.actor, signal))
    }

    /// Sends TERM to it and all its descendants, then KILL after `grace`, and returns once every one
    /// has gone. It also ends the survivors of a process that has exited or been lost.
    ///
    /// # Errors
    ///
    /// `not_owner`, or `io` naming a process that cannot be killed.
    pub fn kill(&self, grace: Duration) -> Result<ProcessInfo> {
        if self.workspace.admits_blind_kill(&self.id)
            && let Ok(answer) = kill_unrecorded(&self.workspace.store.folder(&self.id), grace)
        {
            let state = answer?.status.state;
            return Err(Error::io(
                format_args!("describe process {}", self.id),
                format_args!("its record is damaged; it has been ended all the same ({state})"),
            ));
        }
        self.describe(Intent::Kill, |link| link.kill(&self.workspace.actor, grace))
    }
}
