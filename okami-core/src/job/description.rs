//! A command line with its folder and environment, checked and ready to start.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use serde::{Deserialize, Serialize};

use super::editors;
use super::program::Program;
use crate::isolation::{Container, Isolation, passes_on};
use crate::model::{Actor, random_token};
use crate::os;
use crate::os::tree::MARKER;
use crate::policy::{Backend, SandboxPolicy};
use crate::redact::{assigned_in, held_by};
use crate::shell::Dialect;
use crate::{Error, Result, Screen};

/// A command line with all that it needs to run, checked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub cmd: String,
    pub cwd: OsString,
    /// The columns and rows of its terminal; `None` for pipes.
    pub size: Option<(u16, u16)>,
    pub marker: String,
    /// On pipes: it is given input, and its stdout and stderr are kept apart for its caller.
    pub has_stdin: bool,
    pub is_exact: bool,
    /// Set if `cmd` is these arguments, which need no shell.
    pub(super) words: Option<Vec<String>>,
    pub(super) shell: OsString,
    /// Set if `shell` is not to be given `cmd`, but these.
    pub(super) arguments: Option<Vec<OsString>>,
    pub(super) env: Vec<(OsString, OsString)>,
    #[serde(default)]
    pub isolation: Option<Isolation>,
}

/// The columns and rows of a terminal that is given no size.
pub(crate) const DEFAULT_SIZE: (u16, u16) = (120, 40);

impl Job {
    /// `env` is laid over this process's environment.
    pub(crate) fn new(
        program: Program,
        cwd: &Path,
        env: &[(String, String)],
        size: Option<(u16, u16)>,
    ) -> Result<Job> {
        let cmd = program.line()?;
        let cwd = cwd
            .canonicalize()
            .and_then(|real| if real.is_dir() { Ok(real) } else { Err(Errno::ENOTDIR.into()) })
            .map_err(|error| {
                Error::invalid(format!("cwd {cwd:?} cannot be used: {error}")).caused_by(&error)
            })?;
        let mut all: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
        editors::unguard(&mut all);
        // Many hosts pass on no locale, and programs then take UTF-8 for bytes to escape.
        let is_set = |name: &str| all.get(OsStr::new(name)).is_some_and(|value| !value.is_empty());
        if !["LC_ALL", "LC_CTYPE", "LANG"].into_iter().any(is_set) {
            let (name, value) = os::UTF8_LOCALE;
            all.insert(name.into(), value.into());
        }
        if let Some((cols, rows)) = size {
            Screen::with_history(cols, rows, 0)?;
            // These describe the host's terminal, and the job has ours.
            all.retain(|name, _| name != "COLUMNS" && name != "LINES");
            all.insert("TERM".into(), "xterm-256color".into());
            all.insert("COLORTERM".into(), "truecolor".into());
        }
        for (name, value) in env {
            if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
                return Err(Error::invalid(format!(
                    "env cannot set {name:?}: a name is not empty and has no \"=\", and neither it nor its value has a NUL"
                )));
            }
            all.insert(name.into(), value.into());
        }
        if size.is_none() {
            editors::guard(&mut all, env, &cmd);
        }
        let marker = random_token()?;
        all.insert(MARKER.into(), (&marker).into());
        let shell = os::find_on_path("bash").unwrap_or_else(|| PathBuf::from("/bin/sh"));
        let env = all.into_iter().collect();
        Ok(Job {
            cmd,
            cwd: cwd.into(),
            size,
            marker,
            has_stdin: false,
            is_exact: false,
            words: program.into_words(),
            shell: shell.into(),
            arguments: None,
            env,
            isolation: None,
        })
    }

    pub(crate) fn set(&mut self, name: OsString, value: OsString) {
        self.env.retain(|(known, _)| *known != name);
        self.env.push((name, value));
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.env.retain(|(known, _)| known != name);
    }

    /// The secrets in its environment and its command line.
    pub(crate) fn secrets(&self) -> Vec<String> {
        let variables =
            self.env.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
        [held_by(variables), assigned_in(&self.cmd)].concat()
    }

    /// Has it run in isolation. Of the variables that it was not `given`, a confined job keeps all,
    /// and a masked one those that hold no secret. A container keeps none, since they describe
    /// another system.
    pub(crate) fn isolate(&mut self, isolation: Isolation, given: &[(String, String)]) {
        let (on_terminal, backend) = (self.size.is_some(), isolation.backend());
        self.env.retain(|(name, _)| {
            let name = name.to_string_lossy();
            let is_ours =
                name == MARKER || (on_terminal && (name == "TERM" || name == "COLORTERM"));
            is_ours || given.iter().any(|(given, _)| *given == name) || passes_on(backend, &name)
        });
        if backend == Backend::Docker {
            self.shell = "bash".into();
            if !on_terminal {
                let mut all = std::mem::take(&mut self.env).into_iter().collect();
                editors::guard(&mut all, given, &self.cmd);
                self.env.extend(all);
            }
        }
        self.isolation = Some(isolation);
    }

    pub(crate) fn backend(&self) -> Backend {
        self.isolation.as_ref().map_or(Backend::Local, Isolation::backend)
    }

    /// The container that it will have.
    pub(crate) fn container(&self) -> Option<Container> {
        (self.backend() == Backend::Docker).then(|| Container::of(&self.marker))
    }

    /// A variable of its environment.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.env.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_os_str())
    }

    /// Runs `cmd` as a program. What is typed at it is the person's, so it is no agent's process.
    pub(crate) fn run_directly(
        &mut self,
        arguments: Vec<OsString>,
        variable: Option<(&str, OsString)>,
    ) {
        (self.shell, self.arguments) = (self.cmd.clone().into(), Some(arguments));
        self.env.retain(|(name, _)| name != Actor::VARIABLE && name != SandboxPolicy::VARIABLE);
        self.env.extend(variable.map(|(name, value)| (name.into(), value)));
    }

    /// Whether its command seems to be a shell, to which written lines are commands.
    pub(crate) fn runs_shell(&self) -> bool {
        let mut words = self.cmd.split_whitespace();
        words.any(|word| Dialect::of(word.as_ref()).is_some()) && words.all(|word| word != "-c")
    }

    /// A blank screen of the job's size, if it has a terminal.
    pub(crate) fn screen(&self, history: usize) -> Result<Option<Screen>> {
        self.size.map(|(cols, rows)| Screen::with_history(cols, rows, history)).transpose()
    }
}
