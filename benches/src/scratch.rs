//! A workspace for one benchmark, whose jobs have the real `okami` as their keeper.

use std::path::{Path, PathBuf};
use std::time::Duration;

use okami_core::{Clean, List, Start, Wait, Workspace};
use tempfile::TempDir;

use crate::Result;

/// The binary that was built beside this one.
pub(crate) fn okami() -> Result<PathBuf> {
    let path = std::env::current_exe()?.with_file_name("okami");
    if path.exists() { Ok(path) } else { Err("okami is not built; use benches/run".into()) }
}

/// Dropping it ends its jobs.
pub(crate) struct Scratch {
    pub(crate) workspace: Workspace,
    _folder: TempDir,
}

impl Scratch {
    pub(crate) fn new() -> Result<Scratch> {
        Scratch::with_keeper(okami()?)
    }

    pub(crate) fn with_keeper(keeper: PathBuf) -> Result<Scratch> {
        let folder = tempfile::tempdir()?;
        Ok(Scratch { workspace: Workspace::open(&folder)?.with_keeper(keeper), _folder: folder })
    }

    pub(crate) fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// Runs a job until its end is recorded, and returns its id.
    pub(crate) fn finish(&self, start: Start) -> Result<String> {
        let wait = Wait::new().ends_on_input(false).timeout(Duration::MAX).max_chars(1);
        let process = self.workspace.run(start, wait)?.polled.process;
        match process.state.exit_code() {
            Some(0) => Ok(process.id.to_string()),
            _ => Err(format!("{} has {}", process.cmd, process.state).into()),
        }
    }

    /// Removes the records of the jobs that have ended.
    pub(crate) fn clean(&self) -> Result {
        Ok(self.workspace.clean(Clean::finished().ttl(Duration::ZERO)).map(drop)?)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let all = self.workspace.list(List::new().limit(usize::MAX));
        for one in all.into_iter().flat_map(|listing| listing.processes) {
            let _ = self.workspace.process(&one.id).and_then(|one| one.kill(Duration::ZERO));
        }
        let _ = self.clean();
    }
}
