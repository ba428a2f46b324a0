//! The operations of a session and of a viewer, and the requests that other handles share with them.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use smart_default::SmartDefault;

use super::handle::{Bytes, New, Object, Optional, Reply};
use super::operation::operations;
use super::stream::{Stream, StreamOf};
use crate::client::Viewer;
use crate::hosted::Session;
use crate::job::DEFAULT_SIZE;
use crate::pending::blocking;
use crate::session::{Attach, Input};
use crate::workspace::process::GRACE;
use crate::workspace::terminal::read::Position;
use crate::{Error, Modes, Result, Screen, State};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Typing {
    /// The text to type.
    ///
    /// Several lines are pasted, if the program has asked for bracketed paste.
    data: Option<String>,
    /// Press Enter after data; by default only if there are no keys.
    submit: Option<bool>,
    /// Keys to press, such as "C-c", "Up" or "Enter"; "text:abc" types abc.
    keys: Vec<String>,
    /// First click this cell, by its row and col from 0.
    click: Option<Position>,
    /// First turn the wheel so many steps down, or up if negative.
    scroll: Option<i64>,
    /// Before all else, give the terminal this width. It needs rows too.
    cols: Option<u16>,
    /// And this height.
    rows: Option<u16>,
    /// Send end of file last.
    eof: bool,
    /// From a Rust host of a remote workspace, in place of the others.
    #[schemars(skip)]
    input: Option<Input>,
}

impl Typing {
    pub(super) fn input(self) -> Result<Input> {
        if let Some(input) = self.input {
            return Ok(input);
        }
        let mut input = match (self.cols, self.rows) {
            (Some(cols), Some(rows)) => Input::resize(cols, rows),
            (None, None) => Input::default(),
            _ => return Err(Error::invalid("a size needs both cols and rows")),
        };
        if let Some(Position { row, col }) = self.click {
            input = input.then_click(row, col);
        }
        let steps = self.scroll.unwrap_or(0).clamp(i32::MIN.into(), i32::MAX.into());
        input = input.then_scroll(steps as i32);
        if let Some(data) = self.data {
            let submits = self.submit.unwrap_or(self.keys.is_empty());
            input = input.then_text(data).then_keys(submits.then_some("Enter"));
        }
        input = input.then_keys(self.keys);
        match self.eof {
            true => Ok(input.then_eof()),
            false if input != Input::default() => Ok(input),
            false => Err(Error::invalid(
                "there is nothing to write; give data or keys, click, scroll, or cols and rows",
            )),
        }
    }
}

#[derive(SmartDefault, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Attaching {
    /// The viewer's width.
    #[default(DEFAULT_SIZE.0)]
    cols: u16,
    /// The viewer's height.
    #[default(DEFAULT_SIZE.1)]
    rows: u16,
    /// Send no keys and change no size. An agent must set it.
    read_only: bool,
}

impl From<Attaching> for Attach {
    fn from(asked: Attaching) -> Attach {
        Attach::new(asked.cols, asked.rows).read_only(asked.read_only)
    }
}

impl Attaching {
    pub(super) fn by(self, attach: impl FnOnce(Attach) -> Result<Viewer>) -> Result<New<Attached>> {
        attach(self.into()).map(Attached::new).map(New)
    }
}

impl Attached {
    pub(super) fn new(viewer: Viewer) -> Attached {
        let viewer = Arc::new(viewer);
        let reader = Arc::clone(&viewer);
        let output = StreamOf::<Bytes>::new(move |queue, timeout| {
            let reader = Arc::clone(&reader);
            reader.readable(crate::os::poll::deadline(timeout)).map(move |()| {
                let mut queue = queue.lock();
                match reader.read_timeout(Duration::ZERO) {
                    Some(bytes) if bytes.is_empty() => Ok(()),
                    read => queue.push(read.map(Bytes)),
                }
            })
        });
        Attached { viewer, output: output.0 }
    }
}

pub(super) struct Attached {
    viewer: Arc<Viewer>,
    pub output: Arc<Stream>,
}

