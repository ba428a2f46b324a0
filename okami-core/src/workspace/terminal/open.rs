//! Opening and restarting a terminal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use derive_setters::Setters;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::control::{close, info};
use super::info::TerminalInfo;
use super::reference::TerminalRef;
use crate::graph::{Access, Document, NodeData};
use crate::job::DEFAULT_SIZE;
use crate::model::{Actor, check_name};
use crate::os;
use crate::policy::Backend;
use crate::store::{Record, Stored};
use crate::workspace::context::Context;
use crate::workspace::gate::{Intent, admit};
use crate::workspace::graph::variables::path_variables;
use crate::workspace::lookup::newest_terminal;
use crate::workspace::start::{Start, TerminalSetup, launch};
use crate::{Error, ErrorCode, Result};

/// How long the user's rc files may take.
const FIRST_PROMPT: Duration = Duration::from_secs(30);

/// A terminal to open.
#[derive(Debug, Clone, SmartDefault, Setters, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
#[setters(strip_option)]
#[must_use]
pub struct OpenTerminal {
    /// The terminal's name.
    #[schemars(extend("required" = true))]
    #[setters(skip)]
    pub(crate) name: String,
    /// The shell to run; the user's own by default.
    ///
    /// Give its path, or its name on `PATH`.
    #[setters(into)]
    shell: Option<PathBuf>,
    /// The folder to start in; the workspace by default.
    #[setters(into)]
    cwd: Option<PathBuf>,
    /// Variables to add to its environment.
    #[setters(skip)]
    env: BTreeMap<String, String>,
    /// Its width; 120 by default.
    #[default(DEFAULT_SIZE.0)]
    #[schemars(range(min = 1))]
    cols: u16,
    /// Its height; 40 by default.
    #[default(DEFAULT_SIZE.1)]
    #[schemars(range(min = 1))]
    rows: u16,
    /// Close it when this host goes away, unless the person has typed in it.
    ephemeral: bool,
    /// false skips the user's rc files.
    ///
    /// The shell then saves no history either.
    #[default(true)]
    rc: bool,
    /// Run it on this machine whatever the policy's backend, as only the person may. While that
    /// backend isolates, agents can read the terminal and not use it.
    unisolated: bool,
    /// Ask the person to let it be unconfined.
    ///
    /// Until they approve, the call is `approval_required`. Then repeat it.
    escalate: bool,
    /// Why it must escalate.
    #[setters(into)]
    reason: Option<String>,
    /// It is confined as if its owner had opened it.
    #[serde(skip)]
    #[setters(skip)]
    as_owner: bool,
}

impl OpenTerminal {
    /// The terminal of this name: `$SHELL`, in the workspace, at 120 by 40.
    pub fn new(name: impl Into<String>) -> OpenTerminal {
        OpenTerminal { name: name.into(), ..OpenTerminal::default() }
    }

