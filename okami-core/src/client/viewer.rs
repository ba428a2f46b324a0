//! The person's side of a terminal, for a host that draws one.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::connection::{Call, Connection, LATE};
use super::reader::Reader;
use crate::os::poll;
use crate::pending::{Pending, Source};
use crate::protocol::{self, FrameKind, Message};
use crate::session::{Attach, Request, Snapshot};
use crate::{Error, ErrorCode, Modes, Result, Screen};

/// Keys go in frames of this size at most.
const KEY_BYTES: usize = 16 << 10;

/// Turns off whatever a program may have turned on. CAN first, to end a sequence that was cut short.
const RESET: &str = "\x18\x1b[r\x1b[m\x1b(B\x0f\x1b>\x1b[4;20l\x1b[?1;5;6;9;45;1000;1002;1003;1004;1005;1006;1015;1016;2004;2026l\
                     \x1b[?7;25h\x1b[0 q\x1b[>4;0m";

/// The person's side of a terminal: output to draw, and a way to send their keys.
///
/// Share it between a thread that reads and one that sends. Dropping it detaches.
///
/// ```
/// use okami_core::{Attach, Screen, Session};
///
/// let session = Session::builder("read; echo \"you typed $REPLY\"").spawn()?;
/// let viewer = session.attach(Attach::new(80, 24))?;
/// viewer.send_keys(b"hi\r")?;
///
/// let mut drawn = Screen::new(80, 24)?;
/// while let Some(bytes) = viewer.read() {
///     drawn.feed(&bytes);
/// }
/// assert_eq!(drawn.tail(2), "hi\nyou typed hi");
/// # Ok::<(), okami_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Viewer {
    call: Call,
    read_only: bool,
    reader: Option<Reader>,
    output: Mutex<Output>,
    /// What the viewer's terminal has been told, so that it can be undone with no keeper alive.
    mirror: Mutex<Screen>,
}

#[derive(Debug, Default)]
struct Output {
    unread: Vec<u8>,
    /// Set once no more will come, to the keeper's last word.
    end: Option<io::Result<Result<()>>>,
}

impl Viewer {
    /// Returns once the first repaint has come. The outer error is the connection's.
    pub(crate) fn attach(
        socket: UnixStream,
        attach: Attach,
        reader: Option<Reader>,
    ) -> io::Result<Result<Viewer>> {
        let mirror = match Screen::with_history(attach.size.0, attach.size.1, 0) {
            Ok(screen) => Mutex::new(screen),
            Err(error) => return Ok(Err(error)),
        };
        let call =
            Arc::new(Connection::over(socket)?).call(&Message::Request(Request::Attach(attach)))?;
        let viewer =
            Viewer { call, read_only: attach.read_only, reader, output: Mutex::default(), mirror };
        let mut output = viewer.output.lock();
        viewer.receive(&mut output, Instant::now() + LATE);
        if output.unread.is_empty() {
            let end = output.end.take().unwrap_or(Err(io::ErrorKind::TimedOut.into()))?;
            return Ok(end.and(Err(ended())));
        }
        drop(output);
        Ok(Ok(viewer))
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

    /// Finishes once a read would not block, or at `until`.
    pub(crate) fn readable(&self, until: Instant) -> Pending<()> {
        let has_news = |output: &Output| !output.unread.is_empty() || output.end.is_some();
        match self.output.try_lock().is_some_and(|output| has_news(&output)) {
            true => Pending::ready(Ok(())),
            false => self.call.arrival(until),
        }
    }

    fn send(&self, frame: &[u8]) -> Result<()> {
        if self.output.try_lock().is_some_and(|output| output.end.is_some()) {
            return Err(ended());
        }
        self.call.connection.send(frame, Duration::MAX).map_err(|_| ended())
    }

    /// Blocks until there are bytes to draw. `None` once the process has ended or the viewer has
    /// detached.
    ///
    /// The first bytes repaint the whole screen, and so do the next after falling far behind. They
    /// hold no queries: Okami answers those itself.
    pub fn read(&self) -> Option<Vec<u8>> {
        self.read_timeout(Duration::MAX)
    }

    /// As [`Viewer::read`], but with no bytes if none came within `timeout`.
    pub fn read_timeout(&self, timeout: Duration) -> Option<Vec<u8>> {
        let until = poll::deadline(timeout);
        let Some(mut output) = self.output.try_lock_until(until) else { return Some(Vec::new()) };
        self.receive(&mut output, until);
        let bytes = std::mem::take(&mut output.unread);
        if bytes.is_empty() {
            return output.end.is_none().then_some(bytes);
        }
        self.reader.iter().try_for_each(Reader::check).ok()?;
        self.mirror.lock().feed(&bytes);
        Some(bytes)
    }

    /// Sends what the person's terminal sent: keys, mouse and paste.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if it is read-only, and `not_running` once the process has ended.
    pub fn send_keys(&self, keys: &[u8]) -> Result<()> {
        if self.read_only {
            return Err(Error::invalid("this viewer is read-only, so it cannot send keys"));
        }
        let (mut frames, request) = (Vec::new(), self.call.request);
        keys.chunks(KEY_BYTES)
            .for_each(|part| protocol::encode(&mut frames, request, FrameKind::Data, part));
        self.send(&frames)
    }

    /// Says that the person's terminal has this size now. A repaint follows.
    ///
    /// # Errors
    ///
    /// A size that a [`Screen`] refuses.
    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.mirror.lock().resize(cols, rows)?;
        self.send(&protocol::encode_message(self.call.request, &Message::Resize(cols, rows)))
    }

    /// The modes that the output read so far has set.
    pub fn modes(&self) -> Modes {
        self.mirror.lock().modes()
    }

    /// Detaches, which ends a [`Viewer::read`] under way. The process goes on.
    pub fn detach(&self) {
        self.call.connection.close();
    }

    /// Bytes that undo the modes that the output has set, and put the cursor on a fresh line.
    pub fn restore(&self) -> Vec<u8> {
        let mut mirror = self.mirror.lock();
        let leave = if mirror.modes().alternate_screen { "\x18\x1b[?1049l" } else { "" };
        mirror.feed(leave.as_bytes());
        let below = match mirror.text().trim_end().lines().count() {
            0 => "\x1b[H".to_owned(),
            rows => format!("\x1b[{rows}H\r\n"),
        };
        format!("{leave}{RESET}{below}").into_bytes()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.detach();
    }
}

fn ended() -> Error {
    Error::new(ErrorCode::NotRunning, "the process has ended, or the viewer has detached")
}
