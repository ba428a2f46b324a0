//! The entry point: takes an actor's request through the gate, to the records or a keeper.

mod clean;
mod doctor;
mod events;
mod excerpt;
mod follow;
mod gate;
mod graph;
mod info;
mod lines;
mod list;
mod locate;
mod page;
mod process;
mod sandbox;
mod secrets;
mod start;
mod terminal;
mod usage;
mod wait;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

pub use clean::{Clean, Cleaned, Removal, RemovalKind};
pub use doctor::{Finding, Health};
pub use events::{EventPage, Events, Subscription};
pub use excerpt::{Output, Poll};
pub use follow::{Follow, Followed};
pub use info::ProcessInfo;
pub use list::{List, Listing, Unreadable};
pub use page::{Log, LogPage};
pub use process::{Process, Written};
pub use start::Start;
pub use terminal::{
    CommandInfo, CommandWaited, OpenTerminal, Position, Run, Terminal, TerminalInfo, TerminalText,
    View,
};
pub use usage::Usage;
pub use wait::{Reason, Wait, Waited};

use crate::keeper::Tie;
use crate::model::Actor;
use crate::policy::Pins;
use crate::settings::Settings;
use crate::store::Store;
use crate::{Error, ErrorCode, Result};

/// The cap on text in a result, in characters, unless the caller gives another.
pub(crate) const MAX_CHARS: usize = 16_000;

/// A folder whose processes are supervised, as one [`Actor`] sees it.
///
/// It is cheap to clone and can be used from any thread. Nothing is written to the folder until a
/// process starts or someone waits for events.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    store: Store,
    actor: Actor,
    keeper: Option<PathBuf>,
    /// What ephemeral processes hang on, shared by every handle that came from one `open`.
    ties: Option<Arc<Mutex<Vec<Tie>>>>,
    pins: Pins,
    /// In the doctor's trial, these stand in for the files.
    settings: Option<Arc<Settings>>,
    secrets: secrets::Registered,
    found: terminal::Found,
}

impl Workspace {
    /// Opens the workspace in `folder`, acting as the human.
    ///
    /// # Errors
    ///
    /// `not_found` if there is no such folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Workspace> {
        let folder = folder.as_ref();
        let missing = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorCode::NotFound,
                format!("cannot open the workspace {folder:?}: {cause}; name a folder that exists"),
            )
        };
        let root = folder.canonicalize().map_err(|error| missing(&error))?;
        if !root.is_dir() {
            return Err(missing(&"it is a file"));
        }
        Ok(Workspace {
            store: Store::of(&root),
            root,
            actor: Actor::Human,
            keeper: None,
            ties: Some(Arc::default()),
            pins: Pins::default(),
            settings: None,
            secrets: Default::default(),
            found: Default::default(),
        })
    }

    /// The same workspace, acting as the agent `name`.
    ///
    /// # Errors
    ///
    /// `invalid_argument` for a bad name, or if this handle is already another agent's.
    pub fn agent(&self, name: &str) -> Result<Workspace> {
        let actor = Actor::agent(name)?;
        if self.actor != Actor::Human && self.actor != actor {
            return Err(Error::invalid(format!(
                "this is the agent {:?}, which cannot act as {name:?}",
                self.actor.name()
            )));
        }
        Ok(Workspace { actor, ..self.clone() })
    }

    /// Names the program that keeps jobs: `okami`, or one that calls [`init`](crate::init).
    #[must_use]
    pub fn with_keeper(self, program: impl Into<PathBuf>) -> Workspace {
        Workspace { keeper: Some(program.into()), ..self }
    }

    /// Makes this handle refuse ephemeral processes, for a host that is about to exit.
    #[must_use]
    pub fn without_ephemeral(self) -> Workspace {
        Workspace { ties: None, ..self }
    }

    /// Ends the ephemeral processes started through this workspace or any handle made from it, as
    /// dropping the last of those handles does. It does not wait for them.
    pub fn end_ephemeral(&self) {
        self.ties.iter().for_each(|ties| ties.lock().clear());
    }

    /// The workspace's folder, with links resolved.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Who this handle acts as.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// The settings as the files have them now. Each start, command and write reads them anew.
    ///
    /// # Errors
    ///
    /// `invalid_config`, naming the file and the key.
    pub fn settings(&self) -> Result<Settings> {
        self.settings.as_deref().cloned().map_or_else(|| Settings::load(&self.root), Ok)
    }

    fn store_error(&self, cause: std::io::Error) -> Error {
        Error::io(format_args!("use {}", self.store.processes().display()), cause)
    }
}

/// The first `most` characters of `text`, and how many more it has.
fn clip(text: &str, most: usize) -> (&str, u64) {
    match text.char_indices().nth(most).filter(|_| text.len() > most) {
        Some((at, _)) => (&text[..at], text[at..].chars().count() as u64),
        None => (text, 0),
    }
}
