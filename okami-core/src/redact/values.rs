//! Values that are known to be secret.

use std::collections::BTreeSet;
use std::fmt;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, MatchKind, StartKind};

use super::Hit;

/// A shorter value would turn up in ordinary text.
pub(crate) const LEAST_CHARS: usize = 8;
/// An unfinished line is held back once it ends in this much of a value. With less, many a prompt
/// would lose its last letter.
const LEAST_BEGUN: usize = 4;
/// A longer value is sought in parts, which bounds how much text must be kept to find one.
pub(super) const PART_BYTES: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Values {
    parts: BTreeSet<String>,
    searcher: Option<Searcher>,
}

/// A value has 8 bytes or more, so it has a whole sample of 4 at one of every 5 places in a text.
/// Looking only there is as fast for a thousand values as for one.
const STRIDE: usize = LEAST_CHARS - 3;

#[derive(Clone)]
struct Searcher {
    /// A bit for the hash of each sample that the start of a value could give.
    samples: Box<[u64; 1024]>,
    values: AhoCorasick,
}

fn word_and_bit(sample: [u8; 4]) -> (usize, u64) {
    let hash = u32::from_le_bytes(sample).wrapping_mul(0x9e37_79b1) >> 16;
    (hash as usize / 64, 1 << (hash % 64))
}

impl Searcher {
    /// `None` only past a billion states.
    fn new(parts: &BTreeSet<String>) -> Option<Searcher> {
        let mut samples = Box::new([0; 1024]);
        for sample in parts.iter().flat_map(|part| part.as_bytes().array_windows().take(STRIDE)) {
            let (word, bit) = word_and_bit(*sample);
            samples[word] |= bit;
        }
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .start_kind(StartKind::Anchored)
            .prefilter(false);
        let values = builder.kind(Some(AhoCorasickKind::ContiguousNFA)).build(parts).ok()?;
        Some(Searcher { samples, values })
    }
}

/// Each begins past the first quarter of the one before, where the search goes on.
fn parts(value: &str) -> impl Iterator<Item = &str> {
    let size = if value.len() > PART_BYTES { PART_BYTES / 2 } else { value.len() };
    let last = value.len() - size;
    let starts = (0..last.saturating_sub(size / 3)).step_by(size / 2).chain([last]);
    starts.map(move |at| &value[value.ceil_char_boundary(at)..value.floor_char_boundary(at + size)])
}

impl Values {
    pub(super) fn add(&mut self, values: impl IntoIterator<Item = String>) {
        let before = self.parts.len();
        for value in values {
            // A terminal shows none of these as it is, and drops the blanks at a line's end.
            let lines = value.split(char::is_control).map(str::trim);
            for line in lines
                .filter(|line| line.chars().count() >= LEAST_CHARS && !line.starts_with("-----"))
            {
                self.parts.extend(parts(line).map(str::to_owned));
            }
        }
        if self.parts.len() > before {
            self.searcher = Searcher::new(&self.parts).or(self.searcher.take());
        }
    }

    pub(super) fn find(&self, text: &str, hits: &mut Vec<Hit>) {
        let Some(Searcher { samples, values }) = &self.searcher else { return };
        let is_sample = |&(_, &[a, b, c, d, _]): &(usize, &[u8; STRIDE])| {
            let (word, bit) = word_and_bit([a, b, c, d]);
            samples[word] & bit != 0
        };
        let (strides, rest) = text.as_bytes().as_chunks();
        let places = strides.iter().enumerate().filter(is_sample).map(|(index, _)| index * STRIDE);
        let mut next = 0;
        for place in places.chain([text.len() - rest.len()]) {
            for start in place.saturating_sub(STRIDE - 1)..=place {
                let from_here = Input::new(text).range(start..).anchored(Anchored::Yes);
                if let Some(found) = (start >= next).then(|| values.find(from_here)).flatten() {
                    hits.push(Hit { from: start, secret: found.range(), sure: true });
                    // Parts overlap, and two values may overlap too.
                    next = start + found.len().div_ceil(4);
                }
            }
        }
    }

    /// The length of the longest start of `text` that ends a value.
    pub(super) fn ending(&self, text: &str) -> Option<usize> {
        let start = text.as_bytes().get(..LEAST_CHARS)?;
        let ends = self.parts.iter().flat_map(|part| {
            memchr::memmem::find_iter(part.as_bytes(), start).map(|at| &part.as_bytes()[at..])
        });
        ends.filter(|end| text.as_bytes().starts_with(end)).map(<[u8]>::len).max()
    }

    /// The longest end of `line` that begins a value.
    pub(super) fn begun(&self, line: &str) -> Option<Hit> {
        self.searcher.as_ref()?;
        let starts = line.len().saturating_sub(PART_BYTES)..=line.len().checked_sub(LEAST_BEGUN)?;
        let from = starts.into_iter().find(|&start| {
            line.get(start..).is_some_and(|end| {
                let mut from_end = self
                    .parts
                    .range::<str, _>((std::ops::Bound::Excluded(end), std::ops::Bound::Unbounded));
                from_end.next().is_some_and(|part| part.starts_with(end))
            })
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
