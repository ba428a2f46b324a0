//! Private files, written so that no reader sees half of one.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// Room enough for a status or an exit event.
pub(super) const RESERVED_BYTES: usize = 2048;
/// No file that we read whole is near this size.
pub(super) const LARGEST_FILE: u64 = 32 << 20;

pub(super) fn create_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

pub(super) fn ensure_folder(path: &Path) -> io::Result<()> {
    create_folder(path).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
}

fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    // A store can arrive with a cloned repository. A link in it must not lead us to write
    // elsewhere, nor a FIFO make us hang.
    options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    options
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    options().read(true).open(path)
}

pub(super) fn create(path: &Path) -> io::Result<File> {
    options().write(true).create(true).truncate(true).open(path)
}

pub(super) fn open_or_create(path: &Path) -> io::Result<File> {
    options().read(true).write(true).create(true).open(path)
}

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Most files fit in one read of this size.
    let mut bytes = Vec::with_capacity(4096);
    open(path)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `None` in place of the error that a file is missing.
pub(super) fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn names(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect()
}

/// Gives `path` new contents in one step.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |mut file| file.write_all(bytes))
}

/// The same, so that a power failure leaves the old contents or the new.
pub(super) fn replace_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |mut file| file.write_all(bytes).and_then(|()| file.sync_data()))
}

fn replace_with(path: &Path, write: impl FnOnce(File) -> io::Result<()>) -> io::Result<()> {
    let next = path.with_extension("tmp");
    let replaced = create(&next).and_then(write).and_then(|()| fs::rename(&next, path));
    replaced.inspect_err(|_| drop(fs::remove_file(&next)))
}

/// Makes a file of blanks, which JSON can later be written over though the disk is full.
pub(super) fn reserve(path: &Path, bytes: usize) -> io::Result<File> {
    let mut file = create(path)?;
    file.write_all(&vec![b' '; bytes]).map(|()| file)
}
