//! The folder and the environment variables that a command would run with.

use std::path::Path;

/// Where a command would run.
pub(crate) struct CommandEnv<'a> {
    /// Absolute.
    pub cwd: &'a Path,
    /// The folder whose `.okami` is in use, which need not exist yet.
    pub workspace: &'a Path,
    /// The shell is elsewhere, as over `ssh`, so the disk here does not tell which files exist.
    pub is_remote: bool,
    /// The text that it would be given to read.
    pub stdin: Option<&'a str>,
    /// Looks a variable up in the command's environment.
    pub variable: &'a dyn Fn(&str) -> Option<String>,
}
