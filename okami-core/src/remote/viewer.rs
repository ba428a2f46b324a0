//! A viewer of a terminal on the far side.

use std::time::{Duration, Instant};

use serde_json::json;

use super::handle::Remote;
use super::items::Items;
use super::message::{Item, not_understood};
use crate::Result;
use crate::client::{Attachment, Viewer, viewer_has_ended};
use crate::os::poll::deadline;
use crate::pending::Pending;
use crate::session::Attach;

/// Attaches to a process or a terminal, and finishes once the first repaint has come.
pub(crate) fn attach(to: &Remote, asked: Attach) -> Pending<Viewer> {
    let Attach { size: (cols, rows), read_only, .. } = asked;
    let arguments = json!({"cols": cols, "rows": rows, "read_only": read_only});
    to.call("attach", arguments, b"").then(move |(item, viewer)| {
        let Item::Viewer = item else { return Err(not_understood()) };
        let output = Items::new(viewer);
        Ok(output.arrival(deadline(Duration::MAX)).map(move |()| Viewer::new(output, asked)))
    })
}

impl Attachment for Items {
    fn read(&self, until: Instant) -> Option<Vec<u8>> {
        match self.block(until).and_then(|()| self.take()) {
            Ok(Some(Item::Bytes(blob))) => Some(blob.bytes),
            Ok(None) => Some(Vec::new()),
            Ok(Some(_)) | Err(_) => {
                self.close();
                None
            }
        }
    }

    fn readable(&self, until: Instant) -> Pending<()> {
        self.arrival(until)
    }

    fn send_keys(&self, keys: &[u8]) -> Result<()> {
        self.source().ok_or_else(viewer_has_ended)?.notify("send_keys", (), keys);
        Ok(())
    }

    fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        let size = json!({"cols": cols, "rows": rows});
        self.source().ok_or_else(viewer_has_ended)?.notify("resize", size, b"");
        Ok(())
    }

    fn detach(&self) {
        self.close();
    }
}
