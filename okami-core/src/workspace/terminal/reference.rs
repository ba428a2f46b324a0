//! A terminal's name, and the way from it to its newest shell.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::info::TerminalInfo;
use crate::Result;
use crate::client::Link;
use crate::model::ProcessId;
use crate::pending::Pending;
use crate::store::Stored;
use crate::workspace::context::Context;
use crate::workspace::gate::{Intent, admit, admit_loaded};
use crate::workspace::lookup::newest_terminal;

/// How long a look at a terminal waits for a prompt that is on its way.
pub(super) const PROMPT_TIMEOUT: Duration = Duration::from_secs(2);
/// A call that finds a terminal and then uses it takes less than this in between.
const JUST_FOUND: Duration = Duration::from_millis(1);

/// The state behind a [`Terminal`](crate::Terminal).
#[derive(Debug, Clone)]
pub(crate) struct TerminalRef {
    pub context: Arc<Context>,
    pub name: String,
    /// The newest shell of that name that we know of.
    id: Arc<Mutex<ProcessId>>,
    /// Its record and when that was loaded, until its first use.
    found: Arc<Mutex<Option<(Stored, Instant)>>>,
}

impl TerminalRef {
    pub(super) fn new(context: &Arc<Context>, stored: Stored) -> TerminalRef {
        let name = stored.record.name.clone().unwrap_or_default();
        let id = Arc::new(Mutex::new(stored.record.id.clone()));
        let found = Arc::new(Mutex::new(Some((stored, Instant::now()))));
        TerminalRef { context: Arc::clone(context), name, id, found }
    }

    /// One that has been found before, with the shell `id`.
    pub(crate) fn known(context: Arc<Context>, name: String, id: ProcessId) -> TerminalRef {
        TerminalRef { context, name, id: Arc::new(Mutex::new(id)), found: Arc::default() }
    }

    pub(crate) fn shell(&self) -> ProcessId {
        self.id.lock().clone()
    }

    pub(super) fn link(&self, intent: Intent) -> Result<Link> {
        let (known, found) = (self.id.lock().clone(), self.found.lock().take());
        let link = match found.filter(|(_, at)| at.elapsed() < JUST_FOUND) {
            Some((stored, _)) => admit_loaded(&self.context, stored, intent),
            None => admit(&self.context, &known, intent),
        };
        if link.as_ref().is_ok_and(|link| !link.stored.status.state.has_ended()) {
            return link;
        }
        let newest = newest_terminal(&self.context, &self.name)?;
        // The same shell would be refused again, and be in the history twice.
        let Some(newest) = newest.filter(|it| link.is_ok() || it.record.id != known) else {
            return link;
        };
        self.id.lock().clone_from(&newest.record.id);
        admit_loaded(&self.context, newest, intent)
    }

    pub(super) fn describe(&self, link: Link, timeout: Duration) -> Pending<TerminalInfo> {
        let context = Arc::clone(&self.context);
        let inspected = link.inspect(&context.actor, timeout);
        inspected
            .map(move |(link, snapshot)| Ok(TerminalInfo::new(&context, &link.stored, &snapshot)))
    }
}
