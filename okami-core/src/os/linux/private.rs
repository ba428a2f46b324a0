//! A file that our children can open by name and that is never on a disk.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use nix::sys::memfd::{MFdFlags, memfd_create};

/// It goes with this process, however that ends.
#[derive(Debug)]
pub(crate) struct PrivateFile(File);

impl PrivateFile {
    pub(crate) fn new() -> io::Result<PrivateFile> {
        Ok(PrivateFile(memfd_create("okami", MFdFlags::MFD_CLOEXEC)?.into()))
    }

    pub(crate) fn path(&self) -> PathBuf {
        PathBuf::from(format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd()))
    }

    pub(crate) fn set(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all_at(bytes, 0)?;
        self.0.set_len(bytes.len() as u64)
    }
}
