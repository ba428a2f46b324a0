//! The person's side of a terminal, for a host that draws one.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::viewers::SeatId;
use super::{Engine, Sink};
use crate::os::poll;
use crate::{Modes, Result, Screen};

/// Turns off whatever a program may have turned on. CAN first, to end a sequence that was cut short.
const RESET: &str = "\x18\x1b[r\x1b[m\x1b(B\x0f\x1b>\x1b[4;20l\x1b[?1;5;6;9;45;1000;1002;1003;1004;1005;1006;1015;1016;2004;2026l\
                     \x1b[?7;25h\x1b[0 q\x1b[>4;0m";

/// How to attach a [`Viewer`].
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Attach {
    pub(crate) size: (u16, u16),
    pub(crate) read_only: bool,
    /// It is an agent's, and gets the screen's text with secrets hidden.
    pub(crate) redacted: bool,
}

impl Attach {
    /// For a terminal of this size.
    pub fn new(cols: u16, rows: u16) -> Attach {
        Attach { size: (cols, rows), read_only: false, redacted: false }
    }

    /// A read-only viewer sends no keys and changes no size.
    pub fn read_only(self, read_only: bool) -> Attach {
        Attach { read_only, ..self }
    }
}

/// What a [`Viewer`] is connected to: a session in this process, or a keeper.
pub(crate) trait Line: Debug + Send + Sync {
    /// No bytes at the deadline.
    fn read(&self, until: Instant) -> Option<Vec<u8>>;
    fn press(&self, keys: &[u8]) -> Result<()>;
    fn reseat(&self, size: (u16, u16)) -> Result<()>;
    fn detach(&self);
}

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
    line: Box<dyn Line>,
    /// What the viewer's terminal has been told, so that it can be undone with no keeper alive.
    mirror: Mutex<Screen>,
    /// A fork of the host that drops its copy must not detach.
    host: u32,
}

impl Viewer {
    pub(crate) fn new(line: impl Line + 'static, attach: Attach) -> Result<Viewer> {
        let mirror =
            Screen::with_history(attach.size.0, attach.size.1, 0).inspect_err(|_| line.detach())?;
        Ok(Viewer { line: Box::new(line), mirror: Mutex::new(mirror), host: std::process::id() })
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
        self.line.read(poll::deadline(timeout)).inspect(|bytes| self.mirror.lock().feed(bytes))
    }

    /// Sends what the person's terminal sent: keys, mouse and paste.
    ///
    /// # Errors
    ///
    /// `invalid_argument` if it is read-only, and `not_running` once the process has ended.
    pub fn send_keys(&self, keys: &[u8]) -> Result<()> {
        self.line.press(keys)
    }

    /// Says that the person's terminal has this size now. A repaint follows.
    ///
    /// # Errors
    ///
    /// A size that a [`Screen`] refuses.
    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.mirror.lock().resize(cols, rows)?;
        self.line.reseat((cols, rows))
    }

    /// The modes that the output read so far has set.
    pub fn modes(&self) -> Modes {
        self.mirror.lock().modes()
    }

    /// Detaches, which ends a [`Viewer::read`] under way. The process goes on.
    pub fn detach(&self) {
        self.line.detach();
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
        if self.host == std::process::id() {
            self.detach();
        }
    }
}

/// A seat at a session in this process.
#[derive(Debug)]
pub(super) struct Seated<S>(pub Arc<Engine<S>>, pub SeatId);

impl<S: Sink + Debug> Line for Seated<S> {
    fn read(&self, until: Instant) -> Option<Vec<u8>> {
        self.0.next_output(self.1, until, None)
    }

    fn press(&self, keys: &[u8]) -> Result<()> {
        self.0.press(self.1, keys)
    }

    fn reseat(&self, size: (u16, u16)) -> Result<()> {
        self.0.reseat(self.1, size)
    }

    fn detach(&self) {
        self.0.detach(self.1);
    }
}
