//! A client's connection, to which any thread can write without blocking.

use std::collections::VecDeque;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use crate::os::Enclosure;
use crate::os::poll::Waker;
use crate::protocol::{self, FrameKind, GREETING};
use crate::session::{Recipient, Snapshot};
use crate::{Result, os};

/// A viewer gets its output in frames of this size at most.
const DATA_BYTES: usize = 1 << 20;

pub(crate) struct Peer {
    pub socket: UnixStream,
    /// The confined job that it is in. It is asked at once, before its pid can be someone else's.
    pub enclosure: Option<Enclosure>,
    /// What the socket has had no room for.
    unsent: Mutex<VecDeque<u8>>,
    waker: Arc<Waker>,
}

impl Peer {
    /// `waker` is woken when the loop has to go on sending.
    pub(super) fn new(socket: UnixStream, waker: Arc<Waker>) -> Peer {
        let enclosure = os::enclosure_of(&socket);
        let peer = Peer { socket, enclosure, unsent: Mutex::default(), waker };
        peer.send(GREETING);
        peer
    }

    pub(crate) fn answer(&self, request: u64, reply: &Result<impl Serialize>) {
        self.send(&protocol::encode_message(request, reply));
    }

    /// Sends what there is room for, and returns whether that was all.
    pub(super) fn flush(&self) -> bool {
        let mut unsent = self.unsent.lock();
        while !unsent.is_empty()
            && let Ok(sent @ 1..) = os::socket::send(&self.socket, unsent.as_slices().0)
        {
            unsent.drain(..sent);
        }
        if unsent.is_empty() {
            *unsent = VecDeque::new();
        }
        unsent.is_empty()
    }

    pub(super) fn has_unsent(&self) -> bool {
        !self.unsent.lock().is_empty()
    }

    fn send(&self, bytes: &[u8]) {
        let mut unsent = self.unsent.lock();
        let sent =
            if unsent.is_empty() { os::socket::send(&self.socket, bytes).unwrap_or(0) } else { 0 };
        if sent < bytes.len() {
            unsent.extend(&bytes[sent..]);
            self.waker.wake();
        }
    }
}

impl AsFd for Peer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Recipient for Peer {
    fn reply(&self, request: u64, reply: Result<Snapshot>) {
        self.answer(request, &reply);
    }

    fn draw(&self, request: u64, bytes: &[u8]) {
        let mut frames = Vec::with_capacity(bytes.len() + 16);
        bytes
            .chunks(DATA_BYTES)
            .for_each(|part| protocol::encode(&mut frames, request, FrameKind::Data, part));
        self.send(&frames);
    }
}
