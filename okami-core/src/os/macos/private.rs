//! Where a private file's bytes are: in the user's own temporary folder, until this process exits.
//!
//! A file with no name will not do. Opening `/dev/fd/N` only copies the descriptor, offset and all.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use nix::sys::stat::Mode;
use parking_lot::Mutex;

use super::layout::until_nul;

/// The folder in which a process finds its own descriptors.
pub(in crate::os) const OWN_DESCRIPTORS: &str = "/dev/fd";

static MADE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub(in crate::os) struct Backing(PathBuf);

impl Backing {
    pub(in crate::os) fn new() -> io::Result<Backing> {
        let backing = Backing::named()?;
        backing.open().map(|_| backing)
    }

    /// A pipe that opens at both ends, and never blocks us.
    pub(in crate::os) fn pipe() -> io::Result<Backing> {
        let backing = Backing::named()?;
        nix::unistd::mkfifo(&backing.0, Mode::S_IRUSR | Mode::S_IWUSR)?;
        Ok(backing)
    }

    fn named() -> io::Result<Backing> {
        let name = format!(
            "okami-{}-{:016x}",
            std::process::id(),
            getrandom::u64().map_err(io::Error::other)?
        );
        let backing = Backing(own_folder()?.join(name));
        let mut made = MADE.lock();
        // A keeper exits without dropping its session.
        // SAFETY: the function is part of the program, and does not unwind.
        if made.is_empty() && unsafe { libc::atexit(remove_all) } != 0 {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        made.push(backing.path());
        Ok(backing)
    }

    pub(in crate::os) fn path(&self) -> PathBuf {
        self.0.clone()
    }

    /// Makes it anew if need be: the system clears out what has lain there unused for days.
    pub(in crate::os) fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
        options.read(true).write(true).create(true).truncate(false).mode(0o600).open(&self.0)
    }
}

extern "C" fn remove_all() {
    MADE.lock().drain(..).for_each(|path| drop(fs::remove_file(path)));
}

/// The one that the system gives each user, whatever `TMPDIR` says.
fn own_folder() -> io::Result<PathBuf> {
    let mut path = [0u8; libc::PATH_MAX as usize];
    // SAFETY: `path` has room for its length.
    match unsafe {
        libc::confstr(libc::_CS_DARWIN_USER_TEMP_DIR, path.as_mut_ptr().cast(), path.len())
    } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(OsStr::from_bytes(until_nul(&path)).into()),
    }
}
