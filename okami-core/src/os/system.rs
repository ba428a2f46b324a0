//! What is the same on both systems, and needs no other module.

use std::ffi::OsString;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use nix::sys::signal::{SigSet, SigmaskHow};
use serde::{Deserialize, Serialize};

/// The name that a keeper has in the kernel's process table.
pub(crate) const KEEPER_NAME: &str = "okami-keeper";

/// What an isolated job is not to read or change. No path has a link in it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct MaskedPaths {
    /// A file that nobody can read, to cover each of `files`. Were that only empty, a job would
    /// copy or commit it and succeed.
    pub cover: OsString,
    pub files: Vec<OsString>,
    pub folders: Vec<OsString>,
}

/// What a confined job may still do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Confinement {
    /// Files and folders, with no link in their paths.
    pub writable: Vec<OsString>,
    pub network: bool,
    /// The folders that the settings have added to `writable`, as they name them.
    pub listed: Vec<String>,
}

/// The confined job that a process is in.
#[derive(Debug, Clone)]
pub(crate) struct Enclosure {
    /// The pid of its keeper and that one's last argument, unless the job has lost its keeper.
    pub keeper: Option<(i32, String)>,
    pub is_masked: bool,
}

/// The ids that this process acts under.
pub(crate) fn user_and_group() -> (u32, u32) {
    (nix::unistd::geteuid().as_raw(), nix::unistd::getegid().as_raw())
}

/// Whether `path` is a file that we may run.
pub(crate) fn is_executable(path: &Path) -> bool {
    path.is_file() && nix::unistd::access(path, nix::unistd::AccessFlags::X_OK).is_ok()
}

/// The program `name` in the absolute folders of `PATH`, or else in the system's own.
pub(crate) fn find_on_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/bin".into(), "/bin".into()]);
    folders.map(|folder| folder.join(name)).find(|path| path.is_absolute() && is_executable(path))
}

/// The usual one, unless this is a container whose image has none that can be written.
pub(crate) fn temporary_folder() -> PathBuf {
    let is_writable =
        |path: &Path| nix::unistd::access(path, nix::unistd::AccessFlags::W_OK).is_ok();
    let (usual, in_memory) = (std::env::temp_dir(), Path::new("/dev/shm"));
    let is_missing = std::env::var_os("TMPDIR").is_none() && !is_writable(&usual);
    if is_missing && is_writable(in_memory) { in_memory.into() } else { usual }
}

/// Whether the error is a lack of file descriptors or memory, which may pass.
pub(crate) fn is_shortage(error: &std::io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM))
}

/// Starts a thread that takes no signal, so that each goes where the host expects it.
pub(crate) fn spawn_without_signals(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    before.thread_set_mask()?;
    spawned.map(drop)
}

/// A number that changes, in both processes, whenever this one forks.
pub(crate) fn forks() -> u64 {
    static FORKS: AtomicU64 = AtomicU64::new(0);
    static COUNTING: Once = Once::new();
    extern "C" fn count() {
        FORKS.fetch_add(1, Ordering::SeqCst);
    }
    // SAFETY: `count` only adds to an atomic, which is safe on either side of a fork.
    COUNTING.call_once(|| _ = unsafe { libc::pthread_atfork(None, Some(count), Some(count)) });
    FORKS.load(Ordering::SeqCst)
}

/// The value of `result`. Its error, which the caller can do nothing about, goes to the log.
pub(crate) fn log_failure<T>(action: impl Display, result: Result<T, impl Display>) -> Option<T> {
    result.inspect_err(|error| log::warn!("cannot {action}: {error}")).ok()
}

/// Who has the other end of a TCP connection within this machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(target_os = "macos", expect(dead_code))]
pub(crate) enum TcpPeer {
    /// This user, outside every confined job, or root.
    User,
    Confined,
    OtherUser,
    /// No process that we can look into has it.
    Hidden,
}
