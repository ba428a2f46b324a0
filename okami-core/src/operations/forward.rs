//! The handles of a remote workspace, whose operations run on the far side.

use std::sync::Arc;

use super::arguments::Checked;
use super::handle::{Handle, IntoReply, New, Reply};
use super::image::Screenshot;
use super::screen::new_screen;
use super::session::{Attached, Attaching};
use super::stream::StreamOf;
use super::toolbox::Toolbox;
use crate::Result;
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::remote::message::{Item, Target, not_understood};
use crate::remote::{self, Items, Remote};

/// The fields that a [`Reply::JsonWithBytes`] can have.
const FIELDS: [&str; 3] = ["stdout", "stderr", "data"];

pub(crate) fn remote_handle(remote: Remote) -> Handle {
    let kind = match remote.on {
        Target::Process(_) => "process",
        Target::Terminal { .. } => "terminal",
        _ => "workspace",
    };
    Handle::forwarding(kind, remote, forward)
}

/// What only names a thing, or makes another handle on it, needs no connection.
fn forward(
    remote: &Remote,
    name: &str,
    mut arguments: Checked,
    bytes: &[u8],
) -> Result<Pending<Reply>> {
    let changed = |remote| Ok(Reply::Handle(remote_handle(remote)));
    Ok(Pending::ready(match (name, &remote.on) {
        ("root", _) => remote.root().to_string_lossy().into_owned().into_reply(),
        ("address", _) => remote.address().to_owned().into_reply(),
        ("actor", _) => remote.actor().clone().into_reply(),
        ("id", Target::Process(id)) => id.clone().into_reply(),
        ("name", Target::Terminal { name, .. }) => name.clone().into_reply(),
        ("agent", _) => changed(remote.agent(&arguments.one::<String>("name", None)?)?),
        ("with_keeper", _) => changed(remote.with_keeper(arguments.one("keeper", None)?)),
        ("with_policy", _) => changed(remote.with_policy(arguments.fields()?)?),
        ("toolbox", _) => {
            let tools = arguments.one("tools", Some("all".to_owned()))?.parse()?;
            New(Toolbox::remote(remote, tools)).into_reply()
        }
        ("end_ephemeral", _) => {
            remote.notify(name, (), b"");
            ().into_reply()
        }
        ("register_secret", _) => {
            let registered = remote.register_secret(&arguments.one::<String>("value", None)?);
            return Ok(registered.map(IntoReply::into_reply));
        }
        ("attach", _) => {
            let viewer = remote::attach(remote, arguments.fields::<Attaching>()?.into());
            return Ok(viewer.map(|viewer| New(Attached::new(viewer)).into_reply()));
        }
        // These are made here, where the fonts are.
        ("screen", _) => {
            return Ok(remote.begin("picture", ()).map(|it| new_screen(it)?.into_reply()));
        }
        ("screenshot", _) => {
            let image = arguments.fields::<Screenshot>()?.of(remote.begin("picture", ()));
            return Ok(image.map(IntoReply::into_reply));
        }
        _ => return Ok(remote.call(name, arguments, bytes).map(made)),
    }))
}

fn made((item, remote): (Item, Remote)) -> Result<Reply> {
    match item {
        Item::Process(_) | Item::Terminal { .. } => Ok(Reply::Handle(remote_handle(remote))),
        Item::Stream(_) => stream(Items::new(remote)).into_reply(),
        item => reply(item),
    }
}

fn reply(item: Item) -> Result<Reply> {
    let (text, fields) = match item {
        Item::Json(text, fields) => (text, fields),
        Item::Bytes(blob) => return Ok(Reply::Bytes(blob.bytes)),
        _ => return Err(not_understood()),
    };
    let text = String::from_utf8(text.bytes).map_err(|_| not_understood())?;
    if fields.is_empty() {
        return Ok(Reply::Json(text));
    }
    let known = |name: &str| FIELDS.into_iter().find(|known| *known == name);
    let fields = fields.into_iter().map(|(name, blob)| Some((known(&name)?, blob.bytes)));
    Ok(Reply::JsonWithBytes(text, fields.collect::<Option<_>>().ok_or_else(not_understood)?))
}

fn stream(items: Items) -> StreamOf<Reply> {
    let items = Arc::new(items);
    StreamOf::new(move |queue, timeout| {
        // A wait must not keep the far side's stream once this one has been closed.
        let (arrived, items) = (items.arrival(deadline(timeout)), Arc::downgrade(&items));
        arrived.map(move |()| {
            let mut queue = queue.lock();
            match items.upgrade().map(|items| items.take()).transpose()?.flatten() {
                Some(Item::End) => queue.push(None::<Reply>),
                Some(item) => queue.push(Some(reply(item)?)),
                None => Ok(()),
            }
        })
    })
}
