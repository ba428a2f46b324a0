//! Hearing of changes to files.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::path::Path;

use nix::errno::Errno;
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

/// Becomes readable when a watched file is written or something is renamed into a watched folder.
#[derive(Debug)]
pub(crate) struct FileWatch(Inotify);

impl FileWatch {
    pub(crate) fn new(paths: &[&Path]) -> io::Result<FileWatch> {
        let inotify = Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK)?;
        let changes =
            AddWatchFlags::IN_MODIFY | AddWatchFlags::IN_MOVED_TO | AddWatchFlags::IN_DELETE_SELF;
        for path in paths {
            inotify.add_watch(*path, changes)?;
        }
        Ok(FileWatch(inotify))
    }

    /// Forgets the changes so far. `false` if something watched is gone, and the watch with it.
    pub(crate) fn rearm(&self) -> bool {
        let mut whole = true;
        while let Ok(events) = self.0.read_events() {
            whole &= !events.iter().any(|event| event.mask.contains(AddWatchFlags::IN_IGNORED));
        }
        whole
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
