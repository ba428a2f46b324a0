//! What may run. It reads the file system to resolve paths, and has no threads and no clock.
//!
//! `syntax` turns a command into a tree, `judge` walks that as a shell would and finds the paths,
//! and `protection` says which of them are protected.

mod backend;
mod budget;
mod git_index;
mod judge;
mod mode;
mod names;
mod paths;
mod pins;
mod protection;
mod refusal;
mod sandbox;
mod syntax;
mod wildcard;

use std::path::Path;

pub use backend::Backend;
pub use mode::SandboxMode;
pub(crate) use names::SETTINGS;
pub(crate) use pins::{Inherited, Pins};
pub(crate) use protection::Protection;
pub use sandbox::SandboxPolicy;
pub(crate) use syntax::{LastCommand, is_unfinished, last_command};

/// Where a command would run.
pub(crate) struct Surroundings<'a> {
    /// Absolute.
    pub cwd: &'a Path,
    /// The folder whose `.okami` is in use, which need not exist yet.
    pub workspace: &'a Path,
    /// It goes to a shell elsewhere, as over `ssh`, so the disk here does not tell which files exist.
    pub is_remote: bool,
    /// Looks a variable up in the command's environment.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
}
