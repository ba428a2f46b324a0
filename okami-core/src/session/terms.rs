//! The terms on which a caller's text goes into a session: its policy, and its secrets.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::inner::Sink;
use super::typed_line::TypedLine;
use crate::os::pty::Pty;
use crate::policy::{SandboxPolicy, Surroundings};
use crate::redact::assigned_in;
use crate::shell::leads_to_shell;
use crate::{Result, os};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    pub policy: SandboxPolicy,
    pub workspace: OsString,
    /// What the caller knows to be secret, and the session may not.
    pub secrets: Vec<String>,
    /// The value of the variable that holds an agent's own `okami` to the policy.
    pub inherited: Option<String>,
}

impl Terms {
    /// Judges `cmd` as the shell with this `pid` would run it now. Returns the folder that it is in.
    pub(crate) fn judge(&self, cmd: &str, pid: i32) -> Result<PathBuf> {
        let workspace = Path::new(&self.workspace);
        let cwd = os::working_folder(pid).unwrap_or_else(|| workspace.to_owned());
        let environment = os::environment(pid);
        let variable =
            |name: &str| environment.get(name).cloned().or_else(|| std::env::var(name).ok());
        self.policy.judge(cmd, &Surroundings { cwd: &cwd, workspace, variable: &variable })?;
        Ok(cwd)
    }
}

/// Leaves out the secrets.
impl std::fmt::Debug for Terms {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Terms").field("policy", &self.policy).finish_non_exhaustive()
    }
}

impl<S: Sink> Engine<S> {
    /// Hides these too, in all output that is not final yet.
    pub(crate) fn learn(&self, secrets: Vec<String>) {
        let inner = &mut *self.lock();
        inner.transcript.learn(secrets);
        self.announce(inner);
    }

    /// Refuses `keys` if they would have a shell run what the policy refuses. Else returns the line
    /// as it will be after them.
    pub(super) fn judge_keys(
        &self,
        pty: &Pty,
        terms: &Terms,
        mut line: TypedLine,
        keys: &str,
    ) -> Result<TypedLine> {
        let lines = line.press(keys);
        let mut secrets = terms.secrets.clone();
        match Some(&lines).filter(|lines| !lines.is_empty()).map(|_| self.listening_shell(pty)) {
            Some(Some(shell)) => {
                for cmd in line.commands(&lines) {
                    terms.judge(&cmd, shell).map_err(|error| {
                        error.about(
                            "nothing of this write was typed, and C-c clears what was before it",
                        )
                    })?;
                    secrets.extend(assigned_in(&cmd));
                }
            }
            Some(None) => line.forget_earlier(),
            None => {}
        }
        self.lock().transcript.learn(secrets);
        Ok(line)
    }

    /// The shell that would get a line, now or once its command has ended.
    fn listening_shell(&self, pty: &Pty) -> Option<i32> {
        if let Some(contained) = &self.contained {
            return contained.runs_shell.then(|| self.lock().status.leader.pid);
        }
        let (shells, others): (Vec<_>, Vec<_>) = pty
            .programs()
            .into_iter()
            .partition(|one| one.names.iter().any(|name| leads_to_shell(name)));
        if others.iter().any(|one| one.reads) {
            return None;
        }
        shells.iter().max_by_key(|one| one.reads).map(|one| one.pid)
    }
}
