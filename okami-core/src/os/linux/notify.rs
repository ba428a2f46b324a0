//! Hearing of changes to files.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::path::Path;

use nix::errno::Errno;
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

/// Becomes readable when a file is written or replaced, or when a file in a folder is closed that
/// was open for writing.
#[derive(Debug)]
pub(crate) struct FileWatch(Inotify);

impl FileWatch {
    pub(crate) const HEARS_CLOSING: bool = true;

    pub(crate) fn new(file: &Path, folder: &Path) -> io::Result<FileWatch> {
        let inotify = Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK)?;
        // Losing its name changes a file's attributes, and it is deleted only once nobody has it open.
        inotify.add_watch(file, AddWatchFlags::IN_MODIFY | AddWatchFlags::IN_ATTRIB)?;
        let while_named = AddWatchFlags::from_bits_retain(libc::IN_EXCL_UNLINK);
        inotify.add_watch(folder, AddWatchFlags::IN_CLOSE_WRITE | while_named)?;
        Ok(FileWatch(inotify))
    }

    /// The names of the files that were closed since the last call. `None` if changes have been or
    /// will be missed, so that a new watch is needed.
    pub(crate) fn take(&self) -> Option<Vec<String>> {
        let events: Vec<_> = std::iter::from_fn(|| self.0.read_events().ok()).flatten().collect();
        let broken =
            AddWatchFlags::IN_IGNORED | AddWatchFlags::IN_ATTRIB | AddWatchFlags::IN_Q_OVERFLOW;
        let is_whole = !events.iter().any(|event| event.mask.intersects(broken));
        let closed = events.into_iter().filter_map(|event| event.name?.into_string().ok());
        is_whole.then(|| closed.collect())
    }
}

impl AsFd for FileWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Has the kernel send this process SIGIO whenever a file leaves `folder`, while that stays open.
///
/// This is dnotify, because a user gets only 128 inotify instances and may well have more keepers.
pub(crate) fn signal_on_deletion(folder: &File) -> io::Result<()> {
    const DN_DELETE: u32 = 0x8;
    const DN_MULTISHOT: u32 = 0x8000_0000;
    // SAFETY: the descriptor is open, and this command takes an integer.
    let result =
        unsafe { libc::fcntl(folder.as_raw_fd(), libc::F_NOTIFY, DN_DELETE | DN_MULTISHOT) };
    Ok(Errno::result(result).map(drop)?)
}
