//! The newest rows that have left the screen, in compact blocks.

use std::collections::VecDeque;

use super::bytes::Bytes;
use super::packed::{LinkRun, Packed, StyleRun, Text};

const BLOCK_ROWS: usize = 256;

/// How much of its block a row takes.
#[derive(Debug, Clone, Copy, Default)]
struct RowSize {
    bytes: u16,
    /// The top bit says that the row wrapped.
    runs: u16,
}

const WRAPPED: u16 = 1 << 15;

#[derive(Debug, Default)]
struct Block {
    /// The number of the line that the first row is part of.
    first_line: u64,
    bytes: Bytes,
    runs: Vec<StyleRun>,
    sizes: Vec<RowSize>,
    /// The links of the rows that have any, by the row's index.
    links: Vec<(usize, Vec<LinkRun>)>,
}

impl Block {
    fn rows(&self) -> impl Iterator<Item = (u64, Text<'_>)> {
        let (mut line, mut bytes, mut runs) = (self.first_line, self.bytes.as_slice(), &*self.runs);
        let mut links = self.links.iter().peekable();
        self.sizes.iter().enumerate().filter_map(move |(index, size)| {
            let text = Text {
                bytes: bytes.split_off(..size.bytes.into())?,
                runs: runs.split_off(..(size.runs & !WRAPPED).into())?,
                links: links.next_if(|(row, _)| *row == index).map_or(&[], |(_, links)| links),
            };
            let row = (line, text);
            line += u64::from(size.runs & WRAPPED == 0);
            Some(row)
        })
    }

    #[inline(always)]
    fn end_row(&mut self, bytes: usize, runs: usize, wrapped: bool) {
        let runs = runs as u16 | if wrapped { WRAPPED } else { 0 };
        self.sizes.push(RowSize { bytes: bytes as u16, runs });
    }

    #[cold]
    fn add_links(&mut self, links: &[LinkRun]) {
        self.links.push((self.sizes.len(), links.into()));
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
        let Some(block) = self.block_for(line) else { return };
        block.bytes.append(&row.bytes);
        if !row.runs.is_empty() {
            block.runs.extend_from_slice(&row.runs);
        }
        if !row.links.is_empty() {
            block.add_links(&row.links);
        }
        block.end_row(row.bytes.len(), row.runs.len(), wrapped);
    }

    /// Adds a row that is the first `len` bytes of `text`, with no style.
    #[inline(always)]
    pub(super) fn push_plain(&mut self, line: u64, text: &[u8], len: usize, wrapped: bool) {
        let Some(block) = self.block_for(line) else { return };
        block.bytes.push_start(text, len);
        block.end_row(len, 0, wrapped);
    }

    #[inline(always)]
    fn block_for(&mut self, line: u64) -> Option<&mut Block> {
        if self.limit == 0 {
            return None;
        }
        if self.open.sizes.len().is_multiple_of(BLOCK_ROWS) {
            self.start_block(line);
        }
        Some(&mut self.open)
    }

    #[cold]
    fn start_block(&mut self, line: u64) {
        let open = &mut self.open;
        if !open.sizes.is_empty() {
            if self.full.len() * BLOCK_ROWS >= self.limit {
                self.full.pop_front();
            }
            self.full.push_back(Block {
                first_line: open.first_line,
                bytes: open.bytes.compact(),
                runs: open.runs.clone(),
                sizes: open.sizes.clone(),
                links: std::mem::take(&mut open.links),
            });
        }
        open.first_line = line;
        open.bytes.clear();
        open.runs.clear();
        open.sizes.clear();
    }

    /// Makes the newest row the last of its line.
    pub(super) fn end_line(&mut self) {
        if let Some(size) = self.open.sizes.last_mut() {
            size.runs &= !WRAPPED;
        }
    }

    pub(super) fn clear(&mut self) {
        *self = History::new(self.limit);
    }

    /// The rows of line `line` and of those after it, each with its line's number.
    pub(super) fn rows_from(&self, line: u64) -> impl Iterator<Item = (u64, Text<'_>)> {
        let stored = self.full.len() * BLOCK_ROWS + self.open.sizes.len();
        let block = self.full.partition_point(|block| block.first_line < line).saturating_sub(1);
        let past_limit = stored.saturating_sub(self.limit).saturating_sub(block * BLOCK_ROWS);
        let rows = self.full.range(block..).chain([&self.open]).flat_map(Block::rows);
        rows.skip(past_limit).skip_while(move |(number, _)| *number < line)
    }
}
