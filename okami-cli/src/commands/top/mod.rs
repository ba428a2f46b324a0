//! `okami top`: the loop that joins the keys, the workers and the screen.
//!
//! This thread never asks a keeper anything, so none can freeze it. Workers do, and report back.

mod approval;
mod display;
mod draw;
mod footer;
mod keys;
mod list;
mod model;
mod preview;
mod refresh;
mod worker;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Instant;

use okami_core::{Actor, ErrorCode, Process, ProcessId, Workspace};

use super::attach::Attachment;
use crate::console::{self, Console, Input};
use crate::describe;
use crate::failure::{Failure, Result};
use display::Display;
use keys::Decoder;
use model::{Action, Mode, Model, Notice, ProcessAction};
use preview::{Preview, Previewer};
use refresh::{ListSnapshot, Refresher};
use worker::Worker;

enum Message {
    Keys(Vec<u8>),
    Repaint,
    Suspend,
    End,
    Listed(okami_core::Result<ListSnapshot>),
    Preview(Preview),
    Connected(ProcessId, Box<Attachment>),
    Detached,
    /// An action on this process is over.
    Done(ProcessId, Notice),
    Decided(Notice),
}

/// Returns the exit status.
pub(super) fn run(workspace: Workspace, json: bool) -> Result<u8> {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if json || is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        let message =
            "top needs a terminal that it can draw on; for a list as text or JSON, use okami ps";
        return Err(Failure::new(ErrorCode::InvalidArgument, message));
    }
    let failed = |cause| Failure::new(ErrorCode::Io, format_args!("cannot run top: {cause}"));
    let console = Console::new().map_err(failed)?;
    let shown = show(workspace, &console);
    match console.ending() {
        Some(signal) => Ok(128 + signal as u8),
        None => shown.map(|()| 0).map_err(failed),
    }
}

fn show(workspace: Workspace, console: &Arc<Console>) -> io::Result<()> {
    let (events, inbox) = mpsc::channel();
    let (mut refresher, mut previewer) = (Refresher::new(&workspace), Previewer::new(&workspace));
    let mut snapshots = Worker::start(&events, move |()| Message::Listed(refresher.snapshot()))?;
    let mut previews =
        Worker::start(&events, move |request| Message::Preview(previewer.read(request)))?;
    let (mut model, mut decoder) = (Model::new(&workspace), Decoder::default());
    let mut display = Display::open(console)?;
    listen(console, &events)?;
    loop {
        display.draw(|buffer| draw::all(&mut model, buffer))?;
        let due = [snapshots.ask_if_due(Some(())), previews.ask_if_due(model.wanted_preview())];
        let first = match due.into_iter().flatten().min() {
            Some(due) => inbox.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None => inbox.recv().ok(),
        };
        // All that has come is drawn at once, but a flood of keys does not put that off for ever.
        for event in first.into_iter().chain(inbox.try_iter().take(64)) {
            match event {
                Message::Keys(bytes) => {
                    for key in decoder.keys(&bytes) {
                        match model.press(key) {
                            Some(Action::Quit) => return Ok(()),
                            Some(Action::Suspend) => display.hand_over(console::suspend)?,
                            Some(Action::Repaint) => display.enter()?,
                            Some(Action::On(id, action)) => start(&workspace, id, action, &events)?,
                            Some(Action::Decide(id, approves)) => {
                                decide(&workspace, id, approves, &events)?
                            }
                            None => {}
                        }
                    }
                }
                Message::Repaint => display.enter()?,
                Message::Suspend => display.hand_over(console::suspend)?,
                Message::End => return Ok(()),
                Message::Listed(snapshot) => {
                    snapshots.answered(
                        snapshot.as_ref().map_or(refresh::PAUSE, |snapshot| snapshot.pause),
                    );
                    model.take_snapshot(snapshot);
                }
                Message::Preview(preview) => {
                    previews.answered(preview.pause);
                    model.take_preview(preview);
                }
                Message::Connected(id, attachment) if model.is_attaching(&id) => {
                    let attachment = attachment.listen(console)?;
                    display.lend(|| attachment.show(console))?;
                    // Behind the keys that came too early for the attachment, which are dropped.
                    let _ = events.send(Message::Detached);
                    listen(console, &events)?;
                }
                Message::Connected(..) => {}
                Message::Detached => model.mode = Mode::Browsing,
                Message::Decided(notice) => {
                    model.show(notice);
                    snapshots.invalidate();
                }
                Message::Done(id, notice) => {
                    model.done(&id, notice);
                    snapshots.invalidate();
                    previews.invalidate();
                }
            }
        }
    }
}

fn listen(console: &Arc<Console>, events: &Sender<Message>) -> io::Result<()> {
    let events = events.clone();
    console.listen(move |input| {
        let _ = events.send(match input {
            Input::Keys(bytes) => Message::Keys(bytes.to_vec()),
            Input::Repaint => Message::Repaint,
            Input::Suspend => Message::Suspend,
            Input::End => Message::End,
        });
    })
}

/// Does `action` on a thread of its own, since a kill takes its grace and a keeper may not answer.
fn start(
    workspace: &Workspace,
    id: ProcessId,
    action: ProcessAction,
    events: &Sender<Message>,
) -> io::Result<()> {
    let (workspace, events) = (workspace.clone(), events.clone());
    let work = move || {
        let done = perform(&workspace, &id, action);
        let _ = events.send(done.unwrap_or_else(|error| Message::Done(id, Notice::bad(error))));
    };
    thread::Builder::new().spawn(work).map(drop)
}

fn decide(
    workspace: &Workspace,
    id: String,
    approves: bool,
    events: &Sender<Message>,
) -> io::Result<()> {
    let (workspace, events) = (workspace.clone(), events.clone());
    let work = move || {
        let (decided, word) = if approves {
            (workspace.approve(&id), "approved")
        } else {
            (workspace.deny(&id), "denied")
        };
        let notice =
            decided.map_or_else(Notice::bad, |_| Notice::plain(format_args!("{word} {id}")));
        let _ = events.send(Message::Decided(notice));
    };
    thread::Builder::new().spawn(work).map(drop)
}

fn perform(
    workspace: &Workspace,
    id: &ProcessId,
    action: ProcessAction,
) -> okami_core::Result<Message> {
    let process = workspace.process(id)?;
    let said = match action {
        ProcessAction::Attach { label, read_only } => {
            // Only the person can type.
            let read_only = read_only || *workspace.actor() != Actor::Human;
            let attachment = Attachment::new(workspace, &process, &label, read_only)?;
            return Ok(Message::Connected(id.clone(), Box::new(attachment)));
        }
        ProcessAction::Signal(name) => {
            format!("sent {name} to {}", describe::label(&process.signal(name.parse()?)?))
        }
        ProcessAction::Kill => describe::summary(&process.kill(Process::GRACE)?),
    };
    Ok(Message::Done(id.clone(), Notice::plain(said)))
}
