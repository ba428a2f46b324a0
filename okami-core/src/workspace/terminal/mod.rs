//! Terminals: what one is, and what can be done to it as a whole.

mod command;
mod find;
mod open;
mod read;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;

pub use command::{CommandInfo, CommandWaited, Run};
pub(super) use find::Found;
pub use open::OpenTerminal;
pub use read::{Position, TerminalText, View};

use super::gate::Intent;
use super::{MAX_CHARS, Process, ProcessInfo, Workspace};
use crate::keeper::{Link, Request};
use crate::model::{InputState, ProcessId};
use crate::session::{Attach, Input, Snapshot, Viewer};
use crate::store::Stored;
use crate::{Error, ErrorCode, Result};

/// How long a look at a terminal waits for a prompt that is on its way.
const PROMPT_PATIENCE: Duration = Duration::from_secs(2);

/// A named shell that a person and agents share, for one actor. Dropping it leaves the shell be.
///
/// It follows its name: after a restart it is the new shell.
#[derive(Debug, Clone)]
pub struct Terminal {
    workspace: Workspace,
    name: String,
    /// The newest shell of that name that we know of.
    id: Arc<Mutex<ProcessId>>,
}

/// A terminal at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TerminalInfo {
    /// Its shell. While it is open, `cwd` is that shell's current folder.
    #[serde(flatten)]
    pub process: ProcessInfo,
    /// Its width.
    pub cols: u16,
    /// Its height.
    pub rows: u16,
    /// How many viewers are attached.
    pub attached: usize,
    /// Whether a new shell would get other path variables than this one has.
    pub restart_pending: bool,
    /// The path variables that its shell started with.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// Why it lacks others, and why its `input` is unknown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Who has its input.
    pub input: InputState,
    /// Whether commands go to a shell that the person has shared, such as one over `ssh`.
    pub shared: bool,
    /// The program that leads its foreground group: the shell itself, at a prompt.
    pub foreground: Option<String>,
}

impl TerminalInfo {
    fn new(workspace: &Workspace, stored: &Stored, snapshot: &Snapshot) -> TerminalInfo {
        let mut process = ProcessInfo::new(&stored.record, snapshot, MAX_CHARS);
        let (desk, (cols, rows)) = (snapshot.desk.as_ref(), snapshot.size.unwrap_or_default());
        process.cwd = desk.and_then(|desk| desk.cwd.clone()).unwrap_or(process.cwd);
        let (input, shared) =
            desk.map_or((InputState::Unknown, false), |desk| (desk.input, desk.shared));
        let mut warnings = stored.record.warnings.clone();
        warnings.extend(desk.and_then(|desk| desk.trouble.clone()));
        TerminalInfo {
            process,
            cols,
            rows,
            attached: snapshot.attached,
            restart_pending: !snapshot.status.state.has_ended()
                && workspace.needs_restart(&stored.record),
            variables: stored.record.variables.clone().unwrap_or_default(),
            warnings,
            input,
            shared,
            foreground: desk.and_then(|desk| desk.foreground.clone()),
        }
    }
}

impl Terminal {
    fn new(workspace: &Workspace, stored: Stored) -> Terminal {
        let (name, id) =
            (stored.record.name.unwrap_or_default(), Arc::new(Mutex::new(stored.record.id)));
        Terminal { workspace: workspace.clone(), name, id }
    }

    fn link(&self, intent: Intent) -> Result<Link> {
        let known = self.id.lock().clone();
        let link = self.workspace.admit(&known, intent);
        if link.as_ref().is_ok_and(|link| !link.stored.status.state.has_ended()) {
            return link;
        }
        let Some(newest) = self.workspace.newest_terminal(&self.name)? else { return link };
        self.id.lock().clone_from(&newest.record.id);
        self.workspace.admit(&newest.record.id, intent)
    }

    /// Asks the keeper to act, and says which terminal a refusal is about.
    fn order(&self, link: &mut Link, request: &Request) -> Result<Snapshot> {
        link.order(request, None).map_err(|error| match error.code() {
            ErrorCode::NotRunning if link.stored.status.state.has_ended() => Error::new(
                ErrorCode::NotRunning,
                format!(
                    "terminal {:?} is closed ({}); open it again",
                    self.name, link.stored.status.state
                ),
            ),
            ErrorCode::Unreachable | ErrorCode::ReadOnly => error,
            _ => error.about(format_args!("terminal {:?}", self.name)),
        })
    }

    fn describe(&self, link: &mut Link, patience: Duration) -> Result<TerminalInfo> {
        let snapshot = link.inspect(&self.workspace.actor, patience)?;
        Ok(TerminalInfo::new(&self.workspace, &link.stored, &snapshot))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The terminal as it is now.
    pub fn info(&self) -> Result<TerminalInfo> {
        self.describe(&mut self.link(Intent::Read)?, PROMPT_PATIENCE)
    }

    /// Attaches the person's side. See [`Process::attach`].
    pub fn attach(&self, attach: Attach) -> Result<Viewer> {
        Process::new(&self.workspace, self.link(Intent::Read)?.stored.record.id).attach(attach)
    }

    /// Types at this actor's running command or, for the owner, at a question of the rc files. What
    /// is left unread is discarded.
    ///
    /// # Errors
    ///
    /// `not_running` if no command runs, `busy` or `not_owner` if someone else's does,
    /// `human_typing` while the person's answer is half typed, and those of [`Process::write`].
    pub fn write(&self, input: Input) -> Result<TerminalInfo> {
        let mut link = self.link(Intent::Use)?;
        self.workspace.redacting(|| {
            input.check()?;
            let (actor, terms) =
                (self.workspace.actor.clone(), self.workspace.terms_for(&link.stored.record)?);
            self.order(&mut link, &Request::WriteToCommand { actor, input, terms: Some(terms) })
        })?;
        self.describe(&mut link, Duration::ZERO)
    }

    /// Lets agents run commands in the shell that the person has opened in it, such as one over
    /// `ssh`, until that ends. It types one line there, so that shell must be at an empty prompt.
    ///
    /// # Errors
    ///
    /// `not_owner` for any agent, `invalid_argument` at the terminal's own prompt, and `busy` if no
    /// shell answers.
    pub fn share(&self) -> Result<TerminalInfo> {
        let mut link = self.link(Intent::Share)?;
        self.order(&mut link, &Request::Share)?;
        self.describe(&mut link, PROMPT_PATIENCE)
    }

    /// Ends its shell and all that runs in it. Its history stays readable.
    ///
    /// # Errors
    ///
    /// For an agent: `not_owner`, or `busy` or `human_typing` while the person or another agent has
    /// a job or an unfinished line in it.
    pub fn close(&self) -> Result<TerminalInfo> {
        let mut link = self.link(Intent::Kill)?;
        let snapshot = link.kill(&self.workspace.actor, Process::GRACE)?;
        Ok(TerminalInfo::new(&self.workspace, &link.stored, &snapshot))
    }
}

impl TerminalInfo {
    /// Whether the program in the foreground is a shell, or is known to lead to one, as `ssh` is.
    /// A key for [`Terminal::share`] should do nothing elsewhere.
    pub fn shows_a_shell(&self) -> bool {
        self.foreground.as_deref().is_some_and(crate::shell::leads_to_shell)
    }
}
