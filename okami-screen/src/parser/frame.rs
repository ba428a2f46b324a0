//! Synchronised output: holds back a frame's bytes until its end has come.

use std::sync::LazyLock;

use memchr::memmem::Finder;

pub(super) const START: &[u8] = b"\x1b[?2026h";
const END: &[u8] = b"\x1b[?2026l";

/// A longer frame is shown as it comes.
const MAX_LEN: usize = 1 << 20;

static FIND_END: LazyLock<Finder> = LazyLock::new(|| Finder::new(END));

#[derive(Default)]
pub(super) struct Frame {
    /// What has come since the start of the open frame.
    pub(super) held: Vec<u8>,
    /// How many frames have ended.
    pub(super) ended: u64,
}

impl Frame {
    /// How many of `bytes` complete the frame. If they do not, they are held.
    pub(super) fn rest(&mut self, bytes: &[u8]) -> Option<usize> {
        let room = MAX_LEN - self.held.len();
        let bytes = &bytes[..bytes.len().min(room)];
        let straddling = (1..END.len()).find(|&len| {
            let (before, after) = END.split_at(END.len() - len);
            self.held.last() == before.last()
                && self.held.ends_with(before)
                && bytes.starts_with(after)
        });
        let len = straddling
            .or_else(|| FIND_END.find(bytes).map(|at| at + END.len()))
            .or((bytes.len() == room).then_some(room));
        if len.is_none() {
            self.held.extend_from_slice(bytes);
        }
        len
    }
}
