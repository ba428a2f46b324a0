//! Reaching a socket by a long path, and knowing its peer.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;

use nix::sys::socket::{getsockopt, sockopt};

/// Calls `act` with a path to `name` in `folder` that fits in an address, which holds 108 bytes.
pub(in crate::os) fn by_short_path<T>(
    folder: &Path,
    name: &str,
    act: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let folder = File::open(folder)?;
    act(format!("/proc/self/fd/{}/{name}", folder.as_raw_fd()).as_ref())
}

pub(in crate::os) fn peer_uid(stream: &UnixStream) -> io::Result<u32> {
    Ok(getsockopt(stream, sockopt::PeerCredentials)?.uid())
}

pub(in crate::os) fn pair() -> io::Result<(UnixStream, UnixStream)> {
    UnixStream::pair()
}

/// An abstract address, which takes no folder and goes with its listener.
pub(in crate::os) fn named(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(name)
}
