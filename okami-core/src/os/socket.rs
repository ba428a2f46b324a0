//! Unix sockets in folders whose paths may be too long for a socket address.

use std::io::{self, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use super::native::socket as native;

pub(crate) fn listen(folder: &Path, name: &str) -> io::Result<UnixListener> {
    native::by_short_path(folder, name, |path| UnixListener::bind(path))
}

pub(crate) fn connect(folder: &Path, name: &str) -> io::Result<UnixStream> {
    native::by_short_path(folder, name, |path| UnixStream::connect(path))
}

/// Our end of a new connection, and the end for a child.
pub(crate) fn pair() -> io::Result<(UnixStream, UnixStream)> {
    native::pair()
}

/// Whether the other end is this same user, or root.
pub(crate) fn is_trusted(stream: &UnixStream) -> bool {
    native::peer_uid(stream).is_ok_and(|uid| uid == 0 || uid == nix::unistd::geteuid().as_raw())
}

/// Sends what a socket that never blocks has room for, and returns how much that was.
pub(crate) fn send(mut stream: &UnixStream, bytes: &[u8]) -> io::Result<usize> {
    match stream.write(bytes) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) =>
        {
            Ok(0)
        }
        sent => sent,
    }
}
