//! Everything that faces the kernel, behind safe functions.
//!
//! `linux` and `macos` have the same modules and items, and the rest reaches them as `native`.
#![allow(unsafe_code)]

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("Okami runs on Linux and macOS only");

mod activity;
mod addressees;
pub(crate) mod child;
pub(crate) mod container;
mod foreground;
#[cfg(target_os = "linux")]
mod linux;
pub(crate) mod lock;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(all(test, target_os = "linux"))]
#[path = "macos/layout.rs"]
mod macos_layout;
pub(crate) mod pipe;
pub(crate) mod poll;
mod private;
mod process;
pub(crate) mod pty;
pub(crate) mod room;
pub(crate) mod signal;
pub(crate) mod socket;
mod stat;
pub(crate) mod tree;
pub(crate) mod usage;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use linux as native;
#[cfg(target_os = "macos")]
use macos as native;
pub(crate) use native::alarm::Alarm;
pub(crate) use native::handle::ProcessHandle;
pub(crate) use native::mask::{mask, peer_is_masked};
pub(crate) use native::notify::{FileWatch, signal_on_deletion};
pub(crate) use native::shell::{is_reading_script, relays_at_work};
pub(crate) use native::table::working_folder;
pub(crate) use native::{UTF8_LOCALE, become_keeper, file_in_memory, own_executable, path_of};
pub(crate) use private::{PrivateFile, PrivatePipe};
pub(crate) use process::{Identity, boot as boot_id, environment};

/// The name that a keeper has in the kernel's process table.
pub(crate) const KEEPER_NAME: &str = "okami-keeper";

/// What an isolated job is not to see or change. No path has a link in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MaskedPaths {
    /// An empty file, which shows in place of each of `files`.
    pub blank: OsString,
    pub files: Vec<OsString>,
    /// These show as `/dev/null`, which git will not commit as it would an empty file.
    pub tracked: Vec<OsString>,
    /// These show as empty.
    pub folders: Vec<OsString>,
    pub read_only: Vec<OsString>,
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

/// Whether an error says that this process has run out of something, and nothing of what it asked for.
pub(crate) fn is_shortage(error: &std::io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::ENOMEM))
}