impl Object for Attached {
    const KIND: &str = "viewer";
}

impl Object for Session {
    const KIND: &str = "session";
}

operations! {
    VIEWER on attached: Attached;

    /// Wait for bytes to draw. They are empty at the timeout, and there are none once the process
    /// has ended or the viewer has detached.
    ///
    /// The first bytes repaint the whole screen, and so do the next after falling far behind.
    Reads fn read(timeout: Duration = Duration::MAX) -> Optional<Bytes> {
        Arc::clone(&attached.output).next(timeout).map(move |item| {
            Ok(Optional(match item {
                Some(Reply::Bytes(bytes)) => Some(Bytes(bytes)),
                _ => (!attached.output.has_ended()).then_some(Bytes(Vec::new())),
            }))
        })
    }

    /// Get the same bytes as a stream.
    Computes fn output() -> StreamOf<Bytes> { Ok(StreamOf::of(Arc::clone(&attached.output))) }

    /// Send what the person's terminal sent: keys, mouse and paste.
    Runs fn send_keys() bytes(keys) -> () {
        let keys = keys.to_vec();
        blocking(move || attached.viewer.send_keys(&keys))
    }

    /// Say that the person's terminal has this size now. A repaint follows.
    Changes fn resize(cols: u16, rows: u16) -> () { attached.viewer.resize(cols, rows) }

    /// Get the modes that the output read so far has set.
    Computes fn modes() -> Modes { Ok(attached.viewer.modes()) }

    /// Get bytes that undo those modes, and put the cursor on a fresh line.
    Computes fn restore() -> Bytes { Ok(Bytes(attached.viewer.restore())) }

    /// Detach, which ends a read under way. The process goes on.
    Changes fn detach() -> () {
        attached.viewer.detach();
        Ok(())
    }
}

operations! {
    SESSION on session: Session;

    /// The child's pid, which is also that of its process group.
    Reads fn pid() -> u32 { Ok(session.pid()) }

    /// Get its state now.
    Reads fn state() -> State { Ok(session.state()) }

    /// Get whether it is blocked on its terminal, if the kernel gives evidence either way.
    Reads fn waiting_for_input() -> Option<bool> { Ok(session.waiting_for_input()) }

    /// Wait for its end, and get its state then or at the timeout.
    Reads fn wait(timeout: Duration = Duration::from_secs(30)) -> State {
        session.begin_wait(timeout)
    }

    /// Wait for a line that matches pattern, after the last write. There is none if the child ends
    /// or the time runs out first.
    Reads fn wait_for(pattern: String, timeout: Duration = Duration::from_secs(30)) -> Option<String> {
        session.begin_wait_for(&pattern, timeout)
    }

    /// Get its last lines of output, as plain text.
    Reads fn tail(lines: usize = 50) -> String { Ok(session.tail(lines)) }

    /// Get a copy of its screen, less the history. On pipes there is none.
    Reads fn screen() -> Optional<New<Mutex<Screen>>> {
        Ok(Optional(session.screen().map(|copy| New(Mutex::new(copy)))))
    }

    /// Take the rows of its screen that look different than at the last call; all of them at first.
    Changes fn take_changed_rows() -> Vec<u16> { Ok(session.take_changed_rows()) }

    /// Type at it: data, Enter, keys and end of file, in that order.
    Runs fn write() with(typing: Typing) -> () { session.begin_write(typing.input()?) }

    /// Attach a viewer, the person's side of its terminal.
    Changes fn attach() with(attaching: Attaching) -> New<Attached> {
        attaching.by(|attach| session.attach(attach))
    }

    /// Change the size of its terminal.
    Changes fn resize(cols: u16, rows: u16) -> () { session.resize(cols, rows) }

    /// Signal its process group or, on a terminal, the foreground group.
    Ends fn signal(signal: String = "TERM".to_owned()) -> () { session.signal(signal.parse()?) }

    /// Send it and its descendants TERM, then KILL after grace, and return once all have gone.
    Ends fn kill(grace: Duration = GRACE) -> State { session.begin_kill(grace) }
}
