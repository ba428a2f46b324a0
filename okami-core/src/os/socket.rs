//! Unix sockets in folders whose paths may be too long for a socket address.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::native::socket as native;

pub(crate) fn listen(folder: &Path, name: &str) -> io::Result<UnixListener> {
    native::by_short_path(folder, name, |path| UnixListener::bind(path))
}

pub(crate) fn connect(folder: &Path, name: &str) -> io::Result<UnixStream> {
    native::by_short_path(folder, name, |path| UnixStream::connect(path))
}

/// The address of a socket that belongs to no folder of ours.
pub(crate) fn named(name: &str) -> io::Result<SocketAddr> {
    native::named(name)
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

/// Sends a few `bytes` with a copy of `fd`, on a socket that has room for them.
pub(crate) fn send_with_fd(stream: &UnixStream, bytes: &[u8], fd: BorrowedFd) -> io::Result<()> {
    let (mut space, fds) = ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [fd]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&fds));
    let sent = sendmsg(stream, &[IoSlice::new(bytes)], &mut control, SendFlags::empty())?;
    if sent < bytes.len() { Err(io::ErrorKind::WriteZero.into()) } else { Ok(()) }
}

/// Reads a socket, and keeps a file descriptor that comes with the bytes.
pub(crate) struct FdReader<'a>(pub &'a UnixStream, pub Option<OwnedFd>);

impl Read for FdReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        #[cfg(target_os = "linux")]
        let flags = RecvFlags::CMSG_CLOEXEC;
        #[cfg(target_os = "macos")]
        let flags = RecvFlags::empty();
        let read = recvmsg(self.0, &mut [IoSliceMut::new(buffer)], &mut control, flags)?;
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(mut fds) = message {
                self.1 = fds.next();
            }
        }
        Ok(read.bytes)
    }
}
