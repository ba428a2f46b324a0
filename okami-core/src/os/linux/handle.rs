//! A handle on one process, which a reused pid cannot redirect.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use nix::errno::Errno;
use nix::sys::signal::Signal as OsSignal;

/// Becomes readable when its process ends.
#[derive(Debug)]
pub(in crate::os) struct NativeHandle(OwnedFd);

impl NativeHandle {
    /// On whoever has `pid` now, if anyone does.
    pub(in crate::os) fn open(pid: i32, _start: u64) -> io::Result<Option<NativeHandle>> {
        // SAFETY: the call takes only integers.
        match Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, pid, 0u32) }) {
            // SAFETY: the kernel has just made this descriptor, and nobody else has it.
            Ok(fd) => Ok(Some(NativeHandle(unsafe { OwnedFd::from_raw_fd(fd as RawFd) }))),
            // The last two: the number is no pid at all, or now names someone's thread.
            Err(Errno::ESRCH | Errno::EINVAL | Errno::ENOENT) => Ok(None),
            Err(errno) => Err(errno.into()),
        }
    }

    pub(in crate::os) fn send(&self, signal: OsSignal) -> io::Result<()> {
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

impl AsFd for NativeHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
