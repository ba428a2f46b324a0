//! The paths that decide how a job is isolated.

use std::path::{Path, PathBuf};

/// A file that nobody can read, to cover a protected one.
pub(crate) const COVER: &str = "unreadable";

pub(crate) struct JobPaths<'a> {
    pub workspace: &'a Path,
    pub cwd: &'a Path,
    /// The job's own, and then this process's.
    pub homes: &'a [PathBuf],
    /// The folders that have Okami's stores.
    pub states: &'a [PathBuf],
    /// The folder in the store that has [`COVER`].
    pub own_files: &'a Path,
}
