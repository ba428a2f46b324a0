//! What only macOS does this way. It follows the sources of xnu 11417, and has never been run.

pub(super) mod alarm;
pub(super) mod handle;
pub(super) mod isolation;
mod kqueue;
mod layout;
pub(super) mod notify;
pub(super) mod private;
mod query;
pub(super) mod shell;
pub(super) mod socket;
pub(super) mod table;
pub(super) mod waiting;

use std::io;
use std::path::PathBuf;

/// Every orphan goes to launchd.
pub(super) const KEEPER_ADOPTS_ORPHANS: bool = false;
/// `waitid` reports a child that has continued, but is not woken by one.
pub(super) const WAIT_WAKES_ON_CONTINUE: bool = false;
/// There is no output flag that turns letters into capitals.
pub(super) const UPPER_CASE: libc::tcflag_t = 0;
/// `MAX_INPUT`, less the newline.
pub(super) const CANONICAL_LINE: usize = 1023;
/// The variable that makes text UTF-8 and changes nothing else, with its value.
pub(crate) const UTF8_LOCALE: (&str, &str) = ("LC_CTYPE", "UTF-8");

/// Readies this process to be a keeper. It cannot be renamed, so only its first argument says so.
pub(crate) fn become_subreaper(_: &str) -> io::Result<()> {
    Ok(())
}

/// The path that this program was started from. If there is none, running the result fails.
pub(crate) fn own_executable() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

/// Puts every signal back to its default. Safe between `fork` and `exec`.
pub(super) fn reset_signal_actions() {
    for signal in 1..32 {
        // SAFETY: this sets no handler. It fails for KILL and STOP, which have their default.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Marks every file descriptor above stderr close-on-exec. Safe between `fork` and `exec`.
pub(super) fn close_extra_descriptors_on_exec() -> io::Result<()> {
    let own = query::about::<libc::proc_bsdinfo>(nix::unistd::getpid().as_raw())?;
    // That is the size of the table of descriptors, and not how many are open.
    for descriptor in 3..own.pbi_nfiles.cast_signed() {
        // SAFETY: the call takes only integers, and closes nothing before `exec`.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    Ok(())
}

/// Only systemd has scopes.
pub(crate) fn take_own_scope(_name: &str) -> io::Result<()> {
    Ok(())
}

/// The path that an open file has now.
pub(crate) fn path_of(file: &std::fs::File) -> io::Result<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    Ok(std::ffi::OsString::from_vec(rustix::fs::getpath(file)?.into_bytes()).into())
}

/// A file that is never on a disk, if the system has such.
pub(crate) fn file_in_memory() -> Option<io::Result<std::fs::File>> {
    None
}
