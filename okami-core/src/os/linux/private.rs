//! Where a private file's bytes are: in memory, and never on a disk.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use nix::sys::memfd::{MFdFlags, memfd_create};

/// The folder in which a process finds its own descriptors.
pub(in crate::os) const OWN_DESCRIPTORS: &str = "/proc/self/fd";

#[derive(Debug)]
pub(in crate::os) struct Backing(File);

impl Backing {
    pub(in crate::os) fn new() -> io::Result<Backing> {
        Ok(Backing(memfd_create("okami", MFdFlags::MFD_CLOEXEC)?.into()))
    }

    /// A pipe that is open at both ends, and never blocks us.
    pub(in crate::os) fn pipe() -> io::Result<Backing> {
        let (reader, _writer) = io::pipe()?;
        let mut options = OpenOptions::new();
        options.read(true).write(true).custom_flags(libc::O_NONBLOCK);
        options.open(format!("{OWN_DESCRIPTORS}/{}", reader.as_raw_fd())).map(Backing)
    }

    pub(in crate::os) fn path(&self) -> PathBuf {
        PathBuf::from(format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd()))
    }

    pub(in crate::os) fn open(&self) -> io::Result<File> {
        self.0.try_clone()
    }
}
