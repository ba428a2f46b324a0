//! The graph and the schedules' histories, each a file that is replaced under a lock.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::documents::{json, load, locked};
use super::layout::Layout;
use super::{files, links, locate};
use crate::graph::{Document, NodeData};
use crate::os::log_failure;
use crate::schedule::{Ledger, Schedule};
use crate::{Error, Result};

/// What changes with a file's contents: its inode, its size and when the inode last changed.
type Stamp = (u64, u64, i64, i64);

/// The graph as it was last read.
#[derive(Debug, Default)]
pub(super) struct Cache(Mutex<Option<(Stamp, Arc<Document>)>>);

impl Cache {
    /// Reads the file only if it has changed.
    pub(super) fn read(&self, layout: &Layout) -> Result<Arc<Document>> {
        let file = match layout.graph().symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Arc::default()),
            file => file.ok(),
        };
        let stamp = file.as_ref().map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec()));
        if let Some((_, known)) = self.0.lock().as_ref().filter(|known| Some(known.0) == stamp) {
            return Ok(Arc::clone(known));
        }
        // A file this new can change again and keep its stamp.
        let age = file.and_then(|file| file.modified().ok()?.elapsed().ok());
        let stamp = stamp.filter(|_| age > Some(2 * locate::CLOCK_STEP));
        let document = Arc::new(read(layout)?);
        *self.0.lock() = stamp.map(|stamp| (stamp, Arc::clone(&document)));
        Ok(document)
    }
}

pub(super) fn fingerprint(layout: &Layout) -> String {
    locate::describe(layout).ok().flatten().map(|store| store.fingerprint).unwrap_or_default()
}

pub(super) fn read(layout: &Layout) -> Result<Document> {
    let mut document: Document = load(&layout.graph())?;
    let mut own = None;
    for node in &mut document.nodes {
        if let NodeData::Schedule(schedule) = &mut node.data {
            let own = own.get_or_insert_with(|| fingerprint(layout));
            schedule.resumed.take_if(|resumed| resumed.store != *own);
        }
    }
    Ok(document)
}

/// Nothing is stored if `edit` fails.
pub(super) fn edit<T>(
    layout: &Layout,
    workspace: &Path,
    edit: impl FnOnce(&mut Document) -> Result<T>,
) -> Result<T> {
    locked(&layout.root().join("graph.lock"), || {
        let mut document = read(layout)?;
        let result = edit(&mut document)?;
        document.nodes.retain(|node| !node.implied);
        let path = layout.graph();
        let failed = |error| Error::io(format_args!("write {}", path.display()), error);
        let bytes = json(&document).map_err(failed)?;
        crate::limits::check("the graph", bytes.len(), files::LARGEST_FILE as usize, "bytes")?;
        // Were it empty after a power failure, no agent could use any terminal.
        files::replace_durably(&path, &bytes).map_err(failed)?;
        if let Some(own) = links::folder(workspace) {
            log_failure("copy the graph to .okami", links::copy_graph(&own, layout));
        }
        Ok(result)
    })
}

pub(super) fn ledger_path(layout: &Layout, schedule: &Schedule) -> PathBuf {
    let id = schedule.id.replace(|c: char| !c.is_ascii_hexdigit(), "_");
    layout.jobs("schedules").join(id + ".json")
}

pub(super) fn ledger(layout: &Layout, schedule: &Schedule) -> Result<Ledger> {
    load(&ledger_path(layout, schedule))
}

pub(super) fn edit_ledger<T>(
    layout: &Layout,
    schedule: &Schedule,
    edit: impl FnOnce(&mut Ledger) -> T,
) -> Result<T> {
    locked(&layout.jobs("schedules.lock"), || {
        // A history that is damaged must not end its schedule, so it starts anew.
        let before = ledger(layout, schedule).inspect_err(|error| log::warn!("{error}"));
        let before = before.unwrap_or_default();
        let (mut ledger, path) = (before.clone(), ledger_path(layout, schedule));
        let result = edit(&mut ledger);
        let save = || {
            files::ensure_folder(&layout.jobs("schedules"))?;
            files::replace(&path, &json(&ledger)?)
        };
        if ledger != before {
            save().map_err(|error| Error::io(format_args!("write {}", path.display()), error))?;
        }
        Ok(result)
    })
}
