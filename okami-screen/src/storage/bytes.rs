//! A byte buffer that is quick to append short pieces to.

/// A piece up to this long is copied as one block of this size, which needs no call and no loop.
const BLOCK: usize = 32;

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

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the first `len` bytes of `source`. It is quickest when `source` goes on after them.
    #[inline(always)]
    pub(super) fn push_start(&mut self, source: &[u8], len: usize) {
        let target = self.spare(len + BLOCK);
        match source.first_chunk::<BLOCK>() {
            Some(block) if len <= BLOCK => target[..BLOCK].copy_from_slice(block),
            _ => target[..len].copy_from_slice(&source[..len]),
        }
        self.len += len;
    }

    #[inline(always)]
    pub(super) fn append(&mut self, other: &Bytes) {
        self.push_start(&other.room, other.len);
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
        self.room.resize(size.next_power_of_two(), 0);
    }
}
