//! The newest final lines, in memory.

use std::collections::{HashMap, VecDeque};

use crate::transcript::{Redraws, Search};

const KEPT_BYTES: usize = 16 << 20;
/// What keeping a piece of text costs beyond its bytes.
const OVERHEAD: usize = 48;

#[derive(Default)]
pub(super) struct Recent {
    /// Runs of whole lines, each with the number of its first.
    pieces: VecDeque<(u64, Box<str>)>,
    bytes: usize,
    /// Each sees every line, however soon that is dropped, and keeps its first match.
    pub searches: HashMap<u64, (Search, Option<String>)>,
    last_search: u64,
}

fn numbered(first: u64, text: &str) -> impl Iterator<Item = (u64, &str)> {
    (first..).zip(text.split_terminator('\n'))
}

fn find<'a>(search: &Search, mut lines: impl Iterator<Item = (u64, &'a str)>) -> Option<String> {
    let redraws = Redraws::default();
    lines
        .find(|&(number, line)| search.matches(number, line, &redraws))
        .map(|(_, line)| line.to_owned())
}

impl Recent {
    pub(super) fn add(&mut self, first: u64, text: &str) {
        for (search, found) in self.searches.values_mut().filter(|(_, found)| found.is_none()) {
            *found = find(search, numbered(first, text));
        }
        self.bytes += text.len() + OVERHEAD;
        self.pieces.push_back((first, text.into()));
        while self.bytes > KEPT_BYTES {
            self.bytes -=
                self.pieces.pop_front().map_or(self.bytes, |(_, oldest)| oldest.len() + OVERHEAD);
        }
    }

    pub(super) fn since(&self, from: u64) -> impl Iterator<Item = (u64, &str)> {
        let start = self.pieces.partition_point(|&(first, _)| first <= from).saturating_sub(1);
        let lines = self.pieces.range(start..).flat_map(|(first, text)| numbered(*first, text));
        lines.skip_while(move |&(number, _)| number < from)
    }

    /// Begins a search with the lines that are kept, and returns its key.
    pub(super) fn search(&mut self, search: Search) -> u64 {
        let found = find(&search, self.since(search.first_line()));
        self.last_search += 1;
        self.searches.insert(self.last_search, (search, found));
        self.last_search
    }
}
