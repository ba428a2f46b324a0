//! The person's side of a session: what viewers are sent, and their keys.

use std::collections::VecDeque;
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Attach;
use super::engine::Engine;
use super::inner::{Inner, Sink};
use super::password::PasswordEntry;
use crate::arbiter::Method;
use crate::os::pty::{Activity, Pty};
use crate::os::{poll, socket};
use crate::{Error, Result, Screen};

/// A viewer that falls this far behind skips ahead to a repaint, and so slows nobody.
const BACKLOG_BYTES: usize = 4 << 20;
/// A viewer of another size cannot take the output as it is. It gets repaints, this often at most.
const FRAME: Duration = Duration::from_millis(40);

/// One viewer of a session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct SeatId(u64);

#[derive(Debug)]
struct Seat {
    id: SeatId,
    size: (u16, u16),
    read_only: bool,
    redacted: bool,
    backlog: Vec<u8>,
    needs_repaint: bool,
    /// Its connection, while the thread that writes to that has nothing to write. Output goes
    /// straight there, and an echo need not wait for the thread to wake.
    shortcut: Option<Arc<UnixStream>>,
}

#[derive(Debug, Default)]
pub(super) struct Viewers {
    seats: Vec<Seat>,
    next: u64,
}

/// Bytes on their way to the terminal's input, other than an agent's writes.
#[derive(Debug, Default)]
pub(super) struct Keyboard {
    /// What the kernel has had no room for yet.
    pub outbox: VecDeque<u8>,
    /// The person's keys, while something of ours is on its way into the shell.
    pub held: Option<Vec<u8>>,
    pub person_has_typed: bool,
    pub password: Option<PasswordEntry>,
    /// The person has typed a password to the command that runs.
    pub gave_password: bool,
    /// What a command leaves unread goes to a shell of ours.
    pub has_shell: bool,
}

impl Seat {
    fn has_news(&self) -> bool {
        self.needs_repaint || !self.backlog.is_empty()
    }
}

impl Viewers {
    pub(super) fn count(&self) -> usize {
        self.seats.len()
    }

    pub(super) fn anyone_can_type(&self) -> bool {
        self.seats.iter().any(|seat| !seat.read_only)
    }

    pub(super) fn have_news(&self) -> bool {
        self.seats.iter().any(Seat::has_news)
    }

    fn seat(&mut self, id: SeatId) -> Option<&mut Seat> {
        self.seats.iter_mut().find(|seat| seat.id == id)
    }

    pub(super) fn send(&mut self, bytes: &[u8], size: Option<(u16, u16)>) {
        for seat in &mut self.seats {
            if seat.needs_repaint
                || seat.redacted
                || Some(seat.size) != size
                || seat.backlog.len() > BACKLOG_BYTES
            {
                (seat.needs_repaint, seat.backlog) = (true, Vec::new());
            } else {
                let shortcut = seat.shortcut.as_ref().filter(|_| seat.backlog.is_empty());
                let sent = shortcut.map_or(0, |stream| socket::offer(stream, bytes));
                seat.backlog.extend_from_slice(&bytes[sent..]);
            }
        }
    }

    pub(super) fn repaint_all(&mut self) {
        self.send(&[], None);
    }
}

/// Bytes that draw `text`, one line a row, with the cursor where `screen` has it.
fn plain_repaint(text: &str, screen: &Screen) -> Vec<u8> {
    let (rows, cursor) = (text.replace('\n', "\r\n"), screen.cursor());
    format!("\x1b[H\x1b[2J\x1b[?7l{rows}\x1b[?7h\x1b[{};{}H", cursor.row + 1, cursor.col + 1)
        .into_bytes()
}

impl<S: Sink> Inner<S> {
    /// Sends bytes to the terminal's input, after any that still wait.
    pub(super) fn send_input(&mut self, pty: &Pty, bytes: &[u8]) {
        let outbox = &mut self.keyboard.outbox;
        outbox.extend(bytes);
        while !outbox.is_empty()
            && let Ok(sent @ 1..) = (&pty.master).write(outbox.as_slices().0)
        {
            outbox.drain(..sent);
            self.inputs += 1;
        }
    }

    /// Lets the keys through that were held.
    pub(super) fn release_keys(&mut self, pty: &Pty) -> bool {
        let held = self.keyboard.held.take().unwrap_or_default();
        self.pass_keys(pty, &held, false)
    }

    /// Returns whether there was a key, and not only reports from the person's terminal.
    fn pass_keys(&mut self, pty: &Pty, bytes: &[u8], reader_waits: bool) -> bool {
        let bytes = self.filter_keys(pty, bytes);
        let any_key = !bytes.is_empty() && self.arbiter.keys(bytes, reader_waits);
        self.keyboard.person_has_typed |= any_key;
        self.send_keys(pty, bytes);
        any_key
    }
}

impl<S: Sink> Engine<S> {
    /// Seats a viewer, whose first output is a repaint. One that can type sets the terminal's size.
    pub(crate) fn attach(&self, Attach { size, read_only, redacted }: Attach) -> Result<SeatId> {
        self.terminal()?;
        Screen::with_history(size.0, size.1, 0)?;
        let id = {
            let inner = &mut *self.lock();
            inner.check_running()?;
            inner.viewers.next += 1;
            let id = SeatId(inner.viewers.next);
            inner.viewers.seats.push(Seat {
                id,
                size,
                read_only,
                redacted,
                backlog: Vec::new(),
                needs_repaint: true,
                shortcut: None,
            });
            self.announce(inner);
            id
        };
        self.fit_to(id);
        Ok(id)
    }

