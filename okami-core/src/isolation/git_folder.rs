//! The git folder of a workspace, where that lies outside it.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

/// That of the repository above `workspace`, of its main work tree, or of its superproject.
///
/// A job can write the `.git` file that names it, so that is believed only of a folder which names
/// the work tree in turn. A repository of the `home` itself has the person's dot files.
pub(super) fn find(workspace: &Path, home: Option<&Path>) -> Option<PathBuf> {
    let mut above = workspace.ancestors().filter(|&folder| Some(folder) != home);
    let (entry, kind) = above.find_map(|folder| {
        let entry = folder.join(".git");
        entry.symlink_metadata().ok().map(|found| (entry, found.file_type()))
    })?;
    if kind.is_dir() {
        return Some(entry).filter(|entry| is_repository(entry));
    }
    let named = path_in(&entry, "gitdir:")?;
    if path_in(&named.join("gitdir"), "").is_some_and(|back| back == entry) {
        let common = named.parent().filter(|it| it.ends_with("worktrees"))?.parent()?;
        return Some(common.to_owned()).filter(|common| is_repository(common));
    }
    let is_submodule =
        entry.ancestors().skip(2).any(|up| named.starts_with(up.join(".git/modules")));
    Some(named).filter(|named| is_submodule && is_repository(named))
}

fn is_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// The path that `file` has after `label`, which starts at that file's folder.
fn path_in(file: &Path, label: &str) -> Option<PathBuf> {
    let mut text = String::new();
    let opened = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(file).ok()?;
    opened.take(8192).read_to_string(&mut text).ok()?;
    file.parent()?.join(text.strip_prefix(label)?.trim()).canonicalize().ok()
}
