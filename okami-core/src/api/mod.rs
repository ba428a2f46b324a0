//! The public handles. Each method documents an operation, and leaves the work to `workspace`
//! or, for a remote one, to the operation of that name on the far side.

mod process;
mod streams;
mod terminal;
mod workspace;

pub use process::Process;
pub use streams::{ExecStream, Follow};
pub use terminal::Terminal;
pub use workspace::Workspace;
