//! What goes with a caller's text into a session: its policy, and its secrets.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::command_env::CommandEnv;
use super::sandbox::SandboxPolicy;
use crate::{Error, Result, os};

/// The rule for a command that is not refused, and needs the person's approval.
pub(crate) const DESTRUCTIVE: &str = "destructive";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PolicyContext {
    pub policy: SandboxPolicy,
    pub workspace: OsString,
    /// What the caller knows to be secret, and the session may not.
    pub secrets: Vec<String>,
    /// The value of the variable that holds an agent's own `okami` to the policy.
    pub inherited: Option<String>,
    /// The shell is the person's and is not confined, so a destructive command needs approval.
    pub is_guarded: bool,
    /// The folder in which the person has approved of this command.
    pub approved_in: Option<OsString>,
}

impl PolicyContext {
    /// Where a command runs if its shell is in `folder`, or else in the workspace.
    pub(crate) fn folder(&self, folder: Option<PathBuf>) -> PathBuf {
        folder.unwrap_or_else(|| self.workspace.clone().into())
    }

    /// Judges `cmd` as the process `shell` would run it in `cwd`. With `is_remote`, it goes on to a
    /// shell elsewhere.
    pub(crate) fn judge(&self, cmd: &str, shell: i32, cwd: &Path, is_remote: bool) -> Result<()> {
        if let Some(approved_in) = &self.approved_in {
            if is_remote || approved_in == cwd {
                return self.policy.check_may_run();
            }
            let message = "the shell has left the folder in which the person approved of the command (rule approval); ask again";
            return Err(Error::denied("approval", None, message));
        }
        let (workspace, environment) =
            (Path::new(&self.workspace), LazyCell::new(|| os::environment(shell)));
        // Ours stands in only for one that cannot be read.
        let variable = |name: &str| match environment.is_empty() {
            true => std::env::var(name).ok(),
            false => environment.get(name).cloned(),
        };
        let around = CommandEnv { cwd, workspace, is_remote, stdin: None, variable: &variable };
        let Some(damage) = self.policy.judge(cmd, &around)?.filter(|_| self.is_guarded) else {
            return Ok(());
        };
        let message = format!(
            "in the person's terminal the command would {damage} (rule {DESTRUCTIVE}); terminal_run with escalate asks them"
        );
        Err(Error::denied(DESTRUCTIVE, None, message))
    }
}
