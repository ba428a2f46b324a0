//! A quick first test of whether a number is in a set.

/// A set of numbers that may seem to have more than it was given.
#[derive(Clone)]
pub(super) struct BloomFilter(Box<[u64; 1024]>);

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

    pub(super) fn insert(&mut self, number: u64) {
        let (word, bit) = BloomFilter::word_and_bit(number);
        self.0[word] |= bit;
    }

    pub(super) fn may_have(&self, number: u64) -> bool {
        let (word, bit) = BloomFilter::word_and_bit(number);
        self.0[word] & bit != 0
    }
}
