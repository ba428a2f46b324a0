//! What goes with a caller's text into a session: its policy, and its secrets.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::command_env::CommandEnv;
use super::sandbox::SandboxPolicy;
use crate::{Result, os};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PolicyContext {
    pub policy: SandboxPolicy,
    pub workspace: OsString,
    /// What the caller knows to be secret, and the session may not.
    pub secrets: Vec<String>,
    /// The value of the variable that holds an agent's own `okami` to the policy.
    pub inherited: Option<String>,
}

impl PolicyContext {
    /// Judges `cmd` as the process `shell` would run it in `folder`, or else in the workspace, and
    /// returns which that was. With `is_remote`, it goes on to a shell elsewhere.
    pub(crate) fn judge(
        &self,
        cmd: &str,
        shell: i32,
        folder: Option<PathBuf>,
        is_remote: bool,
    ) -> Result<PathBuf> {
        let workspace = Path::new(&self.workspace);
        let cwd = folder.unwrap_or_else(|| workspace.to_owned());
        let environment = LazyCell::new(|| os::environment(shell));
        // Ours stands in only for one that cannot be read.
        let variable = |name: &str| match environment.is_empty() {
            true => std::env::var(name).ok(),
            false => environment.get(name).cloned(),
        };
        self.policy
            .judge(cmd, &CommandEnv { cwd: &cwd, workspace, is_remote, variable: &variable })?;
        Ok(cwd)
    }
}
