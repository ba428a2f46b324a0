//! Making a pipe hold more for a while.

use std::os::fd::BorrowedFd;

/// Has `pipe` hold this many `bytes`, and returns how many it held. `None` if the kernel refuses,
/// as it does if more than that is queued.
///
/// All of a user's pipes share a quota, past which new ones are tiny, so none should stay wide.
#[cfg(target_os = "linux")]
pub(crate) fn resize(pipe: BorrowedFd, bytes: usize) -> Option<usize> {
    use nix::fcntl::{FcntlArg, fcntl};
    let before = fcntl(pipe, FcntlArg::F_GETPIPE_SZ).ok()?;
    fcntl(pipe, FcntlArg::F_SETPIPE_SZ(bytes.try_into().ok()?)).ok()?;
    before.try_into().ok()
}

/// Here the kernel sizes a pipe by itself.
#[cfg(target_os = "macos")]
pub(crate) fn resize(_pipe: BorrowedFd, _bytes: usize) -> Option<usize> {
    None
}