    pub(crate) fn detach(&self, id: SeatId) {
        let mut inner = self.lock();
        inner.viewers.seats.retain(|seat| seat.id != id);
        inner.forget_dropped_password();
        self.announce(&mut inner);
        let heir = inner.viewers.seats.iter().rfind(|seat| !seat.read_only).map(|seat| seat.id);
        drop(inner);
        heir.into_iter().for_each(|heir| self.fit_to(heir));
    }

    /// Repaints a viewer, which has this size from now on.
    pub(crate) fn reseat(&self, id: SeatId, size: (u16, u16)) -> Result<()> {
        Screen::with_history(size.0, size.1, 0)?;
        let mut inner = self.lock();
        let Some(seat) = inner.viewers.seat(id) else { return Ok(()) };
        let resized = std::mem::replace(&mut seat.size, size) != size;
        seat.needs_repaint = true;
        self.announce(&mut inner);
        drop(inner);
        if resized {
            self.fit_to(id);
        }
        Ok(())
    }

    /// The terminal takes the size of whoever last attached, resized or typed.
    fn fit_to(&self, id: SeatId) {
        let mut inner = self.lock();
        let size = inner.size();
        let wanted = inner.viewers.seat(id).filter(|seat| !seat.read_only).map(|seat| seat.size);
        drop(inner);
        if let Some((cols, rows)) = wanted.filter(|_| wanted != size) {
            let _ = self.resize(cols, rows);
        }
    }

    /// Blocks until there is something for a viewer to draw. That is nothing at the deadline, and
    /// `None` once there never will be. Meanwhile output may go to its `connection` directly.
    pub(crate) fn next_output(
        &self,
        id: SeatId,
        until: Instant,
        connection: Option<&Arc<UnixStream>>,
    ) -> Option<Vec<u8>> {
        let has_news = |inner: &Inner<S>| {
            let seat = inner.viewers.seats.iter().find(|seat| seat.id == id);
            inner.status.state.has_ended() || seat.is_none_or(Seat::has_news)
        };
        self.lock().viewers.seat(id)?.shortcut = connection.cloned();
        let mut inner = self.wait_for_milestone(until, has_news);
        inner.viewers.seat(id)?.shortcut = None;
        if !has_news(&inner) {
            return Some(Vec::new());
        }
        let Seat { size, redacted, .. } = *inner.viewers.seat(id)?;
        if redacted || inner.size() != Some(size) {
            drop(inner);
            self.wait_over(Instant::now() + FRAME);
            inner = self.lock();
        }
        let seat = inner.viewers.seat(id)?;
        let (backlog, size) = (std::mem::take(&mut seat.backlog), seat.size);
        if !std::mem::take(&mut seat.needs_repaint) {
            return Some(backlog).filter(|bytes| !bytes.is_empty());
        }
        let (ours, screen) = (inner.size()?, inner.transcript.screen()?);
        let dump = match redacted {
            true => plain_repaint(&inner.transcript.screen_text()?, screen),
            false => screen.dump(),
        };
        drop(inner);
        if ours == size {
            return Some(dump);
        }
        let mut fitted = Screen::with_history(ours.0, ours.1, 0).ok()?;
        fitted.feed(&dump);
        fitted.resize(size.0, size.1).ok()?;
        Some(fitted.dump())
    }

    /// Sends the person's keys, and returns once the kernel has them or they are being held.
    pub(crate) fn press(&self, id: SeatId, mut bytes: &[u8]) -> Result<()> {
        let pty = self.terminal()?;
        self.fit_to(id);
        let mut inner = self.drained();
        inner.check_running()?;
        if inner.viewers.seat(id).is_none_or(|seat| seat.read_only) {
            return Err(Error::invalid(
                "this viewer is read-only or has detached, so it cannot send keys",
            ));
        }
        if !inner.transcript.screen().is_some_and(|screen| screen.modes().focus_reports) {
            // Nobody asked for these, and a shell would take them for text.
            while let [0x1b, b'[', b'I' | b'O', rest @ ..] = bytes {
                bytes = rest;
            }
        }
        if let Some(held) = &mut inner.keyboard.held {
            held.extend_from_slice(bytes);
        } else {
            let counts_lines = inner.arbiter.method() == Method::Typed && inner.shell.is_some();
            let reader_waits =
                counts_lines && bytes.contains(&b'\r') && pty.activity() == Activity::Reading;
            if reader_waits {
                self.drain(&mut inner);
            }
            inner.with_shell(|shell, inner| shell.before_keys(inner, pty));
            let keys = inner.pass_keys(pty, bytes, reader_waits);
            inner.with_shell(|shell, _| shell.after_keys(keys));
        }
        self.announce(&mut inner);
        while !inner.keyboard.outbox.is_empty()
            && !inner.status.state.has_ended()
            && inner.viewers.seat(id).is_some()
        {
            drop(inner);
            let _ = poll::writable(pty.master.as_fd(), Instant::now() + Duration::from_millis(200));
            inner = self.lock();
            inner.send_input(pty, &[]);
        }
        Ok(())
    }
}
