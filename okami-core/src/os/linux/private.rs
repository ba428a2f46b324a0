//! A file that our children can open by name and that is never on a disk.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use nix::sys::memfd::{MFdFlags, memfd_create};

/// Where a masked child finds the files that it is lent, from the first on. Scripts pick descriptors
/// below 10, and 100 or 200 for locks.
const LENT_AS: RawFd = 213;
/// No environment is larger.
const MOST_BYTES: u64 = 4 << 20;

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

    /// Its path for a child that may not look into this process, and has been lent it.
    pub(crate) fn lent_path(index: RawFd) -> PathBuf {
        PathBuf::from(format!("/proc/self/fd/{}", LENT_AS + index))
    }

    /// Call it after all else that prepares `command`, and keep the file until that has started.
    pub(crate) fn lend(&self, index: RawFd, command: &mut Command) {
        let own = self.0.as_raw_fd();
        let lend = move || {
            // SAFETY: the call takes only integers, and is made in the child.
            let lent = unsafe { libc::dup2(own, LENT_AS + index) };
            Ok(nix::errno::Errno::result(lent).map(drop)?)
        };
        // SAFETY: `lend` makes one system call.
        unsafe { command.pre_exec(lend) };
    }

    pub(crate) fn get(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.0.metadata()?.len().min(MOST_BYTES) as usize];
        self.0.read_exact_at(&mut bytes, 0).map(|()| bytes)
    }

    pub(crate) fn set(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all_at(bytes, 0)?;
        self.0.set_len(bytes.len() as u64)
    }
}
