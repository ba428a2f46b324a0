//! The handle on one process.

use std::sync::Arc;
use std::time::Duration;

use crate::Result;
use crate::client::Viewer;
use crate::model::{ProcessId, Signal};
use crate::session::{Attach, Input};
use crate::workspace::context::Context;
use crate::workspace::excerpt::{self, Output, Poll};
use crate::workspace::follow::{self, Follow};
use crate::workspace::info::ProcessInfo;
use crate::workspace::page::{self, Log, LogPage};
use crate::workspace::process::{self, Written};
use crate::workspace::usage::{self, Usage};
use crate::workspace::wait::{self, Wait, Waited};

/// One process of a [`Workspace`](crate::Workspace), for that workspace's actor. Dropping it
/// leaves the process be.
///
/// Every method fails with `not_found` once the record has been cleaned away, and with `io` if the
/// record is damaged.
#[derive(Debug, Clone)]
pub struct Process {
    context: Arc<Context>,
    id: ProcessId,
}

impl Process {
    /// The usual `grace` for [`Process::kill`].
    pub const GRACE: Duration = process::GRACE;

    pub(super) fn new(context: &Arc<Context>, id: ProcessId) -> Process {
        Process { context: Arc::clone(context), id }
    }

    /// Its id.
    pub fn id(&self) -> &ProcessId {
        &self.id
    }

    /// The process as it is now.
    pub fn info(&self) -> Result<ProcessInfo> {
        process::info(&self.context, &self.id).wait()
    }

    /// Its state and recent output, without waiting.
    pub fn poll(&self, poll: Poll) -> Result<Output> {
        excerpt::poll(&self.context, &self.id, poll).wait()
    }

    /// Blocks until the process ends, a line matches, it waits for input, or the time runs out.
    ///
    /// A line that has ended one of an agent's waits does not end its next, nor do those before it.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if the pattern is no regular expression. A timeout is no error.
    pub fn wait(&self, wait: Wait) -> Result<Waited> {
        wait::wait(&self.context, &self.id, wait).wait()
    }

    /// A page of its output. A line keeps its number for life.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if `grep` is no regular expression, or `max_chars` is 0.
    pub fn log(&self, log: Log) -> Result<LogPage> {
        page::log(&self.context, &self.id, log)
    }

    /// Its last `lines` lines, whole and with no cap on text, and then the new ones as they come.
    pub fn follow(&self, lines: u64) -> Result<Follow> {
        follow::follow(&self.context, &self.id, lines)
    }

    /// What it uses now, or `None` if that is not known: it has ended, is lost or is in a container.
    ///
    /// For a terminal, ask the process with its shell's id. The kernel answers, not the keeper, and
    /// calls share their work, so it is cheap to ask of many jobs. For that, a descendant may go
    /// uncounted in its first half second.
    pub fn usage(&self) -> Result<Option<Usage>> {
        usage::usage(&self.context, &self.id)
    }

    /// Types at an interactive process.
    ///
    /// # Errors
    ///
    /// `not_interactive`, `not_running` or `not_owner`. `policy_denied` in `read-only`, or for a line
    /// to a shell that could not be started as a command. `limit_exceeded` for more than 1 MiB, or for
    /// a line over 4,095 bytes that the kernel would cut because nothing reads it. `io`, with
    /// [`Error::written`](crate::Error::written), if the program takes nothing for 5 s.
    pub fn write(&self, input: Input) -> Result<Written> {
        process::write(&self.context, &self.id, input).wait()
    }

    /// Types as [`Process::write`] does, and then waits as [`Process::wait`] does. Only what is new
    /// since the write is searched and returned, unless `wait` has a `since`.
    ///
    /// # Errors
    ///
    /// Those of both. With a bad pattern nothing is typed.
    pub fn write_and_wait(&self, input: Input, wait: Wait) -> Result<Waited> {
        process::write_and_wait(&self.context, &self.id, input, wait).wait()
    }

    /// Attaches the person's side of its terminal. Any number of viewers can be attached.
    /// An agent's viewer gets the screen as plain text, with secrets hidden.
    ///
    /// # Errors
    ///
    /// `not_interactive` or `not_running`; `not_owner` for an agent, unless it is read-only; and
    /// `invalid_argument` from inside that very terminal.
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        process::attach(&self.context, &self.id, attach)
    }

    /// Signals its process group or, on a terminal, the foreground group.
    ///
    /// USR1 and USR2 pass over any shell that only waits for the program they are meant for.
    ///
    /// # Errors
    ///
    /// `not_running` or `not_owner`.
    pub fn signal(&self, signal: Signal) -> Result<ProcessInfo> {
        process::signal(&self.context, &self.id, signal).wait()
    }

    /// Sends TERM to it and all its descendants, then KILL after `grace`, and returns once every one
    /// has gone. It also ends the survivors of a process that has exited or been lost.
    ///
    /// # Errors
    ///
    /// `not_owner`, or `io` naming a process that cannot be killed.
    pub fn kill(&self, grace: Duration) -> Result<ProcessInfo> {
        process::kill(&self.context, &self.id, grace).wait()
    }
}
