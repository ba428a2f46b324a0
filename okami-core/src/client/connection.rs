//! A connection to a keeper, and the requests that are under way on it.

use std::collections::HashMap;
use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::pool::{Idle, Pool};
use crate::os::{self, Host, Identity, log_failure, poll};
use crate::pending::{self, Pending, Source};
use crate::protocol::{self, Frame, FrameReader, GREETING, Message};
use crate::session::Snapshot;
use crate::store::SOCKET;
use crate::{Result, interrupt};

/// A keeper that is this late with an answer is taken to be stuck.
pub(super) const LATE: Duration = Duration::from_secs(5);

/// The outer error is the connection's; the inner one is the keeper's refusal.
pub(super) type Answer = io::Result<Result<Snapshot>>;

#[derive(Debug)]
pub(super) struct Connection {
    socket: Arc<UnixStream>,
    /// The process that made it. A fork that drops its copy must cancel nothing.
    host: Host,
    /// Keeps two threads' frames apart, and has what is to go before the next.
    sending: Mutex<&'static [u8]>,
    incoming: Mutex<Incoming>,
    /// Where it goes when nobody uses it, with the folder and the forks of an [`Idle`].
    pool: Option<(Pool, PathBuf, u64)>,
}

#[derive(Debug, Default)]
struct Incoming {
    frames: FrameReader,
    last_request: u64,
    /// What has come for each request that is under way.
    inboxes: HashMap<u64, Vec<Frame>>,
    /// Why nothing more will come.
    broken: Option<String>,
    /// Its keeper is about to exit.
    is_spent: bool,
}

impl Connection {
    /// One for a single user.
    pub(super) fn over(socket: UnixStream) -> io::Result<Connection> {
        socket.set_nonblocking(true)?;
        let (socket, host, sending) = (Arc::new(socket), Host::current(), Mutex::new(GREETING));
        Ok(Connection { socket, host, sending, incoming: Mutex::default(), pool: None })
    }

    /// To the keeper of the record in `folder`: one that other calls share, an idle one, or a new one.
    pub(super) fn to(folder: &Path, pool: Option<&Pool>) -> io::Result<Arc<Connection>> {
        let open = || {
            let forks = os::forks();
            let mut connection = match pool.and_then(|pool| pool.take(folder)) {
                Some(Idle { socket, frames, last_request, .. }) => {
                    let incoming =
                        Mutex::new(Incoming { frames, last_request, ..Incoming::default() });
                    Connection {
                        socket,
                        host: Host::current(),
                        sending: Mutex::default(),
                        incoming,
                        pool: None,
                    }
                }
                None => Connection::over(os::socket::connect(folder, SOCKET)?)?,
            };
            connection.pool = pool.map(|pool| (pool.clone(), folder.to_owned(), forks));
            Ok(Arc::new(connection))
        };
        pending::shared(
            &folder.to_string_lossy(),
            |it: &Connection| it.incoming.lock().broken.is_none(),
            open,
        )
    }

    /// Begins a request.
    pub(super) fn call(self: &Arc<Self>, message: &Message) -> io::Result<Call> {
        let mut incoming = self.incoming.lock();
        incoming.last_request += 1;
        let request = incoming.last_request;
        incoming.inboxes.insert(request, Vec::new());
        drop(incoming);
        let call = Call {
            connection: Arc::clone(self),
            request,
            is_stream: message.is_stream(),
            is_open: true,
        };
        call.send(message).map(|()| call)
    }

