//! The secrets in a workspace's `.env` files, as those files change.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::listed_in;
use crate::os::is_shortage;
use crate::policy::is_env_file;

/// Folders are searched this far below the workspace, as for `apps/web/.env`, and this many of them.
const DEPTH: usize = 3;
const MOST_FOLDERS: usize = 500;
const MOST_BYTES: u64 = 1 << 20;
const PASSED_OVER: [&str; 5] = ["node_modules", "target", "vendor", "venv", "__pycache__"];

/// Enough of a file's or folder's state to tell that it has changed.
type Stamp = Option<(u64, u64, i64, i64)>;

/// The files that have been read, and the folders in which new ones are noticed.
#[derive(Debug)]
pub(crate) struct EnvFiles {
    files: BTreeMap<PathBuf, Stamp>,
    /// Each with how many levels below it count. The first two are the workspace and the job's.
    folders: Vec<(PathBuf, Stamp, usize)>,
}

impl EnvFiles {
    /// Those in and below `workspace`, and in `cwd`. Nothing is read yet.
    pub(crate) fn new(workspace: &Path, cwd: &Path) -> EnvFiles {
        let folders = vec![(workspace.to_owned(), None, DEPTH), (cwd.to_owned(), None, 0)];
        EnvFiles { files: BTreeMap::new(), folders }
    }

    /// Notes the `.env` files in `folder`, and the folders in it that could hold more.
    fn list(&mut self, folder: &Path, depth: usize) -> io::Result<()> {
        for entry in fs::read_dir(folder)?.flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            let name = name.to_string_lossy();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if is_env_file(&name) {
                    self.files.entry(path).or_default();
                }
            } else if depth > 0
                && self.folders.len() < MOST_FOLDERS
                && !name.starts_with('.')
                && !PASSED_OVER.contains(&&*name)
                && !self.folders[2..]
                    .iter()
                    .any(|(known, ..)| known.as_os_str() == path.as_os_str())
            {
                self.folders.push((path, None, depth - 1));
            }
        }
        Ok(())
    }

    /// The secrets in the files that are new or have changed since the last call. Unless it is
    /// `thorough`, a new file is noticed only in the first two folders, or in a new one below them.
    pub(crate) fn news(&mut self, thorough: bool) -> Vec<String> {
        let (known, mut index) = (self.folders.len(), 0);
        while let Some((folder, last, depth)) = self.folders.get_mut(index) {
            if has_changed(folder, last) {
                let (folder, depth) = (folder.clone(), *depth);
                // What a shortage of descriptors kept us from is read the next time.
                if self.list(&folder, depth).is_err_and(|error| is_shortage(&error)) {
                    self.folders[index].1 = None;
                }
            }
            index = if index == 1 && !thorough { known } else { index + 1 };
        }
        let mut secrets = Vec::new();
        for (path, last) in &mut self.files {
            // A password manager can put a FIFO there, which a read would block on.
            if has_changed(path, last) && path.is_file() {
                let mut bytes = Vec::new();
                let read =
                    File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
                if read.is_err_and(|error| is_shortage(&error)) {
                    *last = None;
                }
                secrets.extend(listed_in(&encoding_rs::UTF_8.decode(&bytes).0));
            }
        }
        secrets
    }
}

fn has_changed(path: &Path, last: &mut Stamp) -> bool {
    let now = fs::metadata(path).ok().map(|of| (of.ino(), of.len(), of.ctime(), of.ctime_nsec()));
    std::mem::replace(last, now) != now
}
