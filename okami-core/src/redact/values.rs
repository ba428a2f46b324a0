//! Values that are known to be secret.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::Hit;
use super::harmless::is_plain;
use super::spellings::spellings;

/// A shorter value would turn up in ordinary text.
pub(crate) const LEAST_CHARS: usize = 8;
/// An unfinished line is held back once it ends in this much of a value. With less, many a prompt
/// would lose its last letter.
const LEAST_BEGUN: usize = 4;
/// A longer value is sought in parts, which bounds how much text must be kept to find one.
pub(super) const PART_BYTES: usize = 256;

/// A value has 8 bytes or more, so it has a whole sample of 4 at one of every 5 places in a text.
/// Looking only there is as fast for a thousand values as for one.
const STRIDE: usize = LEAST_CHARS - 3;

#[derive(Clone, Default)]
pub(super) struct Values {
    parts: BTreeSet<Vec<u8>>,
    /// Each sample that the start of a part could give.
    samples: BloomFilter,
    /// The first 8 bytes of each part.
    starts: BloomFilter,
    /// Those that are too short or too plain to be hidden wherever they are.
    words: BTreeSet<String>,
}

/// A set of numbers that may seem to have more than it was given.
#[derive(Clone)]
struct BloomFilter(Box<[u64; 1024]>);

impl Default for BloomFilter {
    fn default() -> BloomFilter {
        BloomFilter(Box::new([0; 1024]))
    }
}

impl BloomFilter {
    fn word_and_bit(number: u64) -> (usize, u64) {
        let hash = number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        (hash as usize / 64, 1 << (hash % 64))
    }

    fn insert(&mut self, number: u64) {
        let (word, bit) = BloomFilter::word_and_bit(number);
        self.0[word] |= bit;
    }

    fn may_have(&self, number: u64) -> bool {
        let (word, bit) = BloomFilter::word_and_bit(number);
        self.0[word] & bit != 0
    }
}

/// Whether a variable's value, once learned, is hidden wherever it is.
pub(crate) fn is_hidden_anywhere(value: &str) -> bool {
    value.chars().count() >= LEAST_CHARS && !is_plain(value.as_bytes())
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
        for line in lines(value).filter(|line| line.chars().count() >= LEAST_CHARS) {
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
        for sample in start.array_windows() {
            self.samples.insert(u32::from_le_bytes(*sample).into());
        }
        self.parts.insert(part.into());
    }

    pub(super) fn words(&self) -> &BTreeSet<String> {
        &self.words
    }

    pub(super) fn find(&self, text: &[u8], hits: &mut Vec<Hit>) {
        if self.parts.is_empty() {
            return;
        }
        let is_sample = |&(_, &[a, b, c, d, _]): &(usize, &[u8; STRIDE])| {
            self.samples.may_have(u32::from_le_bytes([a, b, c, d]).into())
        };
        let (strides, rest) = text.as_chunks();
        let places = strides.iter().enumerate().filter(is_sample).map(|(index, _)| index * STRIDE);
        let mut next = 0;
        for place in places.chain([text.len() - rest.len()]) {
            for start in place.saturating_sub(STRIDE - 1)..=place {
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
        let start = memchr::memmem::Finder::new(text.get(..LEAST_CHARS)?);
        let ends = self.parts.iter().flat_map(|part| start.find_iter(part).map(|at| &part[at..]));
        ends.filter(|end| text.starts_with(end)).map(<[u8]>::len).max()
    }

    /// The longest end of `line` that begins a value.
    pub(super) fn begun(&self, line: &[u8]) -> Option<Hit> {
        let starts = line.len().saturating_sub(PART_BYTES)..=line.len().checked_sub(LEAST_BEGUN)?;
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
