//! The refusal to mask a job, which takes a mount namespace.

use std::ffi::OsStr;
use std::io;
use std::os::unix::net::UnixStream;
use std::process::Command;

use crate::os::MaskedPaths;

pub(crate) fn mask(_: &mut Command, _: &MaskedPaths, _cwd: &OsStr) -> io::Result<()> {
    let cause = "macOS has no mount namespaces; use the backend docker";
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

/// Where nothing can be masked, no peer is.
pub(crate) fn peer_is_masked(_: &UnixStream, _blank: &str) -> bool {
    false
}
