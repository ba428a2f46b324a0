//! The person's side of a terminal, for a host that draws one.

use std::fmt::Debug;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::os::poll;
use crate::pending::Pending;
use crate::session::Attach;
use crate::{Error, ErrorCode, Modes, Result, Screen};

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
    attachment: Box<dyn Attachment>,
    read_only: bool,
    /// What the viewer's terminal has been told, so that it can be undone with no keeper alive.
    mirror: Mutex<Screen>,
}

/// A viewer's way to its terminal. Each method is as the [`Viewer`]'s of that name.
pub(crate) trait Attachment: Debug + Send + Sync + 'static {
    fn read(&self, until: Instant) -> Option<Vec<u8>>;
    fn readable(&self, until: Instant) -> Pending<()>;
    fn send_keys(&self, keys: &[u8]) -> Result<()>;
    fn resize(&self, cols: u16, rows: u16) -> Result<()>;
    fn detach(&self);
}

impl Viewer {
    pub(crate) fn new(attachment: impl Attachment, attach: Attach) -> Result<Viewer> {
        let mirror = Mutex::new(Screen::with_history(attach.size.0, attach.size.1, 0)?);
        Ok(Viewer { attachment: Box::new(attachment), read_only: attach.read_only, mirror })
    }

    /// Finishes once a read would not block, or at `until`.
    pub(crate) fn readable(&self, until: Instant) -> Pending<()> {
        self.attachment.readable(until)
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
        let bytes = self.attachment.read(poll::deadline(timeout))?;
        let mut mirror = self.mirror.lock();
        mirror.feed(&bytes);
        // Nobody sees it, so it need hold nothing back.
        mirror.end_frame();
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
        self.attachment.send_keys(keys)
    }

    /// Says that the person's terminal has this size now. A repaint follows.
    ///
    /// # Errors
    ///
    /// A size that a [`Screen`] refuses.
    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.mirror.lock().resize(cols, rows)?;
        self.attachment.resize(cols, rows)
    }

    /// The modes that the output read so far has set.
    pub fn modes(&self) -> Modes {
        self.mirror.lock().modes()
    }

    /// Detaches, which ends a [`Viewer::read`] under way. The process goes on.
    pub fn detach(&self) {
        self.attachment.detach();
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

pub(crate) fn viewer_has_ended() -> Error {
    Error::new(ErrorCode::NotRunning, "the process has ended, or the viewer has detached")
}
