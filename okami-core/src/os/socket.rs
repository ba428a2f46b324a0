//! Unix sockets in folders whose paths may be too long for a socket address.

use std::fs::File;
use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use super::native;

pub(crate) fn listen(folder: &Path, name: &str) -> io::Result<UnixListener> {
    UnixListener::bind(native::short_path(&File::open(folder)?, name))
}

pub(crate) fn connect(folder: &Path, name: &str) -> io::Result<UnixStream> {
    UnixStream::connect(native::short_path(&File::open(folder)?, name))
}

/// Whether the other end is this same user, or root.
pub(crate) fn is_trusted(stream: &UnixStream) -> bool {
    native::peer_uid(stream).is_ok_and(|uid| uid == 0 || uid == nix::unistd::geteuid().as_raw())
}
