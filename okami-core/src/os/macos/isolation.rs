//! The refusals to confine or mask a job, which take Landlock or a mount namespace.

use std::io;
use std::net::SocketAddrV4;
use std::os::unix::net::UnixStream;
use std::process::Command;

use crate::os::{Confinement, Enclosure, MaskedPaths, TcpPeer};

fn unsupported() -> io::Result<()> {
    let cause = "macOS has neither Landlock nor mount namespaces; use the backend docker";
    Err(io::Error::new(io::ErrorKind::Unsupported, cause))
}

pub(crate) fn has_landlock() -> bool {
    false
}

pub(crate) fn limit_writes(_: &mut Command, _: &Confinement) -> io::Result<()> {
    unsupported()
}

pub(crate) fn deny_network(_: &mut Command) -> io::Result<()> {
    unsupported()
}

pub(crate) fn mask(_: &mut Command, _: &MaskedPaths, _: Option<&Confinement>) -> io::Result<()> {
    unsupported()
}

pub(crate) fn can_mask() -> bool {
    false
}

/// Where nothing can be confined, nothing is marked or inside.
pub(crate) fn mark(_: &mut Command, _masked: bool) {}

pub(crate) fn own_enclosure() -> Option<Enclosure> {
    None
}

pub(crate) fn enclosure_of(_: &UnixStream) -> Option<Enclosure> {
    None
}

pub(crate) fn is_confined() -> bool {
    false
}

/// Nor is the connection's user looked up, so here a code or a token alone lets one in.
pub(crate) fn tcp_peer(_client: SocketAddrV4, _server: SocketAddrV4) -> TcpPeer {
    TcpPeer::User
}
