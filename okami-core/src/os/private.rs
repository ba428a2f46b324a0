//! Files that our children can open by name, and other users cannot.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use super::native::private::{Backing, OWN_DESCRIPTORS};

/// Where a confined child finds the files that it is lent, from the first on. Scripts pick descriptors
/// below 10, and 100 or 200 for locks.
const LENT_AS: RawFd = 213;
/// No environment is larger.
const MAX_BYTES: u64 = 4 << 20;

/// A file that only a keeper and its children can open. It is gone when the keeper exits.
#[derive(Debug)]
pub(crate) struct PrivateFile(Backing);

impl PrivateFile {
    pub(crate) fn new() -> io::Result<PrivateFile> {
        Backing::new().map(PrivateFile)
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.0.path()
    }

    /// Its path for a child that may not look into this process, and has been lent it.
    pub(crate) fn lent_path(index: RawFd) -> PathBuf {
        PathBuf::from(format!("{OWN_DESCRIPTORS}/{}", LENT_AS + index))
    }

    /// Call it after all else that prepares `command`.
    pub(crate) fn lend(&self, index: RawFd, command: &mut Command) {
        let own = self.0.open().map_err(|error| error.kind());
        let lend = move || {
            let own = own.as_ref().map_err(|&kind| kind)?;
            // SAFETY: the call takes only integers, and is made in the child.
            let lent = unsafe { libc::dup2(own.as_raw_fd(), LENT_AS + index) };
            Ok(nix::errno::Errno::result(lent).map(drop)?)
        };
        // SAFETY: `lend` makes one system call, and allocates nothing.
        unsafe { command.pre_exec(lend) };
    }

    pub(crate) fn get(&self) -> io::Result<Vec<u8>> {
        let file = self.0.open()?;
        let mut bytes = vec![0; file.metadata()?.len().min(MAX_BYTES) as usize];
        file.read_exact_at(&mut bytes, 0).map(|()| bytes)
    }

    pub(crate) fn set(&self, bytes: &[u8]) -> io::Result<()> {
        let file = self.0.open()?;
        file.write_all_at(bytes, 0)?;
        file.set_len(bytes.len() as u64)
    }
}

/// A pipe on which a child waits for the keeper's answer.
#[derive(Debug)]
pub(crate) struct PrivatePipe {
    pub file: PrivateFile,
    /// Both ends, so that neither we nor the child ever block on opening it.
    ends: File,
}

impl PrivatePipe {
    pub(crate) fn new() -> io::Result<PrivatePipe> {
        let file = PrivateFile(Backing::pipe()?);
        Ok(PrivatePipe { ends: file.0.open()?, file })
    }

    /// Sends `line`, in place of any that the child never came for.
    pub(crate) fn send(&self, line: &str) {
        self.clear();
        if !line.is_empty() {
            super::system::log_failure("answer the shell", (&self.ends).write(line.as_bytes()));
        }
    }

    fn clear(&self) {
        let _ = (&self.ends).read(&mut [0; 64]);
    }
}
