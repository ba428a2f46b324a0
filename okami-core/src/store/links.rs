//! A workspace's `.okami` folder, which leads to its store and can be deleted at any time.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use super::files;
use super::layout::{Layout, PROCESSES};

pub(super) const NAME: &str = ".okami";
/// On the workspace's own folder, it names the store when `.okami` has gone.
const ATTRIBUTE: &str = "user.okami.store";

/// The folder, which need not exist. `None` if something else has its name.
///
/// A link there may have come with a cloned repository. So it is followed only to a folder that
/// Okami has set up, and that is not another workspace's.
pub(super) fn folder(workspace: &Path) -> Option<PathBuf> {
    let path = workspace.join(NAME);
    if path.symlink_metadata().ok().is_none_or(|found| found.is_dir()) {
        return Some(path);
    }
    let target = path.canonicalize().ok().filter(|target| !target.ends_with(NAME))?;
    let ignores_all = files::read(&target.join(".gitignore")).is_ok_and(|text| text == b"*\n");
    (ignores_all && target.join("lock").is_file()).then_some(target)
}

/// The same, made if it is missing. `None` also if this user cannot write there.
pub(super) fn writable_folder(workspace: &Path) -> Option<PathBuf> {
    let folder = folder(workspace)?;
    // A failure shows in the check below.
    let _ = files::create_folder(&folder);
    access(&folder, AccessFlags::W_OK | AccessFlags::X_OK).is_ok().then_some(folder)
}

fn linked(workspace: &Path) -> Option<Layout> {
    let target = fs::read_link(workspace.join(NAME).join("processes")).ok()?;
    let is_ours = target.is_absolute() && target.ends_with(PROCESSES);
    target.ancestors().nth(2).filter(|_| is_ours).map(Layout::at)
}

/// The stores that the workspace says are its own. Those of a copy say the same.
pub(super) fn claimed(workspace: &Path) -> impl Iterator<Item = Layout> {
    let marked = std::iter::once_with(move || {
        let mut value = [0; 4096];
        let length = rustix::fs::getxattr(workspace, ATTRIBUTE, &mut value[..]).ok()?;
        Some(Layout::at(std::ffi::OsStr::from_bytes(&value[..length]).as_ref()))
    });
    linked(workspace).into_iter().chain(marked.flatten())
}

pub(super) fn lead_to(workspace: &Path, layout: &Layout) -> bool {
    linked(workspace).as_ref() == Some(layout)
}

/// Not every file system has extended attributes, and the link does without.
pub(super) fn mark(workspace: &Path, layout: &Layout) {
    let (value, flags) = (layout.root().as_os_str().as_bytes(), rustix::fs::XattrFlags::empty());
    if let Err(error) = rustix::fs::setxattr(workspace, ATTRIBUTE, value, flags) {
        log::debug!("cannot set {ATTRIBUTE} on {}: {error}", workspace.display());
    }
}

pub(super) fn ignore_in_git(folder: &Path) -> io::Result<()> {
    let ignore = folder.join(".gitignore");
    match ignore.symlink_metadata() {
        Ok(file) if file.len() > 0 => Ok(()),
        _ => files::replace(&ignore, b"*\n"),
    }
}

/// Fills `folder`. The link comes last, since it says that the rest is there.
pub(super) fn restore(folder: &Path, layout: &Layout) -> io::Result<()> {
    copy_graph(folder, layout)?;
    files::link(layout.processes(), &folder.join("processes"))
}

/// A new store starts from this copy: that of a copied workspace, or of one whose home was lost.
pub(super) fn copy_graph(folder: &Path, layout: &Layout) -> io::Result<()> {
    let copy = folder.join("graph.json");
    match files::optional(files::read(&layout.graph()))? {
        Some(graph) => files::replace(&copy, &graph),
        None => files::optional(fs::remove_file(copy)).map(drop),
    }
}
