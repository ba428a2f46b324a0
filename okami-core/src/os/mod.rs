//! Everything that faces the kernel, behind safe functions.
//!
//! `linux` and `macos` have the same modules and items, and the rest reaches them as `native`.
#![allow(unsafe_code)]

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("Okami runs on Linux and macOS only");

mod activity;
pub(crate) mod child;
pub(crate) mod container;
mod entry;
pub(crate) mod file;
mod host;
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
mod recipients;
pub(crate) mod room;
pub(crate) mod signal;
pub(crate) mod socket;
mod stat;
mod system;
mod termios;
pub(crate) mod tree;
pub(crate) mod usage;

pub(crate) use host::Host;
#[cfg(target_os = "linux")]
use linux as native;
#[cfg(target_os = "macos")]
use macos as native;
pub(crate) use native::alarm::Alarm;
pub(crate) use native::isolation::{
    can_mask, deny_network, enclosure_of, has_landlock, is_confined, limit_writes, mark, mask,
    own_enclosure, tcp_peer,
};
pub(crate) use native::notify::{FileWatch, signal_on_deletion};
pub(crate) use native::shell::{is_reading_script, relays_at_work};
pub(crate) use native::table::working_folder;
pub(crate) use native::{
    UTF8_LOCALE, become_subreaper, file_in_memory, own_executable, path_of, take_own_scope,
};
pub(crate) use private::{PrivateFile, PrivatePipe};
pub(crate) use process::{Identity, ProcessHandle, boot as boot_id, environment};
pub(crate) use system::{
    Confinement, Enclosure, KEEPER_NAME, MaskedPaths, TcpPeer, find_on_path, forks, is_executable,
    is_shortage, log_failure, temporary_folder, user_and_group,
};
