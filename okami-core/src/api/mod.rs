//! The public handles. Each method documents an operation, and leaves the work to `workspace`.

mod process;
mod terminal;
mod workspace;

pub use process::Process;
pub use terminal::Terminal;
pub use workspace::Workspace;