    /// As [`Start::env`].
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> OpenTerminal {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Its size until a viewer sets another.
    pub fn size(self, cols: u16, rows: u16) -> OpenTerminal {
        OpenTerminal { cols, rows, ..self }
    }
}

pub(crate) fn open_terminal(context: &Arc<Context>, open: OpenTerminal) -> Result<TerminalRef> {
    context.redacting(|| open_or_find(context, open))
}

fn open_or_find(context: &Arc<Context>, open: OpenTerminal) -> Result<TerminalRef> {
    check_name("a terminal's name", &open.name)?;
    if context.actor != Actor::Human {
        context.policy()?.check_may_run()?;
        if open.unisolated {
            let message =
                "only the person can open a terminal without isolation (rule not_isolated)";
            return Err(Error::denied("not_isolated", None, message));
        }
    }
    let is_open = |one: &Stored| !one.status.state.has_ended();
    let newest = newest_terminal(context, &open.name)?;
    let setup = setup(context, &open, newest.as_ref())?;
    let stored = match newest {
        Some(stored)
            if is_open(&stored)
                && escalates(context, &open)
                && !stored.record.backend.is_local() =>
        {
            return Err(Error::invalid(format!(
                "terminal {:?} is open already, on the backend {}; close it first, or pick another name",
                open.name, stored.record.backend
            )));
        }
        Some(stored) if is_open(&stored) => stored,
        _ => {
            let is_here = open.unisolated || escalates(context, &open);
            let shell = find_shell(context, open.shell, is_here)?;
            let start = Start::new(shell).name(&open.name).cwd(open.cwd.unwrap_or_default());
            let mut start = start.size(open.cols, open.rows).ephemeral(open.ephemeral);
            (start.env, start.unisolated) = (open.env, open.unisolated);
            (start.escalate, start.reason) = (open.escalate, open.reason);
            match launch(context, start, Some(setup)) {
                Ok(id) => admit(context, &id, Intent::Read)?.stored,
                // Someone else may have opened it meanwhile.
                Err(error) => newest_terminal(context, &open.name)?.filter(is_open).ok_or(error)?,
            }
        }
    };
    let terminal = TerminalRef::new(context, stored);
    let state = terminal.describe(terminal.link(Intent::Use)?, FIRST_PROMPT).wait()?.process.state;
    if state.has_ended() {
        let message = format!(
            "the shell of terminal {:?} ended before its prompt ({state}); read the terminal to see why",
            open.name
        );
        return Err(Error::new(ErrorCode::NotRunning, message));
    }
    Ok(terminal)
}

fn escalates(context: &Context, open: &OpenTerminal) -> bool {
    open.escalate && context.actor != Actor::Human
}

/// Refuses a name that the graph has for something else, or for a terminal that this actor may not use.
fn setup(context: &Context, open: &OpenTerminal, newest: Option<&Stored>) -> Result<TerminalSetup> {
    let name = &open.name;
    let (document, damage) = match context.store.graph() {
        Err(error) if context.actor == Actor::Human => {
            (Document::default(), Some(error.to_string()))
        }
        document => (document?, None),
    };
    let is_open = newest.is_some_and(|newest| !newest.status.state.has_ended());
    let node = document.get(name);
    if let Some(other) = node.filter(|node| node.owner().is_none() && !is_open) {
        return Err(Error::invalid(format!(
            "{name:?} is {} in the graph; pick another name",
            other.noun()
        )));
    }
    let known = newest.map(|newest| &newest.record.owner).or(node.and_then(NodeData::owner));
    let owner = known.unwrap_or(&context.actor).clone();
    document.reach(&context.actor).admit(name, &owner, Access::Change)?;

    let is_isolated = !open.unisolated && !is_open && !escalates(context, open);
    let backend =
        if is_isolated { context.policy()?.backend.unwrap_or_default() } else { Backend::Local };
    let mut variables = path_variables(context, &document, name, backend);
    variables.warnings.extend(damage);
    let earlier = newest.map(|newest| newest.record.id.clone());
    let opener = if open.as_owner { owner.clone() } else { context.actor.clone() };
    Ok(TerminalSetup { earlier, owner, variables, no_rc: !open.rc, opener })
}

fn find_shell(context: &Context, asked: Option<PathBuf>, unisolated: bool) -> Result<String> {
    if !unisolated && context.policy()?.backend == Some(Backend::Docker) {
        // Only the container can tell what it has.
        return Ok(asked.map_or("bash".into(), |shell| shell.to_string_lossy().into_owned()));
    }
    let find = |shell: &PathBuf| match shell.to_str()? {
        name if !name.contains('/') => os::find_on_path(name),
        path => Some(context.root().join(path)).filter(|path| os::is_executable(path)),
    };
    let usual = || {
        std::env::var_os("SHELL").map(PathBuf::from).into_iter().chain(["bash".into(), "sh".into()])
    };
    let found = asked.as_ref().map_or_else(|| usual().find_map(|shell| find(&shell)), find);
    found.map(|path| path.to_string_lossy().into_owned()).ok_or_else(|| {
        Error::invalid(format!(
            "there is no shell {:?}; give its path, or a name on PATH",
            asked.unwrap_or("sh".into())
        ))
    })
}

pub(crate) fn restart(terminal: &TerminalRef) -> Result<TerminalInfo> {
    let TerminalInfo { process, cols, rows, .. } = info(terminal).wait()?;
    let Record { cwd: stored, no_rc, .. } = terminal.link(Intent::Kill)?.stored.record;
    let root = terminal.context.root();
    // The workspace's own path may have had a part redacted.
    let stored_root = terminal.context.redactor().redact(&root.to_string_lossy()).into_owned();
    let first_folder =
        root.join(Path::new(&stored).strip_prefix(stored_root).unwrap_or(stored.as_ref()));
    let policy = terminal.context.policy()?;
    if terminal.context.actor != Actor::Human {
        terminal.context.redacting(|| policy.check_may_run())?;
    }
    // A container and this machine have different shells.
    let moves = (process.backend == Backend::Docker) != (policy.backend == Some(Backend::Docker));
    let shell = find_shell(&terminal.context, (!moves).then(|| process.cmd.into()), false)?;
    close(terminal).wait()?;
    let cwd = Some(first_folder).filter(|folder| folder.is_dir()).unwrap_or_default();
    let open = OpenTerminal::new(&terminal.name).shell(shell).rc(!no_rc).cwd(cwd).size(cols, rows);
    let open = OpenTerminal { as_owner: !process.backend.is_local(), ..open };
    info(&open_terminal(&terminal.context, open)?).wait()
}
