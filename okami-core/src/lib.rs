//! Terminal and process supervision that an agent framework can embed.
//!
//! # Start a job that outlives the program
//!
//! ```standalone_crate
//! use okami_core::{Reason, Start, Wait, Workspace};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     okami_core::init(); // lets this program be its own keeper
//! #   let scratch = tempfile::tempdir()?;
//! #   std::env::set_current_dir(&scratch)?;
//!     let agent = Workspace::open(".")?.agent("builder")?;
//!     let job = agent.start(Start::new("echo compiling; exit 3").name("build"))?;
//!
//!     // Any other process can do the rest, now or later, from `process("build")`.
//!     let waited = job.wait(Wait::new())?;
//!     assert_eq!(waited.reason, Reason::Exited);
//!     assert_eq!(waited.polled.process.state.exit_code(), Some(3));
//!     assert_eq!(waited.polled.output, "compiling");
//!     Ok(())
//! }
//! ```
//!
//! # Where to look
//!
//! | to | use |
//! | --- | --- |
//! | start, find and list durable jobs | [`Workspace`], [`Start`] |
//! | read, wait for, type at, signal and kill one | [`Process`] |
//! | get exact stdout and stderr, or a file | [`Workspace::exec`], [`Workspace::read_file`] |
//! | share a shell with a person | [`Workspace::open_terminal`], [`Terminal`] |
//! | draw a terminal for that person | [`Viewer`] |
//! | hear of exits and matching lines | [`Workspace::events`], [`Workspace::subscribe`] |
//! | say who reaches a terminal, and with which files | [`Workspace::graph`], [`Workspace::connect`] |
//! | run a command in one at set times | [`Workspace::add_schedule`], [`Timing`] |
//! | decide what may run, and where | [`SandboxPolicy`], [`Workspace::with_policy`] |
//! | let the person overrule that | [`Workspace::approvals`], [`Workspace::trust_settings`] |
//! | keep secrets out of output | [`Workspace::register_secret`], [`Redactor`] |
//! | give a model the same as tools | [`Toolbox`], or [`Workspace::call`] for whole objects |
//! | do all that in a container, in a pod or over ssh | [`Workspace::remote`], [`install`] |
//! | find out what is wrong with a machine or a workspace | [`Workspace::diagnose`] |
//! | run many calls at once, with no thread for each | [`Calls`] |
//! | end a wait from another thread | [`Cancel`], [`interruptible`] |
//! | bind another language | [`operations`] |
//! | run a child inside the host, with no files | [`Session`] |
//! | turn a terminal's bytes into text or cells | [`Screen`] |
//!
//! Everything is synchronous. The library prints nothing and leaves the host's signal handlers be.

mod api;
mod arbiter;
mod client;
mod entry;
#[cfg(fuzzing)]
pub mod fuzzing;
mod graph;
mod hosted;
mod interrupt;
mod isolation;
mod job;
mod keeper;
mod limits;
mod model;
pub mod operations;
mod os;
mod panic;
mod pending;
mod policy;
mod protocol;
mod redact;
mod remote;
mod schedule;
mod server;
mod session;
mod settings;
mod shell;
mod store;
mod supervisor;
mod transcript;
mod workspace;

pub use api::{ExecStream, Follow, Process, Terminal, Workspace};
pub use client::Viewer;
pub use entry::init;
pub use graph::{Connected, Connection, Gain, Graph, Guardrail, Node, NodeKind, Placement};
pub use hosted::{Session, SessionBuilder};
pub use interrupt::{Cancel, interruptible, interruptible_by_signals};
pub use job::shell_line;
pub use model::{
    Actor, Approval, CommandId, CommandState, Decision, EntryKind, Event, EventCursor, EventKind,
    Exit, Highlight, HistoryEntry, InputState, KilledBy, Kind, Outcome, OutputStream, Phase,
    ProcessId, RunningCommand, Signal, State,
};
pub use okami_error::{Error, ErrorCode, Result};
pub use okami_screen::{
    BufferPage, Cell, Color, Cursor, CursorStyle, Link, Modes, MouseEncoding, MouseTracking,
    Screen, Style, Underline, palette,
};
pub use operations::tool_format::ToolFormat;
pub use operations::toolbox::Toolbox;
pub use operations::tools::{Tool, ToolSet};
pub use pending::{CallId, Calls, Pending};
pub use policy::{Backend, SandboxMode, SandboxPolicy};
pub use redact::Redactor;
pub use remote::install;
pub use schedule::{ScheduleInfo, ScheduleRun, ScheduledCommand, Timing};
pub use server::serve;
pub use session::{Attach, Input};
pub use settings::Settings;
pub use workspace::clean::{Clean, Cleaned, Removal, RemovalKind};
pub use workspace::doctor::finding::{Finding, Health};
pub use workspace::door::{Door, Exposure, Visitor};
pub use workspace::events::{EventPage, Events, Subscription};
pub use workspace::excerpt::{Output, Poll};
pub use workspace::exec::{Chunk, Exec, Executed, Streamed};
pub use workspace::files::{ReadFile, WriteFile};
pub use workspace::follow::Followed;
pub use workspace::graph::permissions::{Permissions, TerminalAccess};
pub use workspace::history::{History, HistoryPage};
pub use workspace::info::ProcessInfo;
pub use workspace::list::{List, Listing, Unreadable};
pub use workspace::page::{Log, LogPage};
pub use workspace::process::Written;
pub use workspace::since::Since;
pub use workspace::start::Start;
pub use workspace::terminal::command::{CommandInfo, CommandWaited, Run};
pub use workspace::terminal::info::TerminalInfo;
pub use workspace::terminal::open::OpenTerminal;
pub use workspace::terminal::read::{Position, TerminalText, View};
pub use workspace::usage::Usage;
pub use workspace::wait::{Reason, Until, Wait, Waited};
