//! Asking git which files it tracks.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::os;

const GIT_TIMEOUT: Duration = Duration::from_secs(10);

/// The `files` that git tracks, and has exactly as they are.
pub(super) fn committed(files: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut by_repository: BTreeMap<&Path, Vec<PathBuf>> = BTreeMap::new();
    for file in files.iter().filter(|file| file.is_file()) {
        if let Some(repository) =
            file.ancestors().skip(1).find(|folder| folder.join(".git").exists())
        {
            by_repository.entry(repository).or_default().push(file.clone());
        }
    }
    by_repository
        .into_iter()
        .filter_map(|(repository, files)| committed_in(repository, &files))
        .flatten()
        .collect()
}

fn committed_in(repository: &Path, files: &[PathBuf]) -> Option<Vec<PathBuf>> {
    let git = |arguments: &[&str], paths: &[PathBuf]| {
        let mut git = Command::new(os::find_on_path("git")?);
        // An isolated job can write the repository's settings, and this one names a program to run.
        git.args(["-c", "core.fsmonitor=false", "--literal-pathspecs"]);
        git.args(arguments).arg("--").args(paths).current_dir(repository);
        os::log_failure("ask git what it tracks", os::child::output(&mut git, GIT_TIMEOUT))
    };
    let staged = git(&["ls-files", "--stage", "-z"], files)?;
    let tracked = staged.split(|&byte| byte == 0).filter_map(|entry| {
        let (head, name) = entry.split_at(memchr::memchr(b'\t', entry)?);
        let path = repository.join(OsStr::from_bytes(&name[1..]));
        Some((path, head.split(|&byte| byte == b' ').nth(1)?))
    });
    let (paths, ids): (Vec<PathBuf>, Vec<&[u8]>) = tracked.unzip();
    paths.first()?;
    let present = git(&["hash-object", "--no-filters"], &paths)?;
    let same =
        ids.into_iter().zip(present.split(|&byte| byte == b'\n')).map(|(old, new)| old == new);
    Some(paths.into_iter().zip(same).filter_map(|(path, same)| same.then_some(path)).collect())
}
