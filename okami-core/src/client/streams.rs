//! The caller's end of an exact job's stdout and stderr.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::model::OutputStream;
use crate::os::Host;
use crate::os::poll::deadline;
use crate::pending::{Pending, Source};
use crate::protocol::streams::{CANCEL, HEADER_BYTES, Header};

/// After this much, a read returns, so that its caller can see to a cancel or a limit.
const TURN_BYTES: u64 = 1 << 20;

/// Dropping it before the end of the streams kills the job.
#[derive(Debug)]
pub(crate) struct StreamReader {
    socket: Arc<Socket>,
    /// A fork of the host that drops its copy must not end the job.
    host: Host,
    header: Vec<u8>,
    /// The part that is being read, and how much of it is to come.
    part: Option<(OutputStream, u64)>,
    pub end: Option<End>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum End {
    /// With the number of secrets that have been hidden.
    Whole(u64),
    /// The keeper has died.
    Broken,
}

#[derive(Debug)]
struct Socket {
    stream: UnixStream,
    is_readable: AtomicBool,
}

impl AsFd for Socket {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.as_fd()
    }
}

impl Source for Socket {
    fn take_in(&self) {
        self.is_readable.store(true, Ordering::SeqCst);
    }
}

impl StreamReader {
    pub(crate) fn new(stream: UnixStream) -> io::Result<StreamReader> {
        let socket = Arc::new(Socket { stream, is_readable: false.into() });
        let (host, header) = (Host::current(), Vec::new());
        let reader = StreamReader { socket, host, header, part: None, end: None };
        reader.socket.stream.set_nonblocking(true).map(|()| reader)
    }

    /// Finishes once a read may give more.
    pub(crate) fn readable(&self) -> Pending<()> {
        let socket = Arc::clone(&self.socket);
        socket.is_readable.store(false, Ordering::SeqCst);
        Pending::blocked(Some(socket.clone()), deadline(Duration::MAX), move || {
            socket.is_readable.load(Ordering::SeqCst)
        })
    }

    /// Takes what has come, without blocking. Each part is appended to the buffer that `place` gives
    /// from `sink`.
    pub(crate) fn read<S>(
        &mut self,
        sink: &mut S,
        place: fn(&mut S, OutputStream) -> &mut Vec<u8>,
    ) {
        let mut taken = 0;
        while self.end.is_none() && taken < TURN_BYTES {
            let (into, wanted) = match self.part {
                Some((stream, left)) => (place(sink, stream), left),
                None => {
                    let left = HEADER_BYTES - self.header.len();
                    (&mut self.header, left as u64)
                }
            };
            let before = into.len();
            let read = (into.try_reserve(wanted as usize).map_err(io::Error::from))
                .and_then(|()| (&self.socket.stream).take(wanted).read_to_end(into));
            let count = (into.len() - before) as u64;
            taken += count;
            self.part =
                self.part.map(|(stream, left)| (stream, left - count)).filter(|it| it.1 > 0);
            if let Ok(header) = self.header[..].try_into() {
                self.header.clear();
                match Header::decode(header) {
                    Header::Part(stream, length) => self.part = Some((stream, length)),
                    Header::End(secrets) => self.end = Some(End::Whole(secrets)),
                }
            }
            match read {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
                _ if count < wanted => self.cancel(),
                _ => {}
            }
        }
    }

    /// Kills the job, unless its streams have ended.
    pub(crate) fn cancel(&mut self) {
        if self.end.is_none() && self.host.is_current() {
            // This fails only if the keeper has gone.
            _ = (&self.socket.stream).write(CANCEL);
            _ = self.socket.stream.shutdown(std::net::Shutdown::Both);
        }
        self.end.get_or_insert(End::Broken);
    }
}

impl Drop for StreamReader {
    fn drop(&mut self) {
        self.cancel();
    }
}
