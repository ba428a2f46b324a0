//! Taking connections, also when descriptors have run out.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::os;
use crate::store::SOCKET;

/// After a failure, trying again at once would only spin.
const PAUSE: Duration = Duration::from_millis(100);

pub(super) struct Listener {
    socket: UnixListener,
    /// Given up in order to hang up on a client for whom there is no descriptor. That client then
    /// reads the disk, where else it would wait in vain.
    spare: Option<UnixListener>,
    pub paused_until: Option<Instant>,
}

impl Listener {
    pub(super) fn new(folder: &Path) -> io::Result<Listener> {
        let socket = os::socket::listen(folder, SOCKET)?;
        socket.set_nonblocking(true)?;
        Ok(Listener { spare: socket.try_clone().ok(), socket, paused_until: None })
    }

    /// What to poll, unless it pauses.
    pub(super) fn fd(&mut self, now: Instant) -> Option<BorrowedFd<'_>> {
        self.paused_until.take_if(|until| *until <= now);
        self.paused_until.is_none().then(|| self.socket.as_fd())
    }

    /// The next client, if that is this user or root.
    pub(super) fn accept(&mut self) -> Option<UnixStream> {
        let client = match self.socket.accept() {
            Ok((client, _)) => Some(client),
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::ConnectionAborted
                ) =>
            {
                None
            }
            Err(error) => {
                log::warn!("cannot take a connection: {error}");
                let has_hung_up =
                    self.spare.take().map(drop).is_some() && self.socket.accept().is_ok();
                self.paused_until = (!has_hung_up).then(|| Instant::now() + PAUSE);
                None
            }
        };
        self.spare = self.spare.take().or_else(|| self.socket.try_clone().ok());
        client.filter(os::socket::is_trusted)
    }
}
