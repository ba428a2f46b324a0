//! Hearing of changes to files.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use nix::sys::event::EventFilter::EVFILT_VNODE;
use nix::sys::signal::{Signal as OsSignal, kill};

use super::kqueue::Queue;
use crate::os::poll;
use crate::os::system::spawn_without_signals;

const GONE: u32 = libc::NOTE_DELETE | libc::NOTE_REVOKE;

/// Becomes readable when a watched file is written or the entries of a watched folder change.
#[derive(Debug)]
pub(crate) struct FileWatch {
    changes: Queue,
    /// A watch ends when its descriptor closes.
    _held: Vec<File>,
}

impl FileWatch {
    pub(crate) const HEARS_CLOSING: bool = false;

    pub(crate) fn new(file: &Path, _folder: &Path) -> io::Result<FileWatch> {
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(libc::O_EVTONLY | libc::O_NONBLOCK);
        FileWatch::of(vec![options.open(file)?])
    }

    fn of(files: Vec<File>) -> io::Result<FileWatch> {
        let (changes, notes) = (Queue::new()?, libc::NOTE_WRITE | libc::NOTE_EXTEND | GONE);
        for file in &files {
            changes.add(EVFILT_VNODE, file.as_raw_fd() as usize, notes, 0)?;
        }
        Ok(FileWatch { changes, _held: files })
    }

    /// Forgets the changes so far. `None` if what is watched is gone, and the watch with it.
    pub(crate) fn take(&self) -> Option<Vec<String>> {
        let notes = std::iter::from_fn(|| self.changes.take()).fold(0, |all, notes| all | notes);
        (notes & GONE == 0).then(Vec::new)
    }
}

impl AsFd for FileWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.changes.as_fd()
    }
}

/// Has this process get SIGIO whenever a file leaves `folder`, and also when one enters it.
pub(crate) fn signal_on_deletion(folder: &File) -> io::Result<()> {
    let watch = FileWatch::of(vec![folder.try_clone()?])?;
    spawn_without_signals("okami-folder", move || {
        let mut is_there = true;
        while is_there && poll::readable(&[watch.as_fd()], None).is_ok() {
            is_there = watch.take().is_some();
            let _ = kill(nix::unistd::getpid(), OsSignal::SIGIO);
        }
    })
}
