//! A handle on one process, which a reused pid cannot redirect.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::errno::Errno;
use nix::sys::signal::Signal as OsSignal;

use crate::os::Identity;

/// Becomes readable when its process ends.
#[derive(Debug)]
pub(crate) struct ProcessHandle(OwnedFd);

impl ProcessHandle {
    /// `None` if the process has gone.
    pub(crate) fn open(identity: &Identity) -> io::Result<Option<ProcessHandle>> {
        // SAFETY: the call takes only integers.
        let opened = unsafe { libc::syscall(libc::SYS_pidfd_open, identity.pid, 0u32) };
        let handle = match Errno::result(opened) {
            // SAFETY: the kernel has just made this descriptor, and nobody else has it.
            Ok(fd) => ProcessHandle(unsafe { OwnedFd::from_raw_fd(fd as RawFd) }),
            // The last two: the number is no pid at all, or now names someone's thread.
            Err(Errno::ESRCH | Errno::EINVAL | Errno::ENOENT) => return Ok(None),
            Err(errno) => return Err(errno.into()),
        };
        // Checked after opening, so that the handle is known to be on the right process.
        Ok(identity.entry()?.map(|_| handle))
    }

    /// Sends a signal. That the process has ended meanwhile is no error.
    pub(crate) fn send(&self, signal: OsSignal) -> io::Result<()> {
        // SAFETY: the descriptor is ours, and a null `info` is allowed.
        let sent = unsafe {
            libc::syscall(libc::SYS_pidfd_send_signal, self.0.as_raw_fd(), signal, 0usize, 0u32)
        };
        match Errno::result(sent) {
            Ok(_) | Err(Errno::ESRCH) => Ok(()),
            Err(errno) => Err(errno.into()),
        }
    }
}

impl AsFd for ProcessHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
