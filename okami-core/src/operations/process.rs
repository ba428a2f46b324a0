//! The operations of a process.

use std::sync::Arc;
use std::sync::mpsc::{self, SendError};
use std::time::Duration;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::handle::{Bytes, Either, New, Object};
use super::image::Screenshot;
use super::operation::operations;
use super::screen::new_screen;
use super::session::{Attached, Attaching, Typing};
use super::stream::StreamOf;
use crate::model::ProcessId;
use crate::os::signal::spawn_without_signals;
use crate::pending::{Pending, blocking};
use crate::workspace::context::Context;
use crate::workspace::excerpt::{self, Output, Poll};
use crate::workspace::follow::{self, Followed};
use crate::workspace::info::ProcessInfo;
use crate::workspace::page::{self, Log, LogPage};
use crate::workspace::process::{self, GRACE, Written};
use crate::workspace::screen;
use crate::workspace::wait::{self, Reason, Wait, Waited, WriteWait};
use crate::{Error, Result, Screen, interrupt};

pub(super) struct ProcessRef {
    pub context: Arc<Context>,
    pub id: ProcessId,
}

impl Object for ProcessRef {
    const KIND: &str = "process";
}

operations! {
    OPERATIONS on it: ProcessRef;

    /// Its id, of eight hex digits.
    Computes fn id() -> ProcessId { Ok(it.id.clone()) }

    /// Get the process as it is now.
    Reads fn info() -> ProcessInfo { process::info(&it.context, &it.id) }

    /// Get a process's state and its last 20 lines, without waiting.
    Reads fn poll() with(poll: Poll) -> Output {
        excerpt::poll(&it.context, &it.id, poll)
    }

    /// Wait until a process ends, prints a line that matches pattern, or waits for input; reason
    /// says which. Only exit_code tells of success: a timeout or silence does not, and leaves it
    /// running.
    Reads fn wait() with(wait: Wait) -> Waited {
        wait::wait(&it.context, &it.id, wait)
    }

    /// Read or search a process's whole output, a page at a time. Go on from next_offset.
    Reads fn log() with(log: Log) -> LogPage { blocking(move || page::log(&it.context, &it.id, log)) }

    /// Get a copy of what its screen shows, in colour and with secrets hidden.
    ///
    /// It has no history, title or links. After the end, it has the last lines as plain text.
    Reads fn screen() -> New<Mutex<Screen>> { screen::picture(&it.context, &it.id).map(new_screen) }

    /// Get an image of its screen, with secrets hidden.
    Reads fn screenshot() with(screenshot: Screenshot) -> Bytes {
        screenshot.of(screen::picture(&it.context, &it.id))
    }

    /// Follow its output, whole and with no cap on text, until it ends.
    Reads fn follow(
        /// How many of its last lines to start with.
        lines: u64 = 20,
        /// End at what it has written so far.
        so_far: bool = false,
    ) -> StreamOf<Followed> {
        let mut follow = follow::follow(&it.context, &it.id, lines)?;
        follow.position.waits = !so_far;
        // With how many items it has given. Of two fetches at once, only the first counts.
        let shared = Arc::new(Mutex::new((0_u64, follow)));
        Ok(StreamOf::new(move |queue, _| {
            let (shared, (given, follow)) = (Arc::clone(&shared), shared.lock().clone());
            follow.advance().map(move |(follow, item)| {
                let mut shared = shared.lock();
                if shared.0 != given {
                    return Ok(());
                }
                *shared = (given + 1, follow);
                queue.lock().push(item)
            })
        }))
    }

    /// Type at an interactive process that you started: data, Enter, keys and end of file, in that
    /// order.
    Runs fn write() with(typing: Typing, then: WriteWait) -> Either<Written, Waited> {
        Pending::begin(|| Ok(match (typing.input()?, then.wait()) {
            (input, None) => process::write(&it.context, &it.id, input).map(|it| Ok(Either::Written(it))),
            (input, Some(wait)) => {
                process::write_and_wait(&it.context, &it.id, input, wait).map(|it| Ok(Either::Waited(it)))
            }
        }))
    }

    /// Attach a viewer, the person's side of an interactive process.
    Changes fn attach() with(attaching: Attaching) -> New<Attached> {
        attaching.by(|attach| process::attach(&it.context, &it.id, attach))
    }

    /// Send a signal to a process that you started.
    ///
    /// It goes to its process group or, on a terminal, to the foreground group.
    Ends fn signal(
        /// TERM (the default), INT, HUP, KILL, USR1, USR2, CONT, STOP or QUIT.
        signal: String = "TERM".to_owned(),
    ) -> ProcessInfo {
        Pending::begin(|| Ok(process::signal(&it.context, &it.id, signal.parse()?)))
    }

    /// End a process that you started and all its descendants, survivors included. It returns once
    /// every one is gone.
    Ends fn kill(
        /// The seconds between TERM and KILL; 5 by default.
        grace: Duration = GRACE,
    ) -> Killed {
        if interrupt::capped(grace) < grace {
            blocking(move || kill_in_background(it, grace))
        } else {
            process::kill(&it.context, &it.id, grace).map(|process| Ok(Killed { reason: None, process }))
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(inline, with = "ProcessInfo")]
struct Killed {
    /// Set if the kill goes on, as it can only under a host's limit on waits.
    #[serde(flatten)]
    reason: Option<Reason>,
    #[serde(flatten)]
    process: ProcessInfo,
}

/// The caller cannot wait that long, and the process is still owed all of its grace.
fn kill_in_background(it: Arc<ProcessRef>, grace: Duration) -> Result<Killed> {
    let (killed, (done, result)) = (Arc::clone(&it), mpsc::channel());
    let work = move || {
        if let Err(SendError(Err(error))) =
            done.send(process::kill(&killed.context, &killed.id, grace).wait())
        {
            log::warn!("cannot kill process {}: {error}", killed.id);
        }
    };
    spawn_without_signals("okami-kill", work)
        .map_err(|error| Error::io("start a thread", error))?;
    Ok(match result.recv_timeout(interrupt::capped(grace)) {
        Ok(killed) => Killed { reason: None, process: killed? },
        Err(_) => Killed {
            reason: Some(Reason::Timeout),
            process: process::info(&it.context, &it.id).wait()?,
        },
    })
}
