//! Opening the very file that has been judged, though a job may be changing links meanwhile.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, mkdirat, openat};
use rustix::io::Errno;

const MOST_LINKS: usize = 40;
#[cfg(target_os = "linux")]
const SEARCH: OFlags = OFlags::PATH;
#[cfg(target_os = "macos")]
const SEARCH: OFlags = OFlags::RDONLY;

/// The absolute `path` with every link followed. Its last parts need not exist.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let missing = match path.canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => error,
            found => return found,
        };
        let Some(there) = path.ancestors().find(|it| it.symlink_metadata().is_ok()) else { break };
        let rest = path.strip_prefix(there).map_err(io::Error::other)?;
        if !rest.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(missing);
        }
        let join = |start: PathBuf| start.iter().chain(rest).collect();
        path = match (there.canonicalize(), there.parent()) {
            (Ok(real), _) => return Ok(join(real)),
            // A link to what is missing.
            (Err(_), Some(folder)) => join(folder.join(there.read_link()?)),
            (Err(error), None) => return Err(error),
        };
    }
    Err(Errno::LOOP.into())
}

/// Opens the regular file at a path from [`resolve`] to read, and fails if that has a link by now.
pub(crate) fn open_to_read(real: &Path) -> io::Result<File> {
    open(real, OFlags::RDONLY)
}

/// The same to write. A missing file is made, with the folders above it.
pub(crate) fn open_to_write(real: &Path, reads_too: bool) -> io::Result<File> {
    open(real, OFlags::CREATE | if reads_too { OFlags::RDWR } else { OFlags::WRONLY })
}

fn open(real: &Path, access: OFlags) -> io::Result<File> {
    let (Some(parent), Some(name)) = (real.parent(), real.file_name()) else {
        return Err(Errno::ISDIR.into());
    };
    let always = OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let as_folder = always | SEARCH | OFlags::DIRECTORY;
    let mut folder: OwnedFd = openat(CWD, "/", as_folder, Mode::empty())?;
    for step in parent.iter().skip(1) {
        let enter = || openat(&folder, step, as_folder, Mode::empty());
        folder = match enter() {
            Err(Errno::NOENT) if access.contains(OFlags::CREATE) => {
                let made = mkdirat(&folder, step, Mode::from_raw_mode(0o777));
                enter().map_err(|error| made.err().unwrap_or(error))?
            }
            entered => entered?,
        };
    }
    // Opening a FIFO would block, and a terminal would become the host's.
    let flags = access | always | OFlags::NONBLOCK | OFlags::NOCTTY;
    let file = File::from(openat(&folder, name, flags, Mode::from_raw_mode(0o666))?);
    match file.metadata()?.file_type() {
        kind if kind.is_file() => Ok(file),
        kind if kind.is_dir() => Err(Errno::ISDIR.into()),
        _ => Err(Errno::NXIO.into()),
    }
}
