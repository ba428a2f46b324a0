//! The handle on one process.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::streams::Follow;
use crate::client::Viewer;
use crate::model::{ProcessId, Signal};
use crate::remote::message::{Item, not_understood};
use crate::remote::{self, Remote, Side};
use crate::session::{Attach, Input};
use crate::workspace::context::Context;
use crate::workspace::excerpt::{self, Output, Poll};
use crate::workspace::follow;
use crate::workspace::info::ProcessInfo;
use crate::workspace::page::{self, Log, LogPage};
use crate::workspace::process::{self, Written};
use crate::workspace::screen;
use crate::workspace::usage::{self, Usage};
use crate::workspace::wait::{self, Wait, Waited};
use crate::{Result, Screen};

/// One process of a [`Workspace`](crate::Workspace), for that workspace's actor. Dropping it
/// leaves the process be.
///
/// Every method fails with `not_found` once the record has been cleaned away, and with `io` if the
/// record is damaged.
#[derive(Debug, Clone)]
pub struct Process {
    side: Side<Arc<Context>>,
    id: ProcessId,
}

impl Process {
    /// The usual `grace` for [`Process::kill`].
    pub const GRACE: Duration = process::GRACE;

    pub(super) fn local(context: &Arc<Context>, id: ProcessId) -> Process {
        Process { side: Side::Local(Arc::clone(context)), id }
    }

    pub(super) fn remote((item, remote): (Item, Remote)) -> Result<Process> {
        let Item::Process(id) = item else { return Err(not_understood()) };
        Ok(Process { side: Side::Remote(remote), id })
    }

    /// Its id.
    pub fn id(&self) -> &ProcessId {
        &self.id
    }

    /// The process as it is now.
    pub fn info(&self) -> Result<ProcessInfo> {
        match &self.side {
            Side::Local(context) => process::info(context, &self.id).wait(),
            Side::Remote(remote) => remote.ask("info", ()),
        }
    }

    /// Its state and recent output, without waiting.
    pub fn poll(&self, poll: Poll) -> Result<Output> {
        match &self.side {
            Side::Local(context) => excerpt::poll(context, &self.id, poll).wait(),
            Side::Remote(remote) => remote.ask("poll", poll),
        }
    }

    /// Blocks until the process ends, a line matches, it waits for input, or the time runs out.
    ///
    /// A line that has ended one of an agent's waits does not end its next, nor do those before it.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if the pattern is no regular expression. A timeout is no error.
    pub fn wait(&self, wait: Wait) -> Result<Waited> {
        match &self.side {
            Side::Local(context) => wait::wait(context, &self.id, wait).wait(),
            Side::Remote(remote) => remote.ask("wait", wait),
        }
    }

    /// A page of its output. A line keeps its number for life.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if `grep` is no regular expression, or `max_chars` is 0.
    pub fn log(&self, log: Log) -> Result<LogPage> {
        match &self.side {
            Side::Local(context) => page::log(context, &self.id, log),
            Side::Remote(remote) => remote.ask("log", log),
        }
    }

    /// A copy of what its screen shows, in colour and with secrets hidden. `okami-image` draws it.
    ///
    /// It has no history, title or links. After the end, it has the last lines as plain text.
    ///
    /// # Errors
    ///
    /// `not_interactive` on pipes.
    pub fn screen(&self) -> Result<Screen> {
        let picture = match &self.side {
            Side::Local(context) => screen::picture(context, &self.id).wait(),
            Side::Remote(remote) => remote.ask("picture", ()),
        };
        picture?.into_screen()
    }

    /// Its last `lines` lines, whole and with no cap on text, and then the new ones as they come.
    pub fn follow(&self, lines: u64) -> Result<Follow> {
        match &self.side {
            Side::Local(context) => follow::follow(context, &self.id, lines).map(Follow::local),
            Side::Remote(remote) => Follow::remote(remote, lines),
        }
    }

    /// What it uses now, or `None` if that is not known: it has ended, is lost or is in a container.
    ///
    /// For a terminal, ask the process with its shell's id. The kernel answers, not the keeper, and
    /// calls share their work, so it is cheap to ask of many jobs. For that, a descendant may go
    /// uncounted in its first half second.
    pub fn usage(&self) -> Result<Option<Usage>> {
        match &self.side {
            Side::Local(context) => usage::usage(context, &self.id),
            Side::Remote(remote) => remote.ask("usage", ()),
        }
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
        match &self.side {
            Side::Local(context) => process::write(context, &self.id, input).wait(),
            Side::Remote(remote) => remote.ask("write", json!({"input": input})),
        }
    }

    /// Types as [`Process::write`] does, and then waits as [`Process::wait`] does. Only what is new
    /// since the write is searched and returned, unless `wait` has a `since`.
    ///
    /// # Errors
    ///
    /// Those of both. With a bad pattern nothing is typed.
    pub fn write_and_wait(&self, input: Input, wait: Wait) -> Result<Waited> {
        match &self.side {
            Side::Local(context) => process::write_and_wait(context, &self.id, input, wait).wait(),
            Side::Remote(remote) => remote.ask("write", json!({"input": input, "then": wait})),
        }
    }

    /// Attaches the person's side of its terminal. Any number of viewers can be attached.
    /// An agent's viewer gets the screen as plain text, with secrets hidden.
    ///
    /// # Errors
    ///
    /// `not_interactive` or `not_running`; `not_owner` for an agent, unless it is read-only; and
    /// `invalid_argument` from inside that very terminal.
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        match &self.side {
            Side::Local(context) => process::attach(context, &self.id, attach),
            Side::Remote(remote) => remote::attach(remote, attach).wait(),
        }
    }

    /// Signals its process group or, on a terminal, the foreground group.
    ///
    /// USR1 and USR2 pass over any shell that only waits for the program they are meant for.
    ///
    /// # Errors
    ///
    /// `not_running` or `not_owner`.
    pub fn signal(&self, signal: Signal) -> Result<ProcessInfo> {
        match &self.side {
            Side::Local(context) => process::signal(context, &self.id, signal).wait(),
            Side::Remote(remote) => remote.ask_with("signal", "signal", signal),
        }
    }

    /// Sends TERM to it and all its descendants, then KILL after `grace`, and returns once every one
    /// has gone. It also ends the survivors of a process that has exited or been lost.
    ///
    /// # Errors
    ///
    /// `not_owner`, or `io` naming a process that cannot be killed.
    pub fn kill(&self, grace: Duration) -> Result<ProcessInfo> {
        match &self.side {
            Side::Local(context) => process::kill(context, &self.id, grace).wait(),
            Side::Remote(remote) => remote.ask_with("kill", "grace", grace),
        }
    }
}
