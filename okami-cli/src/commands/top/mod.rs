//! `okami top`: the loop that joins the keys, the workers and the screen.
//!
//! This thread never asks a keeper anything, so none can freeze it. Workers do, and report back.

mod display;
mod draw;
mod footer;
mod keys;
mod list;
mod model;
mod preview;
mod roster;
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
use model::{Action, Deed, Mode, Model, Notice};
use preview::{Preview, Previewer};
use roster::{Roll, Roster};
use worker::Worker;

enum Event {
    Keys(Vec<u8>),
    Repaint,
    Suspend,
    End,
    Roll(okami_core::Result<Roll>),
    Preview(Preview),
    Connected(ProcessId, Box<Attachment>),
    Detached,
    /// An action on this process is over.
    Done(ProcessId, Notice),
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
    let (mut roster, mut previewer) = (Roster::new(&workspace), Previewer::new(&workspace));
    let mut rolls = Worker::start(&events, move |()| Event::Roll(roster.call()))?;
    let mut previews = Worker::start(&events, move |ask| Event::Preview(previewer.read(ask)))?;
    let (mut model, mut decoder) = (Model::new(&workspace), Decoder::default());
    let mut display = Display::open(console)?;
    listen(console, &events)?;
    loop {
        display.draw(|buffer| draw::all(&mut model, buffer))?;
        let due = [rolls.tend(Some(())), previews.tend(model.wanted_preview())];
        let first = match due.into_iter().flatten().min() {
            Some(due) => inbox.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
            None => inbox.recv().ok(),
        };
        // All that has come is drawn at once, but a flood of keys does not put that off for ever.
        for event in first.into_iter().chain(inbox.try_iter().take(64)) {
            match event {
                Event::Keys(bytes) => {
                    for key in decoder.keys(&bytes) {
                        match model.press(key) {
                            Some(Action::Quit) => return Ok(()),
                            Some(Action::Suspend) => display.hand_over(console::suspend)?,
                            Some(Action::Repaint) => display.enter()?,
                            Some(Action::On(id, deed)) => start(&workspace, id, deed, &events)?,
                            None => {}
                        }
                    }
                }
                Event::Repaint => display.enter()?,
                Event::Suspend => display.hand_over(console::suspend)?,
                Event::End => return Ok(()),
                Event::Roll(roll) => {
                    rolls.rest(roll.as_ref().map_or(roster::PAUSE, |roll| roll.pause));
                    model.take_roll(roll);
                }
                Event::Preview(preview) => {
                    previews.rest(preview.pause);
                    model.take_preview(preview);
                }
                Event::Connected(id, attachment) if model.is_attaching(&id) => {
                    let attachment = attachment.listen(console)?;
                    display.lend(|| attachment.show(console))?;
                    // Behind the keys that came too early for the attachment, which are dropped.
                    let _ = events.send(Event::Detached);
                    listen(console, &events)?;
                }
                Event::Connected(..) => {}
                Event::Detached => model.mode = Mode::Browsing,
                Event::Done(id, notice) => {
                    model.done(&id, notice);
                    rolls.hurry();
                    previews.hurry();
                }
            }
        }
    }
}

fn listen(console: &Arc<Console>, events: &Sender<Event>) -> io::Result<()> {
    let events = events.clone();
    console.listen(move |input| {
        let _ = events.send(match input {
            Input::Keys(bytes) => Event::Keys(bytes.to_vec()),
            Input::Repaint => Event::Repaint,
            Input::Suspend => Event::Suspend,
            Input::End => Event::End,
        });
    })
}

/// Does `deed` on a thread of its own, since a kill takes its grace and a keeper may not answer.
fn start(
    workspace: &Workspace,
    id: ProcessId,
    deed: Deed,
    events: &Sender<Event>,
) -> io::Result<()> {
    let (workspace, events) = (workspace.clone(), events.clone());
    let work = move || {
        let done = perform(&workspace, &id, deed);
        let _ = events.send(done.unwrap_or_else(|error| Event::Done(id, Notice::bad(error))));
    };
    thread::Builder::new().spawn(work).map(drop)
}

fn perform(workspace: &Workspace, id: &ProcessId, deed: Deed) -> okami_core::Result<Event> {
    let process = workspace.process(id)?;
    let said = match deed {
        Deed::Attach { label, read_only } => {
            // Only the person can type.
            let read_only = read_only || *workspace.actor() != Actor::Human;
            let attachment = Attachment::new(workspace, &process, &label, read_only)?;
            return Ok(Event::Connected(id.clone(), Box::new(attachment)));
        }
        Deed::Signal(name) => {
            format!("sent {name} to {}", describe::label(&process.signal(name.parse()?)?))
        }
        Deed::Kill => describe::summary(&process.kill(Process::GRACE)?),
    };
    Ok(Event::Done(id.clone(), Notice::plain(said)))
}
