//! Making a pipe hold more for a while.

use std::os::fd::BorrowedFd;

/// Until this is dropped, the pipe holds more. All of a user's pipes share a quota, past which new
/// ones are tiny, so none should stay wide without need.
#[derive(Debug)]
pub(crate) struct Widened<'a> {
    pipe: BorrowedFd<'a>,
    before: i32,
}

/// `None` if `pipe` holds that many `bytes` already, or cannot be made to.
pub(crate) fn widen(pipe: BorrowedFd<'_>, bytes: usize) -> Option<Widened<'_>> {
    let bytes = i32::try_from(bytes).ok()?;
    let before = capacity(pipe, None).filter(|&before| before < bytes)?;
    capacity(pipe, Some(bytes)).map(|_| Widened { pipe, before })
}

impl Drop for Widened<'_> {
    fn drop(&mut self) {
        // The kernel refuses if more than that is queued, so nothing is lost.
        capacity(self.pipe, Some(self.before));
    }
}

#[cfg(target_os = "linux")]
fn capacity(pipe: BorrowedFd, new: Option<i32>) -> Option<i32> {
    use nix::fcntl::{FcntlArg, fcntl};
    fcntl(pipe, new.map_or(FcntlArg::F_GETPIPE_SZ, FcntlArg::F_SETPIPE_SZ)).ok()
}

/// On macOS the kernel sizes a pipe by itself.
#[cfg(target_os = "macos")]
fn capacity(_pipe: BorrowedFd, _new: Option<i32>) -> Option<i32> {
    None
}
