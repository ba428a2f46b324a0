//! One child on a terminal or pipes, followed by threads of this process.

mod contained;
mod editors;
mod engine;
mod hosted;
mod inner;
mod input;
mod job;
mod output;
mod password;
mod reaper;
mod spawn;
mod terminal;
mod terms;
mod typed_line;
mod typist;
mod viewer;
mod viewers;
mod wrapper;

pub(crate) use engine::{Engine, Snapshot, not_interactive};
pub use hosted::{Session, SessionBuilder};
pub(crate) use inner::{Inner, Sink, check_running};
pub use input::Input;
pub use job::shell_line;
pub(crate) use job::{Job, check_command};
pub(crate) use terminal::{Shell, Submission};
pub(crate) use terms::Terms;
pub(crate) use viewer::Line;
pub use viewer::{Attach, Viewer};
pub(crate) use viewers::SeatId;

/// The columns and rows of a terminal that nobody gave a size.
pub(crate) const DEFAULT_SIZE: (u16, u16) = (120, 40);
