//! The socket at which a session is found again.

use std::io;
use std::os::unix::net::{UnixListener, UnixStream};

use sha2::{Digest, Sha256};

use crate::os;

/// Anyone can list sockets, so the name tells nothing of the token.
fn name(token: &str) -> String {
    let hash = Sha256::digest(token);
    hash.iter().take(12).fold("okami-session-".to_owned(), |name, byte| format!("{name}{byte:02x}"))
}

pub(super) fn listen(token: &str) -> io::Result<UnixListener> {
    UnixListener::bind_addr(&os::socket::named(&name(token))?)
}

/// The session of this token, if it is still there.
pub(super) fn find(token: &str) -> Option<UnixStream> {
    let socket = os::socket::named(&name(token)).and_then(|it| UnixStream::connect_addr(&it));
    socket.ok().filter(is_ours)
}

/// A session acts as the person, so a confined job can neither use one nor pass for one.
pub(super) fn is_ours(socket: &UnixStream) -> bool {
    os::socket::is_trusted(socket) && os::enclosure_of(socket).is_none()
}

/// Compares in a time that tells nothing.
pub(super) fn is_same(token: &str, other: &str) -> bool {
    Sha256::digest(token) == Sha256::digest(other)
}
