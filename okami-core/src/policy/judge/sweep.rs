//! The protected files that a command would meet as it clears out a whole tree.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::state::Judge;
use crate::policy::names::{PathUse, SETTINGS, STORE, is_listed};
use crate::policy::refusal::Rule;

const MAX_ENTRIES: usize = 20_000;
/// Folders of third-party files, which can be fetched again.
const SKIPPED_FOLDERS: &str = ".git __pycache__ node_modules site-packages";

#[derive(Default)]
pub(super) struct ProtectedFiles {
    /// The shallowest first. Okami's settings have no rule.
    pub files: Vec<(PathBuf, Option<Rule>)>,
    /// There was more than could be looked at.
    pub is_cut: bool,
}

pub(super) fn protected_below(judge: &Judge, root: &Path) -> ProtectedFiles {
    let (mut found, mut left) = (ProtectedFiles::default(), MAX_ENTRIES);
    let mut folders = VecDeque::from([root.to_owned()]);
    while let Some(folder) = folders.pop_front() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            left -= 1;
            if left == 0 || !judge.disk.spend(1) {
                return ProtectedFiles { is_cut: true, ..found };
            }
            let (path, name) = (entry.path(), entry.file_name());
            let name = name.to_string_lossy();
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let claim = if is_folder { PathUse::Name } else { PathUse::Content };
            if SETTINGS.contains(&&*name) {
                found.files.push((path, None));
            } else if let Some(rule) = judge.protection.rule(&path, claim) {
                found.files.push((path, Some(rule)));
            } else if is_folder
                && name != STORE
                && !is_listed(SKIPPED_FOLDERS, &name)
                && !path.join("CACHEDIR.TAG").exists()
            {
                folders.push_back(path);
            }
        }
    }
    found.files.sort_by_key(|(path, _)| (path.components().count(), path.clone()));
    found
}