    /// Sends whole frames. It fails if the keeper takes nothing of them for `timeout`.
    pub(super) fn send(&self, frames: &[u8], timeout: Duration) -> io::Result<()> {
        let mut first = self.sending.lock();
        let bytes = [std::mem::take(&mut *first), frames].concat();
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            rest = &rest[os::socket::send(&self.socket, rest).inspect_err(|_| self.close())?..];
            if !rest.is_empty()
                && !poll::writable(self.as_fd(), poll::deadline(timeout)).unwrap_or(false)
            {
                self.close();
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
        Ok(())
    }

    /// Ends it for both sides, unless this is a fork. What has come already can still be read.
    pub(super) fn close(&self) {
        if self.host.is_current() {
            self.incoming.lock().is_spent = true;
            // macOS refuses if the other side was first.
            let _ = self.socket.shutdown(Shutdown::Both);
        }
    }
}

impl AsFd for Connection {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Source for Connection {
    fn take_in(&self) {
        let (mut incoming, mut frames) = (self.incoming.lock(), Vec::new());
        if let Err(error) = incoming.frames.read(&*self.socket, &mut frames) {
            incoming.broken.get_or_insert(error.to_string());
        }
        // The rest are late answers to requests that were cancelled.
        for frame in frames {
            if let Some(inbox) = incoming.inboxes.get_mut(&frame.request) {
                inbox.push(frame);
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let Incoming { frames, last_request, broken, is_spent, .. } =
            std::mem::take(self.incoming.get_mut());
        if let Some((pool, folder, forks)) =
            self.pool.take().filter(|_| broken.is_none() && !is_spent)
        {
            pool.put(Idle {
                folder,
                forks,
                socket: Arc::clone(&self.socket),
                frames,
                last_request,
            });
        }
    }
}

/// One request. Dropping it cancels whatever is left of it.
#[derive(Debug)]
pub(super) struct Call {
    pub connection: Arc<Connection>,
    pub request: u64,
    is_stream: bool,
    is_open: bool,
}

impl Call {
    pub(super) fn send(&self, message: &Message) -> io::Result<()> {
        self.connection.send(&protocol::encode_message(self.request, message), LATE)
    }

    /// Ends it with this message in place of a cancellation. `None` leaves it to the keeper.
    pub(super) fn finish(mut self, last: Option<&Message>) {
        log_failure("finish a request", last.map_or(Ok(()), |last| self.send(last)));
        self.is_open = false;
    }

    /// The frames that have come. With none, it fails if none ever will.
    pub(super) fn take(&self) -> io::Result<Vec<Frame>> {
        let mut incoming = self.connection.incoming.lock();
        let frames =
            incoming.inboxes.get_mut(&self.request).map(std::mem::take).unwrap_or_default();
        incoming
            .broken
            .as_deref()
            .filter(|_| frames.is_empty())
            .map_or(Ok(frames), |why| Err(io::Error::other(why)))
    }

    /// Finishes once there is something to take, or at `until`.
    pub(super) fn arrival(&self, until: Instant) -> Pending<()> {
        let (connection, request) = (Arc::clone(&self.connection), self.request);
        Pending::blocked(Some(self.connection.clone()), until, move || {
            let incoming = connection.incoming.lock();
            incoming.broken.is_some()
                || incoming.inboxes.get(&request).is_none_or(|it| !it.is_empty())
        })
    }

    /// The newest answer, once there is one. It is given up at `until`, or if `keeper` gets stopped.
    pub(super) fn answer(
        mut self,
        until: Instant,
        keeper: Option<Identity>,
    ) -> Pending<(Call, Answer)> {
        let look_at = if keeper.is_some() { until.min(Instant::now() + LATE) } else { until };
        self.arrival(look_at).then(move |()| {
            let answer = match self.take().map(|mut frames| frames.pop()) {
                Ok(Some(frame)) => Ok(frame.parse::<Result<Snapshot>>().flatten()),
                Err(error) => Err(error),
                Ok(None) if Instant::now() >= until => Err(io::ErrorKind::TimedOut.into()),
                Ok(None) if keeper.as_ref().is_some_and(Identity::is_stopped) => {
                    Err(io::Error::other("it was stopped, and may yet do what it was asked"))
                }
                Ok(None) => return Ok(self.answer(until, keeper)),
            };
            if let Ok(answer) = &answer {
                let is_over = answer.as_ref().is_ok_and(|snapshot| snapshot.status.is_over());
                self.connection.incoming.lock().is_spent |= is_over;
                self.is_open = self.is_stream && answer.is_ok();
            }
            Ok(Pending::ready(Ok((self, answer))))
        })
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if !self.connection.host.is_current() {
            return;
        }
        self.connection.incoming.lock().inboxes.remove(&self.request);
        if self.is_open {
            // It fails if the keeper has gone, and with it the request.
            let _ = self.send(&Message::Cancel);
        }
    }
}

/// Waits for the first answer to a `call` that may have failed to begin.
pub(super) fn first_answer(
    call: impl FnOnce() -> io::Result<Call>,
    timeout: Duration,
    keeper: Option<Identity>,
) -> Pending<io::Result<(Call, Result<Snapshot>)>> {
    Pending::begin(|| {
        interrupt::check()?;
        Ok(match call() {
            Ok(call) => call
                .answer(poll::deadline(timeout), keeper)
                .map(|(call, answer)| Ok(answer.map(|it| (call, it)))),
            Err(error) => Pending::ready(Ok(Err(error))),
        })
    })
}
