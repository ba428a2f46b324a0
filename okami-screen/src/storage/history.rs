//! The newest rows that have left the screen, in compact blocks.

use std::collections::VecDeque;

use super::bytes::Bytes;
use super::packed::{Packed, StyleRun, Text};

const BLOCK_ROWS: usize = 256;

/// Where a row ends in its block. The top bit of `runs` says that it wrapped.
#[derive(Debug, Clone, Copy, Default)]
struct RowEnd {
    bytes: u32,
    runs: u32,
}

const WRAPPED: u32 = 1 << 31;

#[derive(Debug, Default)]
struct Block {
    /// The number of the line that the first row is part of.
    first_line: u64,
    bytes: Bytes,
    runs: Vec<StyleRun>,
    ends: Vec<RowEnd>,
}

impl Block {
    fn rows(&self) -> impl Iterator<Item = (u64, Text<'_>)> {
        self.ends.iter().scan((self.first_line, 0, 0), |(line, byte, run), end| {
            let (last_byte, last_run) = (end.bytes as usize, (end.runs & !WRAPPED) as usize);
            let bytes = &self.bytes.as_slice()[*byte..last_byte];
            let row = (*line, Text { bytes, runs: &self.runs[*run..last_run] });
            *line += u64::from(end.runs & WRAPPED == 0);
            (*byte, *run) = (last_byte, last_run);
            Some(row)
        })
    }
}

/// Up to `limit` rows, each with the number of its line.
///
/// Memory is freed a block at a time, so the oldest block may hold rows past the limit. They are
/// never shown.
#[derive(Debug, Default)]
pub(super) struct History {
    limit: usize,
    full: VecDeque<Block>,
    /// The block being filled. It always has the newest row.
    open: Block,
}

impl History {
    pub(super) fn new(limit: usize) -> History {
        History { limit, ..History::default() }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, line: u64, row: &Packed, wrapped: bool) {
        if self.limit == 0 {
            return;
        }
        if self.open.ends.len().is_multiple_of(BLOCK_ROWS) {
            self.start_block(line);
        }
        let block = &mut self.open;
        block.bytes.append(&row.bytes);
        if !row.runs.is_empty() {
            block.runs.extend_from_slice(&row.runs);
        }
        let runs = block.runs.len() as u32 | if wrapped { WRAPPED } else { 0 };
        block.ends.push(RowEnd { bytes: block.bytes.len() as u32, runs });
    }

    #[cold]
    fn start_block(&mut self, line: u64) {
        let open = &mut self.open;
        if !open.ends.is_empty() {
            if self.full.len() * BLOCK_ROWS >= self.limit {
                self.full.pop_front();
            }
            self.full.push_back(Block {
                first_line: open.first_line,
                bytes: open.bytes.compact(),
                runs: open.runs.clone(),
                ends: open.ends.clone(),
            });
        }
        open.first_line = line;
        open.bytes.clear();
        open.runs.clear();
        open.ends.clear();
    }

    /// Makes the newest row the last of its line.
    pub(super) fn end_line(&mut self) {
        if let Some(end) = self.open.ends.last_mut() {
            end.runs &= !WRAPPED;
        }
    }

    pub(super) fn clear(&mut self) {
        *self = History::new(self.limit);
    }

    /// The rows of line `line` and of those after it, each with its line's number.
    pub(super) fn rows_from(&self, line: u64) -> impl Iterator<Item = (u64, Text<'_>)> {
        let stored = self.full.len() * BLOCK_ROWS + self.open.ends.len();
        let block = self.full.partition_point(|block| block.first_line < line).saturating_sub(1);
        let past_limit = stored.saturating_sub(self.limit).saturating_sub(block * BLOCK_ROWS);
        let rows = self.full.range(block..).chain([&self.open]).flat_map(Block::rows);
        rows.skip(past_limit).skip_while(move |(number, _)| *number < line)
    }
}
