//! The graph and the schedules' histories, each a file that is replaced under a lock.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Store, files};
use crate::graph::{self, Document, FORMAT, NodeData};
use crate::model::Actor;
use crate::os::lock::{self, LockMode};
use crate::schedule::{Ledger, Schedule};
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

/// The default if there is no such file.
fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Nothing {}
    let failed =
        |cause: &dyn std::fmt::Display| Error::io(format_args!("read {}", path.display()), cause);
    let damaged = |error| {
        failed(&format_args!("it is damaged ({error}); mend it, or remove it to start anew"))
    };
    let Some(bytes) = files::optional(files::read(path)).map_err(|error| failed(&error))? else {
        return Ok(T::default());
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    match serde_json::from_slice(bytes) {
        Ok(Versioned { format: ..=FORMAT, body }) => Ok(body),
        other => match (serde_json::from_slice::<Versioned<Nothing>>(bytes), other) {
            (Ok(Versioned { format: ..=FORMAT, .. }), Err(error)) | (Err(error), _) => {
                Err(damaged(error))
            }
            (Ok(Versioned { format, .. }), _) => Err(failed(&super::LoadError::Newer(format))),
        },
    }
}

fn json(body: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec_pretty(&Versioned { format: FORMAT, body })?)
}

impl Store {
    fn graph_path(&self) -> PathBuf {
        self.root.join("graph.json")
    }

    fn ledger_path(&self, schedule: &Schedule) -> PathBuf {
        let id = schedule.id.replace(|c: char| !c.is_ascii_hexdigit(), "_");
        self.root.join("schedules").join(id + ".json")
    }

    /// Something that this store keeps when it is moved, and that no copy of it has.
    pub(crate) fn fingerprint(&self) -> String {
        let Ok(folder) = self.root.metadata() else { return String::new() };
        let born = folder.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        born.map_or(folder.ino().into(), |born| born.as_nanos()).to_string()
    }

    pub(crate) fn graph(&self) -> Result<Document> {
        let mut document: Document = load(&self.graph_path())?;
        let mut own = None;
        for node in &mut document.nodes {
            if let NodeData::Schedule(schedule) = &mut node.data {
                schedule.resumed.take_if(|resumed| {
                    resumed.store != *own.get_or_insert_with(|| self.fingerprint())
                });
            }
        }
        Ok(document)
    }

    /// Refuses what the graph does not let `actor` do in a terminal. The person needs no graph, so
    /// one that is damaged locks out only agents.
    pub(crate) fn admit(
        &self,
        actor: &Actor,
        terminal: &str,
        owner: &Actor,
        access: graph::Access,
    ) -> Result<()> {
        if *actor == Actor::Human {
            return Ok(());
        }
        self.graph()?.reach(actor).admit(terminal, owner, access)
    }

    fn locked<T>(&self, name: &str, act: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = self.root.join(name);
        let failed = |error| Error::io(format_args!("lock {}", path.display()), error);
        let file = self.prepare().and_then(|()| files::open_or_create(&path)).map_err(failed)?;
        let locked = lock::lock(&file, LockMode::Exclusive, PATIENCE).map_err(failed)?;
        let _locked = locked.ok_or_else(|| failed(io::Error::other("another process holds it")))?;
        act()
    }

    /// Nothing is stored if `edit` fails.
    pub(crate) fn edit_graph<T>(&self, edit: impl FnOnce(&mut Document) -> Result<T>) -> Result<T> {
        self.locked("graph.lock", || {
            let mut document = self.graph()?;
            let result = edit(&mut document)?;
            document.nodes.retain(|node| !node.implied);
            let path = self.graph_path();
            let failed = |error| Error::io(format_args!("write {}", path.display()), error);
            let bytes = json(&document).map_err(failed)?;
            crate::limits::check("the graph", bytes.len(), files::LARGEST_FILE as usize, "bytes")?;
            // Were it empty after a power failure, no agent could use any terminal.
            files::replace_durably(&path, &bytes).map_err(failed)?;
            Ok(result)
        })
    }

    pub(crate) fn ledger(&self, schedule: &Schedule) -> Result<Ledger> {
        load(&self.ledger_path(schedule))
    }

    pub(crate) fn edit_ledger<T>(
        &self,
        schedule: &Schedule,
        edit: impl FnOnce(&mut Ledger) -> T,
    ) -> Result<T> {
        self.locked("schedules.lock", || {
            // A history that is damaged must not end its schedule, so it starts anew.
            let before = self.ledger(schedule).unwrap_or_default();
            let (mut ledger, path) = (before.clone(), self.ledger_path(schedule));
            let result = edit(&mut ledger);
            let save = || {
                files::ensure_folder(&self.root.join("schedules"))?;
                files::replace(&path, &json(&ledger)?)
            };
            if ledger != before {
                save()
                    .map_err(|error| Error::io(format_args!("write {}", path.display()), error))?;
            }
            Ok(result)
        })
    }

    pub(crate) fn remove_ledger(&self, schedule: &Schedule) {
        let _ = std::fs::remove_file(self.ledger_path(schedule));
    }
}
