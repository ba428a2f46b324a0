//! The terms on which a caller's text goes into a session: its policy, and its secrets.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::engine::Engine;
use super::inner::Sink;
use super::typed_line::TypedLine;
use crate::os::pty::{Program, Pty};
use crate::policy::{SandboxPolicy, Surroundings};
use crate::redact::assigned_in;
use crate::shell::{Dialect, leads_to_shell};
use crate::{Result, os};

/// Okami has no hooks for these, but a line to one of them is a command all the same.
const MORE_SHELLS: [&str; 7] = ["ksh", "mksh", "csh", "tcsh", "script", "tmux", "screen"];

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
        let cwd = self.folder_of(pid);
        self.judge_in(cmd, pid, &cwd, false).map(|()| cwd)
    }

    fn folder_of(&self, pid: i32) -> PathBuf {
        os::working_folder(pid).unwrap_or_else(|| self.workspace.clone().into())
    }

    /// The same, where the shell's folder is known, and whether `cmd` goes on to another shell.
    pub(super) fn judge_in(&self, cmd: &str, pid: i32, cwd: &Path, is_remote: bool) -> Result<()> {
        let workspace = Path::new(&self.workspace);
        let environment = os::environment(pid);
        // Ours stands in only for one that cannot be read.
        let variable = |name: &str| match environment.is_empty() {
            true => std::env::var(name).ok(),
            false => environment.get(name).cloned(),
        };
        self.policy.judge(cmd, &Surroundings { cwd, workspace, is_remote, variable: &variable })
    }
}

/// Whether `pid` is a program such as `ssh`, which passes lines on to a shell elsewhere.
fn is_relay(pid: i32) -> bool {
    let program = os::Identity::of(pid.cast_unsigned()).ok().and_then(|one| one.program());
    program.is_some_and(|name| leads_to_shell(&name) && Dialect::of(name.as_ref()).is_none())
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
        inner.transcript.register(secrets);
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
        let (keys, ends_input) =
            keys.strip_suffix('\x04').map_or((keys, ""), |keys| (keys, "\x04"));
        let lines = line.press(keys);
        let mut secrets = Vec::new();
        match (!lines.is_empty()).then(|| self.listening_shell(pty, &mut line.reader, &lines)) {
            Some(Some(shell)) => {
                let (cwd, is_remote) =
                    (terms.folder_of(shell), self.contained.is_none() && is_relay(shell));
                for cmd in line.commands(&lines) {
                    terms.judge_in(&cmd, shell, &cwd, is_remote).map_err(|error| {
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
        line.press(ends_input);
        let transcript = &mut self.lock().transcript;
        transcript.register(terms.secrets.clone());
        transcript.learn(secrets);
        Ok(line)
    }

    /// The shell that would get `lines` as commands, now or once its present command has ended.
    fn listening_shell(&self, pty: &Pty, reader: &mut Option<i32>, lines: &str) -> Option<i32> {
        if let Some(contained) = &self.contained {
            return contained.runs_shell.then(|| self.lock().status.leader.pid);
        }
        let takes_commands = |name: &String| leads_to_shell(name) || MORE_SHELLS.contains(&&**name);
        let (shells, others): (Vec<_>, Vec<_>) =
            pty.programs().into_iter().partition(|one| one.names.iter().any(takes_commands));
        // A REPL that is busy with its last line will be back for the next.
        let is_reader =
            |one: &&Program| one.reads || (one.in_foreground && Some(one.pid) == *reader);
        *reader = others.iter().find(is_reader).map(|one| one.pid);
        let shell = shells.iter().max_by_key(|one| one.reads).filter(|_| reader.is_none())?;

        // A shell with an editor takes its commands in raw mode, so this one is in `read`.
        let has_editor = shell
            .names
            .iter()
            .any(|name| matches!(Dialect::of(name.as_ref()), Some(Dialect::Bash | Dialect::Zsh)));
        let is_asking = shell.reads
            && pty.discipline().is_ok_and(|mode| mode.canonical && (has_editor || !mode.echo));
        Some(shell.pid).filter(|_| !is_asking || lines.lines().count() > 1)
    }
}
