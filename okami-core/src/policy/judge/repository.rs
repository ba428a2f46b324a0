//! The git repository around a path, and the files that it tracks.

use std::path::Path;
use std::rc::Rc;

use super::state::Judge;
use crate::policy::git_index::Index;
use crate::policy::paths::UNKNOWN;

/// The top of the work tree that the shell is in, or else its folder.
pub(super) fn repository<'j>(judge: &'j Judge) -> &'j Path {
    repository_of(judge, &judge.cwd.real).unwrap_or(&judge.cwd.real)
}

fn repository_of<'p>(judge: &Judge, path: &'p Path) -> Option<&'p Path> {
    let mut above = path.ancestors().take_while(|folder| !folder.ends_with(UNKNOWN));
    above.find(|folder| judge.disk.spend(1) && folder.join(".git").exists())
}

pub(super) fn index(judge: &mut Judge, repository: &Path) -> Rc<Index> {
    let index = judge.indexes.entry(repository.into()).or_insert_with(|| {
        let index = if judge.disk.spend(10) { Index::of(repository) } else { Index::default() };
        judge.disk.spend(index.len() / 20);
        Rc::new(index)
    });
    index.clone()
}

pub(super) fn is_tracked(judge: &mut Judge, file: &Path) -> bool {
    let repository = repository_of(judge, file).filter(|_| !judge.is_remote);
    repository
        .is_some_and(|top| file.strip_prefix(top).is_ok_and(|below| index(judge, top).has(below)))
}
