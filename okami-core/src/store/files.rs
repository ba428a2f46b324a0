//! Private files, written so that no reader sees half of one.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::model::random_token;
use crate::os::log_failure;

/// No file that we read whole is near this size.
pub(super) const LARGEST_FILE: u64 = 32 << 20;

pub(super) fn create_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)
}

pub(super) fn ensure_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

/// Whether `path` is a folder, and not a link to one.
pub(super) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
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
    options().read(true).write(true).create(true).truncate(true).open(path)
}

pub(super) fn open_to_write(path: &Path) -> io::Result<File> {
    options().write(true).open(path)
}

pub(super) fn open_to_append(path: &Path) -> io::Result<File> {
    options().read(true).append(true).open(path)
}

pub(super) fn append_or_create(path: &Path) -> io::Result<File> {
    options().append(true).create(true).open(path)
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

/// The contents of a file that the caller can do without, which are none if it cannot be read. A
/// shortage in this process says nothing of the file, and is an error.
pub(super) fn read_or_empty(path: &Path) -> io::Result<Vec<u8>> {
    match optional(read(path)) {
        Err(error) if crate::os::is_shortage(&error) => Err(error),
        read => Ok(log_failure(format_args!("read {}", path.display()), read)
            .flatten()
            .unwrap_or_default()),
    }
}

/// Removes whatever is at `path`, without following a link.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    let removed = if is_folder(path) { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    optional(removed).map(drop)
}

/// Where to make what will replace `path`. Others may be replacing it too.
fn beside(path: &Path) -> io::Result<PathBuf> {
    Ok(path.with_extension(random_token().map_err(io::Error::other)?))
}

/// Makes `path` a symbolic link to `target`, in one step if it is a file or a link already.
pub(super) fn link(target: impl AsRef<Path>, path: &Path) -> io::Result<()> {
    match symlink(&target, path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            let next = beside(path)?;
            symlink(&target, &next)?;
            fs::rename(&next, path).inspect_err(|_| drop(fs::remove_file(&next)))
        }
        made => made,
    }
}

/// How long ago `path` was written, if it is there.
pub(super) fn age(path: &Path) -> Option<Duration> {
    Some(path.symlink_metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// 64-bit FNV-1a, which unlike Rust's own hashers is the same in every release.
pub(super) fn hash(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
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
    let next = beside(path)?;
    let replaced = create(&next).and_then(write).and_then(|()| fs::rename(&next, path));
    replaced.inspect_err(|_| drop(fs::remove_file(&next)))
}

/// Makes a file of blanks, which JSON can later be written over though the disk is full.
pub(super) fn reserve(path: &Path, bytes: usize) -> io::Result<File> {
    let mut file = create(path)?;
    file.write_all(&vec![b' '; bytes]).map(|()| file)
}

/// The disk space that removing `path` frees, and when a file at or under it was last written.
/// A file with hard links counts in equal shares.
pub(crate) fn disk_usage(path: &Path) -> (u64, SystemTime) {
    let (mut bytes, mut written) = (0, SystemTime::UNIX_EPOCH);
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        let Ok(entry) = path.symlink_metadata() else { continue };
        if entry.is_dir() {
            bytes += entry.blocks() * 512;
            let inside = fs::read_dir(&path).into_iter().flatten().flatten();
            pending.extend(inside.map(|one| one.path()));
        } else {
            bytes += entry.blocks() * 512 / entry.nlink().max(1);
            written = entry.modified().map_or(written, |at| at.max(written));
        }
    }
    (bytes, written)
}
