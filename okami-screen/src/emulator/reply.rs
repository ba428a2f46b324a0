//! Answers a program's questions about the terminal.

use std::fmt;

use super::Emulator;

/// Room for every colour of the palette, twice over.
const MAX_PENDING: usize = 16 << 10;

/// Answers that the host has not yet taken.
#[derive(Debug, Default)]
pub(crate) struct Replies(Vec<u8>);

impl Replies {
    /// Adds a reply whole, or drops it whole if too much is waiting.
    pub(super) fn push(&mut self, reply: fmt::Arguments<'_>) {
        let reply = reply.to_string();
        if self.0.len() + reply.len() <= MAX_PENDING {
            self.0.extend_from_slice(reply.as_bytes());
        }
    }

    pub(crate) fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}

impl Emulator {
    /// DA1: a VT220 with selective erase and colour.
    pub(super) fn report_attributes(&mut self) {
        self.replies.push(format_args!("\x1b[?62;6;22c"));
    }

    /// DA2. Programs read the second number as xterm's patch level and infer features from a high
    /// one, so it is low.
    pub(super) fn report_model(&mut self) {
        self.replies.push(format_args!("\x1b[>1;10;0c"));
    }

    /// XTVERSION.
    pub(super) fn report_version(&mut self) {
        self.replies.push(format_args!("\x1bP>|okami({})\x1b\\", env!("CARGO_PKG_VERSION")));
    }

    /// DSR, and with the prefix `?` DECXCPR.
    pub(super) fn report_status(&mut self, prefix: &str, question: u16) {
        let (row, col) = (self.relative_row() + 1, self.column() + 1);
        match question {
            5 if prefix.is_empty() => self.replies.push(format_args!("\x1b[0n")),
            6 => self.replies.push(format_args!("\x1b[{prefix}{row};{col}R")),
            _ => {}
        }
    }

    /// DECRQM, with the prefix `?` for a private mode.
    pub(super) fn report_mode(&mut self, prefix: &str, number: u16) {
        let state = match (prefix, number) {
            ("?", _) => self.modes.private(number),
            (_, 4) => Some(self.modes.insert),
            (_, 20) => Some(self.modes.newline),
            _ => None,
        };
        let code = state.map_or(0, |on| if on { 1 } else { 2 });
        self.replies.push(format_args!("\x1b[{prefix}{number};{code}$y"));
    }

    /// XTQMODKEYS.
    pub(super) fn report_other_keys(&mut self) {
        self.replies.push(format_args!("\x1b[>4;{}m", self.modes.modify_other_keys));
    }

    /// XTWINOPS 18: the text area in characters.
    pub(super) fn report_size(&mut self) {
        self.replies.push(format_args!("\x1b[8;{};{}t", self.rows, self.cols));
    }
}
