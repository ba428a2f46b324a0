//! Finding the protected files that an isolated job must not see.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::job_paths::{COVER, JobPaths};
use super::tracked::committed;
use crate::os::MaskedPaths;
use crate::policy::Protection;

/// Each masked path is a mount, and a container's are all on one command line.
const MAX_MASKS: usize = 2000;
/// Deep enough for `~/.config/gcloud/credentials.db`.
const SHALLOW: usize = 3;
/// Folders that hold third-party files by the hundred thousand.
const SKIPPED_FOLDERS: [&str; 7] =
    [".git", ".okami", "node_modules", "site-packages", "__pycache__", ".cache", ".npm"];

/// A `container` sees only the workspace.
pub(super) fn find(
    protection: &Protection,
    paths: &JobPaths,
    container: bool,
) -> Result<MaskedPaths, String> {
    let mut search = SecretSearch { protection, files: BTreeSet::new(), folders: BTreeSet::new() };
    search.below(paths.workspace, usize::MAX);
    protection.anchors().iter().for_each(|anchor| search.at(anchor, anchor.is_dir(), usize::MAX));
    if !container {
        if !paths.cwd.starts_with(paths.workspace) {
            search.below(paths.cwd, SHALLOW);
        }
        let above = paths.workspace.ancestors().chain(paths.cwd.ancestors());
        above.collect::<BTreeSet<_>>().into_iter().for_each(|folder| search.below(folder, 1));
        for (path, is_folder) in
            BTreeSet::from_iter(paths.homes).into_iter().flat_map(|home| entries(home))
        {
            let is_hidden = path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"."));
            search.at(&path, is_folder, if is_hidden { SHALLOW - 1 } else { 0 });
        }
    }
    let SecretSearch { mut files, mut folders, .. } = search;
    if let Some(folder) = folders.iter().find(|folder| paths.cwd.starts_with(folder)) {
        return Err(format!("the folder to run in is within {folder:?}, which it hides"));
    }
    // git passes over a folder that it cannot read and then fails to remove it, halfway through a
    // stash. A file that it cannot read stops it before it has changed anything.
    if files.len() + folders.len() <= MAX_MASKS {
        folders.retain(|folder| !folder.starts_with(paths.workspace));
    }
    let all_folders = folders.clone();
    let shows = |path: &PathBuf| {
        (!container || path.starts_with(paths.workspace))
            && !path.ancestors().skip(1).any(|above| all_folders.contains(above))
    };
    files.retain(shows);
    folders.retain(shows);
    // Git would show such a file anyway.
    let files = &files - &committed(&files);
    if files.len() + folders.len() > MAX_MASKS {
        return Err(format!(
            "there are over {MAX_MASKS} protected files to hide; list those that are no secret under sandbox.allow"
        ));
    }
    let list = |paths: BTreeSet<PathBuf>| paths.into_iter().map(Into::into).collect();
    Ok(MaskedPaths {
        cover: paths.own_files.join(COVER).into(),
        files: list(files),
        folders: list(folders),
    })
}

/// What is in a folder, and whether each is a folder itself and no link to one.
fn entries(folder: &Path) -> Vec<(PathBuf, bool)> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.map(|entry| (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()))).collect()
}

/// Collects canonical paths, so that a file is masked under every name that leads to it.
struct SecretSearch<'a> {
    protection: &'a Protection,
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl SecretSearch<'_> {
    fn below(&mut self, folder: &Path, depth: usize) {
        for (path, is_folder) in entries(folder) {
            self.at(&path, is_folder, depth - 1);
        }
    }

    /// Looks at `path`, and `depth` levels below it.
    fn at(&mut self, path: &Path, is_folder: bool, depth: usize) {
        if self.protection.covers(path) {
            self.mask(path);
        } else if is_folder && depth > 0 {
            let is_skipped = SKIPPED_FOLDERS.iter().any(|name| path.ends_with(name))
                || path.join("CACHEDIR.TAG").exists();
            if !is_skipped {
                self.below(path, depth);
            }
        }
    }

    /// Returns whether all of it is masked, with nothing in it allowed.
    fn mask(&mut self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return true };
        if !real.is_dir() {
            // Nothing is kept in a device, and `.env` may be a link to /dev/null.
            self.files
                .extend(Some(real).filter(|real| !real.starts_with("/dev") || real.is_file()));
            return true;
        }
        if !self.folders.insert(real.clone()) {
            return true;
        }
        let mut whole = true;
        for (inner, _) in entries(path) {
            whole &= self.protection.covers(&inner) && self.mask(&inner);
        }
        if !whole {
            self.folders.remove(&real);
        }
        whole
    }
}
