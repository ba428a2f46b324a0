//! What only Linux does this way.

pub(super) mod alarm;
pub(super) mod mask;
pub(super) mod notify;
pub(super) mod pidfd;
pub(super) mod private;
pub(super) mod procfs;
pub(super) mod waiting;

use std::collections::HashMap;
use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use nix::sys::{prctl, socket};

/// Names this process as a keeper and makes it the parent of every orphan below it.
pub(crate) fn become_keeper() -> io::Result<()> {
    prctl::set_name(&CString::new(super::KEEPER_NAME)?)?;
    Ok(prctl::set_child_subreaper(true)?)
}

/// A path that runs this very program, even after a rebuild has replaced its file.
pub(crate) fn own_executable() -> PathBuf {
    PathBuf::from("/proc/self/exe")
}

/// A path to `name` in `folder` that is short however long the folder's own path is.
pub(super) fn short_path(folder: &File, name: &str) -> PathBuf {
    PathBuf::from(format!("/proc/self/fd/{}/{name}", folder.as_raw_fd()))
}

pub(super) fn peer_uid(stream: &UnixStream) -> io::Result<u32> {
    Ok(socket::getsockopt(stream, socket::sockopt::PeerCredentials)?.uid())
}

/// Puts every signal back to its default. Safe between `fork` and `exec`.
pub(super) fn reset_signal_actions() {
    // All zeros is SIG_DFL with no flags and an empty mask, in any architecture's layout.
    let default = [0u64; 8];
    for signal in 1..=64 {
        // The C library refuses the two signals that it reserves, yet `posix_spawn` leaves them
        // ignored, so this goes to the kernel directly.
        // SAFETY: `default` is larger than the kernel's struct, and the old action is not asked for.
        unsafe { libc::syscall(libc::SYS_rt_sigaction, signal, default.as_ptr(), 0usize, 8usize) };
    }
}

/// Marks every descriptor above standard error close-on-exec. Safe between `fork` and `exec`.
pub(super) fn close_extra_descriptors_on_exec() -> io::Result<()> {
    // SAFETY: the call takes only integers, and closes nothing before `exec`.
    let result =
        unsafe { libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    Ok(nix::errno::Errno::result(result).map(drop)?)
}

/// The current folder of process `pid`.
pub(crate) fn working_folder(pid: i32) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// The variables that process `pid` was started with, if we may know.
pub(crate) fn environment(pid: i32) -> HashMap<String, String> {
    let bytes = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    let all = String::from_utf8_lossy(&bytes);
    let variables = all.split('\0').filter_map(|one| one.split_once('='));
    variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
