//! What few columns of a row have: more characters after the first, and a link.

use std::ops::Range;

use crate::link::{MAX_URL_BYTES, Url};

#[derive(Debug, Clone)]
enum Extra {
    Mark(char),
    Link(Url),
}

/// Each with the column that its cell starts in, in order.
#[derive(Debug, Clone, Default)]
pub(super) struct Extras(Vec<(usize, Extra)>);

impl Extras {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn marks(&self, x: usize) -> impl Iterator<Item = char> {
        self.0[self.find(x..x + 1)].iter().filter_map(|(_, extra)| match extra {
            Extra::Mark(mark) => Some(*mark),
            Extra::Link(_) => None,
        })
    }

    pub(super) fn link(&self, x: usize) -> Option<&Url> {
        self.links(x..x + 1).next()
    }

    fn links(&self, columns: Range<usize>) -> impl Iterator<Item = &Url> {
        self.0[self.find(columns)].iter().filter_map(|(_, extra)| match extra {
            Extra::Mark(_) => None,
            Extra::Link(url) => Some(url),
        })
    }

    pub(super) fn add_mark(&mut self, x: usize, mark: char) {
        self.0.insert(self.find(x..x + 1).end, (x, Extra::Mark(mark)));
    }

    pub(super) fn add_link(&mut self, x: usize, url: &Url) {
        let is_same = |other: &&Url| *other == url;
        let near = self.links(x.saturating_sub(2)..x).find(is_same);
        let known = near.or_else(|| self.links(0..usize::MAX).find(is_same));
        if let Some(url) =
            known.or_else(|| (self.url_bytes() + url.len() <= MAX_URL_BYTES).then_some(url))
        {
            self.0.insert(self.find(x..x + 1).end, (x, Extra::Link(url.clone())));
        }
    }

    fn url_bytes(&self) -> usize {
        let mut last = None;
        let is_new = |url: &&Url| last.replace(url.as_ptr()) != Some(url.as_ptr());
        self.links(0..usize::MAX).filter(is_new).map(|url| url.len()).sum()
    }

    #[cold]
    pub(super) fn remove(&mut self, columns: Range<usize>) {
        self.0.drain(self.find(columns));
    }

    /// Moves the first `count` of `columns` to their end. Either those or the others have nothing.
    pub(super) fn rotate(&mut self, columns: Range<usize>, count: usize) {
        let moved = self.find(columns.clone());
        for (x, _) in &mut self.0[moved] {
            *x = columns.start + (*x - columns.start + columns.len() - count) % columns.len();
        }
    }

    pub(super) fn copy_from(&mut self, other: &Extras, columns: Range<usize>) {
        let copied = other.0[other.find(columns.clone())].iter().cloned();
        self.0.splice(self.find(columns), copied);
    }

    fn find(&self, columns: Range<usize>) -> Range<usize> {
        let before = |x| self.0.partition_point(|extra| extra.0 < x);
        before(columns.start)..before(columns.end)
    }
}
