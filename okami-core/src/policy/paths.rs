//! From a path as written to the file that it means.

use std::path::{Component, Path, PathBuf};

use super::budget::Budget;

/// Stands for text that only running the command would tell. No real path can hold it.
pub(super) const UNKNOWN: &str = "\0";

/// The kernel refuses a longer path.
pub(super) const MAX_PATH_LEN: usize = 4096;

const MAX_LINKS: usize = 40;

/// One absolute path, by both of its names.
#[derive(Clone)]
pub(super) struct ResolvedPath {
    /// Without `.` and `..`, as a shell's `$PWD` would be.
    pub spelled: PathBuf,
    /// With links followed, as far as it exists.
    pub real: PathBuf,
}

impl ResolvedPath {
    pub(super) fn at(path: &Path, disk: &Budget) -> ResolvedPath {
        ResolvedPath { spelled: "/".into(), real: "/".into() }.join(path, disk)
    }

    pub(super) fn unknown() -> ResolvedPath {
        let path = Path::new("/").join(UNKNOWN);
        ResolvedPath { spelled: path.clone(), real: path }
    }

    pub(super) fn join(&self, path: &Path, disk: &Budget) -> ResolvedPath {
        let bytes = path.as_os_str().as_encoded_bytes();
        // Past the budget a long folder is no longer copied and searched for each word.
        let is_lost = bytes.starts_with(UNKNOWN.as_bytes())
            || !disk
                .spend(1 + (self.spelled.as_os_str().len() + self.real.as_os_str().len()) / 256);
        let mut place = if is_lost { ResolvedPath::unknown() } else { self.clone() };
        path.components().for_each(|part| step(&mut place.spelled, part));
        let mut links = MAX_LINKS;
        follow(&mut place.real, path, &mut links, disk);
        place
    }
}

pub(super) fn is_unknown(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().contains(&0)
}

fn step(path: &mut PathBuf, part: Component) {
    match part {
        Component::CurDir => {}
        // What is above an unknown folder is unknown too.
        Component::ParentDir if path.ends_with(UNKNOWN) => {}
        Component::ParentDir => drop(path.pop()),
        _ => path.push(part),
    }
}

/// Unlike `canonicalize`, this goes through what is missing and follows a dangling link.
fn follow(real: &mut PathBuf, path: &Path, links: &mut usize, disk: &Budget) {
    for part in path.components() {
        step(real, part);
        if matches!(part, Component::Normal(_))
            && *links > 0
            && disk.spend(1)
            && let Ok(target) = real.read_link()
        {
            *links -= 1;
            real.pop();
            follow(real, &target, links, disk);
        }
    }
}
