//! What a process or a terminal shows, in colour and with secrets hidden.

use super::context::Context;
use super::excerpt::excerpt;
use super::gate::{Intent, admit};
use super::lines::OutputLines;
use crate::Error;
use crate::ErrorCode::NotInteractive;
use crate::client::Link;
use crate::model::ProcessId;
use crate::pending::Pending;
use crate::transcript::Picture;

pub(crate) fn picture(context: &Context, id: &ProcessId) -> Pending<Picture> {
    Pending::begin(|| Ok(picture_of(admit(context, id, Intent::Read)?)))
}

pub(super) fn picture_of(link: Link) -> Pending<Picture> {
    link.look_with_picture().map(|(link, mut snapshot)| {
        let message = "the process has no terminal, and so no screen; start it as interactive";
        let size = snapshot.size.ok_or_else(|| Error::new(NotInteractive, message))?;
        if let Some(picture) = snapshot.picture.take() {
            return Ok(picture);
        }
        // The disk has only text.
        if let Some(screen) = &snapshot.tail.screen {
            return Ok(Picture::of_text(size, screen));
        }
        let lines = OutputLines::open(&link.stored, &snapshot)?;
        let last = excerpt(&lines, lines.total().saturating_sub(size.1.into()), usize::MAX)?;
        let last = Vec::from_iter(last.shown.into_iter().map(|(_, line)| line));
        Ok(Picture::of_text(size, &last.join("\n")))
    })
}
