//! Reaching a process: through its keeper while that answers, and else through the disk.

mod attachment;
mod connection;
mod link;
mod own_keeper;
mod pool;
mod reader;
mod streams;
mod unrecorded;
mod viewer;
mod watcher;

pub(crate) use attachment::KeeperAttachment;
pub(crate) use link::{Link, ring};
pub(crate) use own_keeper::ask_own_keeper;
pub(crate) use pool::Pool;
pub(crate) use reader::Reader;
pub(crate) use streams::{End, StreamReader};
pub(crate) use unrecorded::{kill_unrecorded, register_unrecorded};
pub use viewer::Viewer;
pub(crate) use viewer::{Attachment, viewer_has_ended};
pub(crate) use watcher::Watcher;
