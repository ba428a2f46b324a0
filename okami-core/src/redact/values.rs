//! Values that are known to be secret.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::bloom::BloomFilter;
use super::harmless::is_plain;
use super::scan::Hit;
use super::spellings::spellings;

/// A shorter value would turn up in ordinary text.
pub(crate) const MIN_SECRET_CHARS: usize = 8;
/// An unfinished line is held back once it ends in this much of a value. With less, many a prompt
/// would lose its last letter.
const MIN_PREFIX_LEN: usize = 4;
/// A longer value is sought in parts, which bounds how much text must be kept to find one.
pub(super) const PART_BYTES: usize = 256;

/// A text is sampled no more thinly than this, since each value has as many samples to keep.
const MAX_STRIDE: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Values {
    parts: BTreeSet<Vec<u8>>,
    /// A part of `n` bytes has a whole sample of 4 at one of every `n - 3` places in a text. Looking
    /// only there is as fast for a thousand values as for one. `None` while there is no part.
    stride: Option<usize>,
    /// Each sample that the start of a part could give.
    samples: BloomFilter,
    /// The first 8 bytes of each part.
    starts: BloomFilter,
    /// Values that are too short or too plain to be hidden wherever they are.
    words: BTreeSet<String>,
}

/// Whether a variable's value, once learned, is hidden wherever it is.
pub(crate) fn is_hidden_anywhere(value: &str) -> bool {
    value.chars().count() >= MIN_SECRET_CHARS && !is_plain(value.as_bytes())
}

/// A terminal shows no control character as it is, and drops the blanks at a line's end.
fn lines(value: &str) -> impl Iterator<Item = &str> {
    value.split(char::is_control).map(str::trim).filter(|line| !line.starts_with("-----"))
}

/// Each begins past the first quarter of the one before, where the search goes on.
fn parts(value: &str) -> impl Iterator<Item = &str> {
    let size = if value.len() > PART_BYTES { PART_BYTES / 2 } else { value.len() };
    let last = value.len() - size;
    let starts = (0..last.saturating_sub(size / 3)).step_by(size / 2).chain([last]);
    starts.map(move |at| &value[value.ceil_char_boundary(at)..value.floor_char_boundary(at + size)])
}

impl Values {
    pub(super) fn learn(&mut self, value: &str) {
        for line in lines(value) {
            if is_hidden_anywhere(line) {
                self.register(line);
            } else if line == value && !line.is_empty() {
                self.words.insert(line.to_owned());
            }
        }
    }

    pub(super) fn register(&mut self, value: &str) {
        for line in lines(value).filter(|line| line.chars().count() >= MIN_SECRET_CHARS) {
            // A terminal's caller sends all that it knows with each command.
            if !self.parts.contains(line.as_bytes()) {
                spellings(line)
                    .iter()
                    .flat_map(|one| parts(one))
                    .for_each(|part| self.insert(part));
            }
        }
    }

    fn insert(&mut self, part: &str) {
        let Some(start) = part.as_bytes().first_chunk() else { return };
        self.starts.insert(u64::from_le_bytes(*start));
        let stride = self.stride.unwrap_or(MAX_STRIDE).min(part.len() - 3);
        self.stride = Some(stride);
        for sample in part.as_bytes().array_windows().take(stride) {
            self.samples.insert(u32::from_le_bytes(*sample).into());
        }
        self.parts.insert(part.into());
    }

    pub(super) fn words(&self) -> &BTreeSet<String> {
        &self.words
    }

    pub(super) fn find(&self, text: &[u8], hits: &mut Vec<Hit>) {
        let Some(stride) = self.stride else { return };
        let (mut place, mut next) = (0, 0);
        while let Some(sampled) = self.next_sample(text, place, stride) {
            place = sampled + stride;
            for start in sampled.saturating_sub(stride - 1)..=sampled {
                if let Some(length) =
                    (start >= next).then(|| self.longest(&text[start..])).flatten()
                {
                    hits.push(Hit { from: start, secret: start..start + length, sure: true });
                    // Parts overlap, and two values may overlap too.
                    next = start + length.div_ceil(4);
                }
            }
        }
    }

    /// The first of every `stride` places from `at` on that may be in the start of a part.
    fn next_sample(&self, text: &[u8], mut at: usize, stride: usize) -> Option<usize> {
        while !self.samples.may_have(u32::from_le_bytes(*text.get(at..)?.first_chunk()?).into()) {
            at += stride;
        }
        Some(at)
    }

    /// The length of the longest part that `text` begins with.
    fn longest(&self, mut text: &[u8]) -> Option<usize> {
        loop {
            text.first_chunk().filter(|&&start| self.starts.may_have(u64::from_le_bytes(start)))?;
            // Any such part is also a start of the last one that sorts before the text.
            let before = self.parts.range::<[u8], _>((Unbounded, Included(text))).next_back()?;
            let shared = before.iter().zip(text).take_while(|(one, other)| one == other).count();
            if shared == before.len() {
                return Some(shared);
            }
            text = &text[..shared];
        }
    }

    /// The length of the longest start of `text` that ends a value.
    pub(super) fn ending(&self, text: &[u8]) -> Option<usize> {
        let start = memchr::memmem::Finder::new(text.get(..MIN_SECRET_CHARS)?);
        let ends = self.parts.iter().flat_map(|part| start.find_iter(part).map(|at| &part[at..]));
        ends.filter(|end| text.starts_with(end)).map(<[u8]>::len).max()
    }

    /// The longest end of `line` that begins a value.
    pub(super) fn begun(&self, line: &[u8]) -> Option<Hit> {
        let starts =
            line.len().saturating_sub(PART_BYTES)..=line.len().checked_sub(MIN_PREFIX_LEN)?;
        let from = starts.into_iter().find(|&start| {
            let end = &line[start..];
            let next = || self.parts.range::<[u8], _>((Excluded(end), Unbounded)).next();
            end.first_chunk()
                .is_some_and(|&sample| self.samples.may_have(u32::from_le_bytes(sample).into()))
                && next().is_some_and(|part| part.starts_with(end))
        })?;
        Some(Hit { from, secret: from..line.len(), sure: false })
    }
}

/// Leaves out the values.
impl fmt::Debug for Values {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Values").finish_non_exhaustive()
    }
}
