//! A viewer's connection to a keeper, or to a session in the host.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::connection::{Call, Connection, LATE};
use super::reader::Reader;
use super::viewer::{Attachment, Viewer, viewer_has_ended};
use crate::os::poll;
use crate::pending::{Pending, Source};
use crate::protocol::{self, FrameKind, Message};
use crate::session::{Attach, Request, Snapshot};
use crate::{Result, Screen};

/// Keys go in frames of this size at most.
const KEY_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub(crate) struct KeeperAttachment {
    call: Call,
    reader: Option<Reader>,
    output: Mutex<Output>,
}

#[derive(Debug, Default)]
struct Output {
    unread: Vec<u8>,
    /// Set once no more will come, to the keeper's last word.
    end: Option<io::Result<Result<()>>>,
}

impl KeeperAttachment {
    /// Returns once the first repaint has come. The outer error is the connection's.
    pub(crate) fn attach(
        socket: UnixStream,
        attach: Attach,
        reader: Option<Reader>,
    ) -> io::Result<Result<Viewer>> {
        if let Err(error) = Screen::with_history(attach.size.0, attach.size.1, 0) {
            return Ok(Err(error));
        }
        let call =
            Arc::new(Connection::over(socket)?).call(&Message::Request(Request::Attach(attach)))?;
        let viewer = KeeperAttachment { call, reader, output: Mutex::default() };
        let mut output = viewer.output.lock();
        viewer.receive(&mut output, Instant::now() + LATE);
        if output.unread.is_empty() {
            let end = output.end.take().unwrap_or(Err(io::ErrorKind::TimedOut.into()))?;
            return Ok(end.and(Err(viewer_has_ended())));
        }
        drop(output);
        Ok(Viewer::new(viewer, attach))
    }

    /// Blocks until there is something in `output`, or `until`.
    fn receive(&self, output: &mut Output, until: Instant) {
        let connection = &self.call.connection;
        loop {
            for frame in self
                .call
                .take()
                .map_err(|error| _ = output.end.get_or_insert(Err(error)))
                .unwrap_or_default()
            {
                match frame.kind {
                    FrameKind::Data => output.unread.extend(frame.body),
                    FrameKind::Message => {
                        output.end = Some(Ok(frame.parse::<Result<Snapshot>>().flatten().map(drop)))
                    }
                }
            }
            let has_news = !output.unread.is_empty() || output.end.is_some();
            if has_news || matches!(poll::readable(&[connection.as_fd()], Some(until)), Ok(None)) {
                return;
            }
            connection.take_in();
        }
    }

    fn send(&self, frame: &[u8]) -> Result<()> {
        if self.output.try_lock().is_some_and(|output| output.end.is_some()) {
            return Err(viewer_has_ended());
        }
        self.call.connection.send(frame, Duration::MAX).map_err(|_| viewer_has_ended())
    }
}

impl Attachment for KeeperAttachment {
    fn read(&self, until: Instant) -> Option<Vec<u8>> {
        let Some(mut output) = self.output.try_lock_until(until) else { return Some(Vec::new()) };
        self.receive(&mut output, until);
        let bytes = std::mem::take(&mut output.unread);
        if bytes.is_empty() {
            return output.end.is_none().then_some(bytes);
        }
        self.reader.iter().try_for_each(Reader::check).ok().map(|()| bytes)
    }

    fn readable(&self, until: Instant) -> Pending<()> {
        let has_news = |output: &Output| !output.unread.is_empty() || output.end.is_some();
        match self.output.try_lock().is_some_and(|output| has_news(&output)) {
            true => Pending::ready(Ok(())),
            false => self.call.arrival(until),
        }
    }

    fn send_keys(&self, keys: &[u8]) -> Result<()> {
        let (mut frames, request) = (Vec::new(), self.call.request);
        keys.chunks(KEY_BYTES)
            .for_each(|part| protocol::encode(&mut frames, request, FrameKind::Data, part));
        self.send(&frames)
    }

    fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.send(&protocol::encode_message(self.call.request, &Message::Resize(cols, rows)))
    }

    fn detach(&self) {
        self.call.connection.close();
    }
}
