//! A workspace's folder, held open so that it is found again after a move.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::os;

/// A device and an inode number, which no other file has while this one is open.
pub(super) type Inode = (u64, u64);

pub(super) fn inode(file: &Metadata) -> Inode {
    (file.dev(), file.ino())
}

#[derive(Debug)]
pub(super) struct WorkspaceFolder {
    held: Mutex<(File, Inode)>,
    paths: Paths,
}

/// Every path that it has had, since callers may still borrow the earlier ones.
#[derive(Debug)]
struct Paths(PathBuf, OnceLock<Box<Paths>>);

impl Paths {
    fn last(&self) -> &Paths {
        std::iter::successors(Some(self), |paths| paths.1.get().map(|next| &**next))
            .last()
            .unwrap_or(self)
    }

    fn push(&self, path: PathBuf) -> &Path {
        match self.last() {
            last if last.0 == path => &last.0,
            last => &last.1.get_or_init(|| Box::new(Paths(path, OnceLock::new()))).0,
        }
    }
}

fn hold(path: &Path) -> io::Result<(File, Inode)> {
    let folder = File::open(path.join("."))?;
    let inode = inode(&folder.metadata()?);
    Ok((folder, inode))
}

impl WorkspaceFolder {
    pub(super) fn open(path: &Path) -> io::Result<WorkspaceFolder> {
        let (held, paths) = (Mutex::new(hold(path)?), Paths(path.to_owned(), OnceLock::new()));
        Ok(WorkspaceFolder { held, paths })
    }

    /// Where it is now. `None` if it has been deleted.
    pub(super) fn now(&self) -> Option<(&Path, Inode)> {
        let held = self.held.lock();
        let is_at = |path: &Path| path.symlink_metadata().is_ok_and(|file| inode(&file) == held.1);
        let path = match self.last_path() {
            path if is_at(path) => path,
            _ => self.paths.push(os::path_of(&held.0).ok().filter(|path| is_at(path))?),
        };
        Some((path, held.1))
    }

    pub(super) fn last_path(&self) -> &Path {
        &self.paths.last().0
    }

    /// Goes on with another folder in place of one that was deleted.
    pub(super) fn replace(&self, path: PathBuf) -> Option<(&Path, Inode)> {
        let mut held = self.held.lock();
        *held = hold(&path).ok()?;
        Some((self.paths.push(path), held.1))
    }
}
