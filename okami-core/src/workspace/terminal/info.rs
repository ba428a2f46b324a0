//! What every result says about a terminal.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Actor, InputState};
use crate::session::Snapshot;
use crate::store::Stored;
use crate::workspace::context::Context;
use crate::workspace::graph::variables::needs_restart;
use crate::workspace::info::ProcessInfo;
use crate::workspace::text::MAX_CHARS;

/// A terminal at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, String>,
    /// Why it lacks others, and why its `input` is unknown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Who has its input.
    pub input: InputState,
    /// Whose commands wait for its prompt, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub queued: Vec<Actor>,
    /// Whether commands go to a shell that the person has shared, such as one over `ssh`.
    pub shared: bool,
    /// The program that leads its foreground group: the shell itself, at a prompt.
    pub foreground: Option<String>,
}

impl TerminalInfo {
    pub(super) fn new(context: &Context, stored: &Stored, snapshot: &Snapshot) -> TerminalInfo {
        let mut process = ProcessInfo::new(&stored.record, snapshot, MAX_CHARS);
        let (status, (cols, rows)) =
            (snapshot.terminal.as_ref(), snapshot.size.unwrap_or_default());
        process.cwd = status.and_then(|status| status.cwd.clone()).unwrap_or(process.cwd);
        let (input, shared) =
            status.map_or((InputState::Unknown, false), |status| (status.input, status.shared));
        let mut warnings = stored.record.warnings.clone();
        warnings.extend(status.and_then(|status| status.trouble.clone()));
        TerminalInfo {
            process,
            cols,
            rows,
            attached: snapshot.attached,
            restart_pending: !snapshot.status.state.has_ended()
                && needs_restart(context, &stored.record),
            variables: stored.record.variables.clone().unwrap_or_default(),
            warnings,
            input,
            queued: snapshot.queued.clone(),
            shared,
            foreground: status.and_then(|status| status.foreground.clone()),
        }
    }

    /// Whether the program in the foreground is a shell, or is known to lead to one, as `ssh` is.
    /// A key for [`Terminal::share`](crate::Terminal::share) should do nothing elsewhere.
    pub fn shows_a_shell(&self) -> bool {
        self.foreground.as_deref().is_some_and(crate::shell::leads_to_shell)
    }
}
