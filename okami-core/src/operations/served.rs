//! The operations as `okami serve` calls them, with those that only a Rust host has names for.

use std::sync::Arc;

use serde_json::Value;

use super::arguments::Checked;
use super::catalog;
use super::handle::{Handle, Reply};
use super::operation::{Operation, operations};
use super::process::ProcessRef;
use super::session::Attached;
use super::stream::Stream;
use super::toolbox::Toolbox;
use super::tools::ToolSet;
use crate::Result;
use crate::model::ProcessId;
use crate::pending::{Pending, blocking};
use crate::remote::message::{Blob, Item, not_understood};
use crate::transcript::Picture;
use crate::workspace::context::Context;
use crate::workspace::doctor::{self, finding::Finding};
use crate::workspace::follow::{self, Followed, Position};
use crate::workspace::screen;
use crate::workspace::terminal::read;
use crate::workspace::terminal::reference::TerminalRef;
use crate::workspace::usage::{self, Usage};

operations! {
    WORKSPACE on context: Context;

    /// Check the machine and the workspace.
    Runs fn diagnose() -> Vec<Finding> { blocking(move || Ok(doctor::diagnose(&context))) }
}

operations! {
    PROCESS on it: ProcessRef;

    /// Get what it uses now.
    Reads fn usage() -> Option<Usage> { usage::usage(&it.context, &it.id) }

    /// Get its redacted screen.
    Reads fn picture() -> Picture { screen::picture(&it.context, &it.id) }

    /// Get the position from which to follow its last lines.
    Reads fn follow_from(lines: u64) -> Position {
        follow::follow(&it.context, &it.id, lines).map(|reader| reader.position)
    }

    /// Wait for the item after a position, and get the position after that.
    Reads fn follow_on() with(position: Position) -> (Position, Option<Followed>) {
        Pending::begin(|| Ok(follow::resume(&it.context, &it.id, position)?.advance())).map(|(reader, item)| Ok((reader.position, item)))
    }
}

operations! {
    TERMINAL on terminal: TerminalRef;

    /// Get its redacted screen.
    Reads fn picture() -> Picture { read::picture(&terminal) }
}

operations! {
    TOOLBOX on toolbox: Toolbox;

    /// Wait for what the model has not been told.
    Reads fn news() -> Vec<String> { toolbox.begin_news() }
}

pub(crate) fn workspace(context: Arc<Context>) -> Handle {
    Handle::of(context)
}

pub(crate) fn process(context: Arc<Context>, id: ProcessId) -> Handle {
    Handle::of(Arc::new(ProcessRef { context, id }))
}

pub(crate) fn terminal(terminal: TerminalRef) -> Handle {
    Handle::of(Arc::new(terminal))
}

pub(crate) fn toolbox(context: Arc<Context>, tools: ToolSet) -> Handle {
    Handle::of(Arc::new(Toolbox::local(context, tools)))
}

pub(crate) fn find(on: &Handle, name: &str) -> Result<&'static Operation> {
    let mut own = [WORKSPACE, PROCESS, TERMINAL, TOOLBOX].into_iter().flatten();
    own.find(|one| one.name == name && one.on == on.kind())
        .map_or_else(|| catalog::find(on, name), Ok)
}

/// The host has checked the `arguments`, or written them from their structs.
pub(crate) fn begin(
    operation: &Operation,
    on: &Handle,
    arguments: Value,
    bytes: &[u8],
) -> Result<Pending<Reply>> {
    (operation.run)(on, Checked::from_host(arguments), bytes)
}

/// The item for a reply, with the object that must be kept for the host.
pub(crate) fn item(reply: Reply) -> Result<(Item, Option<Handle>)> {
    let blob = |bytes| Blob { bytes };
    let made = match reply {
        Reply::Json(text) => return Ok((Item::Json(blob(text.into()), Vec::new()), None)),
        Reply::JsonWithBytes(text, fields) => {
            let fields = fields.into_iter().map(|(name, bytes)| (name.to_owned(), blob(bytes)));
            return Ok((Item::Json(blob(text.into()), fields.collect()), None));
        }
        Reply::Bytes(bytes) => return Ok((Item::Bytes(blob(bytes)), None)),
        Reply::Cells(_) => return Err(not_understood()),
        Reply::Handle(made) => made,
    };
    Ok(match made.kind() {
        "process" => (Item::Process(made.object::<ProcessRef>()?.id.clone()), None),
        "terminal" => {
            let terminal = made.object::<TerminalRef>()?;
            (Item::Terminal { name: terminal.name.clone(), id: terminal.shell() }, None)
        }
        "viewer" => (Item::Viewer, Some(made)),
        _ => (Item::Stream(made.object::<Stream>()?.process.clone()), Some(made)),
    })
}

/// Waits until a stream or a viewer has something, and takes all that it has.
pub(crate) fn pull(from: &Handle) -> Pending<Vec<Item>> {
    let of_viewer = from.object::<Attached>().map(|viewer| Arc::clone(&viewer.output));
    Pending::begin(|| Ok(of_viewer.or_else(|_| from.object::<Stream>())?.take_all())).map(
        |(replies, has_ended)| {
            let items = replies.into_iter().map(|reply| item(reply).map(|it| it.0));
            items.chain(has_ended.then_some(Ok(Item::End))).collect()
        },
    )
}
