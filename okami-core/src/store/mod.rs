//! Records, logs, events and the graph on disk. `docs/storage.md` describes the format.
//!
//! [`Store`] finds a workspace's store and is the way to read it. A keeper writes its own record
//! through a [`RecordWriter`].

mod abandoned;
mod accepted;
mod approval_file;
mod approvals;
mod canvas;
mod commands;
mod deletion;
mod documents;
mod events;
mod files;
mod folder;
mod graph;
mod handle;
mod history;
mod index;
mod isolation_files;
mod journal;
mod layout;
mod links;
mod locate;
mod log;
mod migrate;
mod orphans;
mod progress;
mod rolling;
mod room;
mod schedule_events;
mod sweep;
mod watch;
mod workspace_folder;
mod writer;

pub(crate) use approvals::Approvals;
pub(crate) use deletion::DeletionWatch;
pub(crate) use files::disk_usage;
pub(crate) use folder::{FORMAT, Folder, LoadError, Record, SOCKET, Stored};
pub(crate) use handle::Store;
pub(crate) use history::{HistoryLine, Sought};
pub(crate) use index::Index;
pub(crate) use log::{LogLimits, LogReader};
pub(crate) use progress::Progress;
pub(crate) use sweep::Leftover;
pub(crate) use watch::EventWatch;
pub(crate) use writer::RecordWriter;
