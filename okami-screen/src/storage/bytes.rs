//! A byte buffer that is quick to append short pieces to.

/// A piece up to one of these lengths is copied as a block of that size, with no call and no loop.
const SHORT: usize = 32;
const LONG: usize = 128;

/// Like a `Vec<u8>`, but its spare room is initialized, so a copy may run past the end.
#[derive(Debug, Clone, Default)]
pub(super) struct Bytes {
    room: Vec<u8>,
    len: usize,
}

impl Bytes {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[u8] {
        &self.room[..self.len]
    }

    /// The bytes from `start` on, and the spare room after them.
    #[inline(always)]
    pub(super) fn padded_from(&self, start: usize) -> &[u8] {
        &self.room[start..]
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the first `len` bytes of `source`. It is quickest when `source` goes on after them.
    #[inline(always)]
    pub(super) fn push_start(&mut self, source: &[u8], len: usize) {
        if !self.push_block::<SHORT>(source, len) {
            self.push_long(source, len);
        }
    }

    /// As [`Bytes::push_start`], for a whole row, of which it is hard to predict whether it is short.
    #[inline(always)]
    pub(super) fn push_row(&mut self, source: &[u8], len: usize) {
        if !self.push_block::<LONG>(source, len) {
            self.push_any(&source[..len]);
        }
    }

    #[inline(never)]
    fn push_long(&mut self, source: &[u8], len: usize) {
        self.push_row(source, len);
    }

    #[inline(always)]
    fn push_block<const N: usize>(&mut self, source: &[u8], len: usize) -> bool {
        let Some(block) = source.first_chunk::<N>().filter(|_| len <= N) else { return false };
        self.spare(N).copy_from_slice(block);
        self.len += len;
        true
    }

    /// Inlined, it would be merged with the copy of a block into one call of `memcpy`.
    #[inline(never)]
    fn push_any(&mut self, bytes: &[u8]) {
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    pub(super) fn append(&mut self, other: &Bytes) {
        self.push_row(&other.room, other.len);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, byte: u8) {
        self.spare(1)[0] = byte;
        self.len += 1;
    }

    pub(super) fn push_repeated(&mut self, byte: u8, count: usize) {
        self.spare(count).fill(byte);
        self.len += count;
    }

    #[inline]
    pub(super) fn extend(&mut self, bytes: impl ExactSizeIterator<Item = u8>) {
        let count = bytes.len();
        self.spare(count).iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        self.len += count;
    }

    /// A copy with no spare room.
    pub(super) fn compact(&self) -> Bytes {
        Bytes { room: self.as_slice().to_vec(), len: self.len }
    }

    pub(super) fn capacity(&self) -> usize {
        self.room.len()
    }

    #[inline(always)]
    fn spare(&mut self, count: usize) -> &mut [u8] {
        let end = self.len + count;
        if end > self.room.len() {
            self.grow(end);
        }
        &mut self.room[self.len..end]
    }

    #[cold]
    fn grow(&mut self, size: usize) {
        self.room.resize(size.next_power_of_two().max(LONG), 0);
    }
}
