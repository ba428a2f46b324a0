//! What only Linux does this way.

pub(super) mod alarm;
mod confine;
pub(super) mod handle;
mod inside;
mod mask;
pub(super) mod notify;
pub(super) mod private;
mod scope;
pub(super) mod shell;
pub(super) mod socket;
pub(super) mod table;
mod tcp;
pub(super) mod waiting;

pub(super) mod isolation {
    pub(crate) use super::confine::{deny_network, has_landlock, limit_writes};
    pub(crate) use super::inside::{enclosure_of, is_confined, mark, own_enclosure};
    pub(crate) use super::mask::{can_mask, mask};
    pub(crate) use super::tcp::tcp_peer;
}

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use nix::sys::prctl;
pub(crate) use scope::take_own_scope;

pub(super) const KEEPER_ADOPTS_ORPHANS: bool = true;
pub(super) const WAIT_WAKES_ON_CONTINUE: bool = true;
pub(super) const CANONICAL_LINE: usize = 4095;
/// The output flag that turns letters into capitals.
pub(super) const UPPER_CASE: libc::tcflag_t = libc::OLCUC;
/// The variable that makes text UTF-8 and changes nothing else, with its value.
pub(crate) const UTF8_LOCALE: (&str, &str) = ("LANG", "C.UTF-8");

/// Names this process as a keeper and makes it the parent of every orphan below it.
pub(crate) fn become_subreaper(name: &str) -> io::Result<()> {
    prctl::set_name(&CString::new(name)?)?;
    Ok(prctl::set_child_subreaper(true)?)
}

/// A path that runs this very program, even after a rebuild has replaced its file.
pub(crate) fn own_executable() -> PathBuf {
    PathBuf::from("/proc/self/exe")
}

/// The path that an open file has now.
pub(crate) fn path_of(file: &File) -> io::Result<PathBuf> {
    std::fs::read_link(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)))
}

/// A file that is never on a disk, if the system has such. Its file descriptor is above 2.
pub(crate) fn file_in_memory() -> Option<io::Result<File>> {
    Some(private::Backing::new().and_then(|backing| backing.open()))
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

/// Marks every file descriptor above stderr close-on-exec. Safe between `fork` and `exec`.
pub(super) fn close_extra_descriptors_on_exec() -> io::Result<()> {
    // SAFETY: the call takes only integers, and closes nothing before `exec`.
    let result =
        unsafe { libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    Ok(nix::errno::Errno::result(result).map(drop)?)
}
