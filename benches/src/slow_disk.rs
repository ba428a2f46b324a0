//! A keeper whose writes to the disk can be made to block, with no privileges. It needs `cc`.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::Result;

/// How long each write blocks.
pub(crate) const STALL_SECONDS: u64 = 2;

pub(crate) struct SlowDisk(TempDir);

impl SlowDisk {
    pub(crate) fn build() -> Result<SlowDisk> {
        let disk = SlowDisk(tempfile::tempdir()?);
        let (source, library) = (disk.0.path().join("slow.c"), disk.0.path().join("slow.so"));
        fs::write(&source, include_str!("slow_disk.c"))?;
        let mut cc = Command::new("cc");
        cc.args(["-O2", "-shared", "-fPIC", "-o"]).args([&library, &source]);
        cc.args([format!("-DFLAG={:?}", disk.flag()), format!("-DSECONDS={STALL_SECONDS}")]);
        if !cc.status().map_err(|error| format!("cannot run cc: {error}"))?.success() {
            return Err("cc failed".into());
        }
        let mut keeper =
            OpenOptions::new().write(true).create_new(true).mode(0o700).open(disk.keeper())?;
        // `okami` is linked statically and preloads nothing, so this program is the keeper.
        let program = std::env::current_exe()?;
        writeln!(keeper, "#!/bin/sh\nLD_PRELOAD={library:?} exec {program:?} \"$@\"")?;
        Ok(disk)
    }

    /// The program to keep jobs with.
    pub(crate) fn keeper(&self) -> PathBuf {
        self.0.path().join("keeper")
    }

    fn flag(&self) -> PathBuf {
        self.0.path().join("stalled")
    }

    /// Stalls the keeper's writes during `work`. Returns its value, and how many writes blocked.
    pub(crate) fn stalled<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, u64)> {
        fs::write(self.flag(), "")?;
        let value = work();
        let writes = self.flag().metadata()?.len();
        fs::remove_file(self.flag())?;
        Ok((value?, writes))
    }
}
