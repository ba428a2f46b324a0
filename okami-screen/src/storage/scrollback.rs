//! What becomes of a row that leaves the primary screen: it is numbered, kept and spooled.

use super::bytes::Bytes;
use super::history::History;
use super::packed::{Packed, Text};
use super::row::Row;

/// A drained spool with more room than this gives it back.
const SPOOL_KEEPS: usize = 256 << 10;

#[derive(Debug, Default)]
pub(crate) struct Scrollback {
    history: History,
    spool: Option<Bytes>,
    /// The number of the line that the top row of the screen is part of.
    line: u64,
    /// Whether that line began in a row that has left.
    continues: bool,
    /// The number of lines up to the last that had text when it left.
    lines_with_text: u64,
}

impl Scrollback {
    pub(crate) fn new(limit: usize) -> Scrollback {
        Scrollback { history: History::new(limit), ..Scrollback::default() }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, row: &mut Row) {
        let wrapped = row.wrapped;
        let packed = row.pack();
        self.history.push(self.line, packed, wrapped);
        if let Some(spool) = &mut self.spool {
            if packed.has_codes {
                spool_with_codes(spool, packed);
            } else {
                spool.append(&packed.bytes);
            }
            if !wrapped {
                spool.push(b'\n');
            }
        }
        if packed.has_text() {
            self.lines_with_text = self.line + 1;
        }
        self.line += u64::from(!wrapped);
        self.continues = wrapped;
    }

    /// Adds the lines of ASCII whose CR LF are at `ends` in `text`, as plain rows of up to `cols`.
    /// Returns the bytes used.
    #[inline(never)]
    pub(crate) fn push_lines(&mut self, text: &[u8], ends: &[u16], cols: usize) -> usize {
        let (mut start, mut line, mut lines_with_text) = (0, self.line, self.lines_with_text);
        for end in ends.iter().map(|&end| usize::from(end)) {
            if let Some(spool) = &mut self.spool {
                spool.push_start(&text[start..], end - start);
                spool.push(b'\n');
            }
            if end > start {
                lines_with_text = line + 1;
            }
            while end - start > cols {
                self.history.push_plain(line, &text[start..], cols, true);
                start += cols;
            }
            self.history.push_plain(line, &text[start..], end - start, false);
            (start, line) = (end + 2, line + 1);
        }
        (self.line, self.lines_with_text, self.continues) = (line, lines_with_text, false);
        start
    }

    /// Ends a line that had wrapped onto the screen, because the rest of it is gone.
    pub(crate) fn end_line(&mut self) {
        if std::mem::take(&mut self.continues) {
            self.line += 1;
            self.history.end_line();
            if let Some(spool) = &mut self.spool {
                spool.push(b'\n');
            }
        }
    }

    pub(crate) fn clear_history(&mut self) {
        self.history.clear();
    }

    /// The number of the line that the top row of the screen is part of.
    pub(crate) fn top_line(&self) -> u64 {
        self.line
    }

    /// The number of the oldest line of which something is kept.
    pub(crate) fn oldest_line(&self) -> u64 {
        self.rows_from(0).next().map_or(self.line, |(line, _)| line)
    }

    pub(crate) fn lines_with_text(&self) -> u64 {
        self.lines_with_text
    }

    /// The kept rows of line `line` and of those after it, each with its line's number.
    pub(crate) fn rows_from(&self, line: u64) -> impl Iterator<Item = (u64, Text<'_>)> {
        self.history.rows_from(line)
    }

    pub(crate) fn start_spool(&mut self) {
        self.spool.get_or_insert_default();
    }

    pub(crate) fn spools(&self) -> bool {
        self.spool.is_some()
    }

    pub(crate) fn drain_spool(&mut self, take: impl FnOnce(&str)) {
        let Some(spool) = &mut self.spool else { return take("") };
        take(simdutf8::basic::from_utf8(spool.as_slice()).expect("rows hold whole characters"));
        spool.clear();
        if spool.capacity() > SPOOL_KEEPS {
            *spool = Bytes::default();
        }
    }
}

#[inline(never)]
fn spool_with_codes(spool: &mut Bytes, row: &Packed) {
    row.text().printed(|piece| spool.push_start(piece, piece.len()));
}
