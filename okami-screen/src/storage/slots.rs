//! A character and a style for each column of a row, in four bytes.

use std::ops::Range;

use crate::style::Style;

/// The low bits of a slot are its character, and the rest the index of its style.
const CHAR_BITS: u32 = 21;
const CHAR: u32 = (1 << CHAR_BITS) - 1;

/// Text is written this many columns at a time, whatever its length, so that no branch depends on it.
const BLOCK: usize = 32;

/// A block of this, from any start, is a mask for the columns after some first ones.
static KEPT: [u32; 2 * BLOCK] = {
    let mut kept = [0; _];
    let mut x = BLOCK;
    while x < kept.len() {
        kept[x] = u32::MAX;
        x += 1;
    }
    kept
};

/// How many styles are added before those that no column has are dropped.
const SPARE_STYLES: usize = 64;

#[derive(Debug, Clone, Default)]
pub(super) struct Slots {
    /// Those from `width` on are 0, which is a plain blank.
    slots: Vec<u32>,
    width: usize,
    /// Each write adds its style here, with no search for an equal one. Index 0 is the plain style,
    /// and is not stored.
    styles: Vec<Style>,
    /// The length of `styles` at which it is swept. It is at most the widest row and the spare ones.
    sweep_at: usize,
}

/// Sets characters in one style.
pub(super) struct Writer<'a> {
    slots: &'a mut [u32],
    style: u32,
}

impl Writer<'_> {
    /// Puts characters with these codes from `x` on, and returns how many there were.
    #[inline(always)]
    pub(super) fn set_each(&mut self, x: usize, codes: impl Iterator<Item = u32>) -> usize {
        let slots = self.slots[x..].iter_mut().zip(codes);
        slots.fold(0, |count, (slot, code)| {
            *slot = code | self.style;
            count + 1
        })
    }
}

impl Slots {
    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn clear(&mut self) {
        self.truncate(0);
        self.styles.clear();
    }

    pub(super) fn truncate(&mut self, width: usize) {
        if width < self.width {
            self.slots[width..self.width].fill(0);
            self.width = width;
        }
    }

    #[inline(always)]
    pub(super) fn extend_to(&mut self, width: usize) {
        self.reserve(width);
        self.width = self.width.max(width);
    }

    #[inline(always)]
    fn slot(&self, x: usize) -> u32 {
        self.slots.get(x).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn char(&self, x: usize) -> char {
        char::from_u32(self.slot(x) & CHAR).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn is_any(&self, x: usize, chars: [char; 2]) -> bool {
        chars.map(u32::from).contains(&(self.slot(x) & CHAR))
    }

    #[inline(always)]
    pub(super) fn style(&self, x: usize) -> Style {
        let index = (self.slot(x) >> CHAR_BITS) as usize;
        self.styles.get(index.wrapping_sub(1)).copied().unwrap_or(Style::PLAIN)
    }

    /// Ranges of columns that each have one style. The next may have the same.
    pub(super) fn runs(&self) -> impl Iterator<Item = (Range<usize>, Style)> {
        self.slots[..self.width].chunk_by(|a, b| a ^ b <= CHAR).scan(0, |x, run| {
            *x += run.len();
            Some((*x - run.len()..*x, self.style(*x - 1)))
        })
    }

    pub(super) fn is_ascii(&self) -> bool {
        self.slots[..self.width].iter().fold(0, |all, slot| all | slot) & CHAR < 0x80
    }

    /// The characters in `range`, if [`Slots::is_ascii`].
    pub(super) fn ascii(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = u8> {
        self.slots[range].iter().map(|&slot| slot as u8)
    }

    /// A writer for the columns before `end`. It leaves the width to the caller.
    #[inline(always)]
    pub(super) fn writer(&mut self, end: usize, style: Style) -> Writer<'_> {
        self.reserve(end);
        Writer { style: self.add_style(style), slots: &mut self.slots }
    }

    pub(super) fn fill(&mut self, range: Range<usize>, c: char, style: Style) {
        self.extend_to(range.end);
        if !range.is_empty() {
            let slot = u32::from(c) | self.add_style(style);
            self.slots[range].fill(slot);
        }
    }

    /// Puts the first `len` bytes of `text` at `x`. It is quickest when `text` goes on after them.
    #[inline(always)]
    pub(super) fn write_ascii(&mut self, x: usize, text: &[u8], len: usize, style: Style) {
        let style = self.add_style(style);
        self.reserve(x + len + BLOCK);
        self.width = self.width.max(x + len);
        let slots = &mut self.slots[x..x + len + BLOCK];
        let Some(text) = text.get(..(len / BLOCK + 1) * BLOCK) else {
            return slots
                .iter_mut()
                .zip(&text[..len])
                .for_each(|(s, &c)| *s = u32::from(c) | style);
        };
        let (blocks, slots) = slots.split_at_mut(text.len() - BLOCK);
        for (slots, text) in blocks.as_chunks_mut::<BLOCK>().0.iter_mut().zip(text.as_chunks().0) {
            *slots = widen(text, style);
        }
        if let (Some(slots), Some(text)) = (slots.first_chunk_mut::<BLOCK>(), text.last_chunk()) {
            let (new, kept) = (widen(text, style), &KEPT[BLOCK + blocks.len() - len..][..BLOCK]);
            *slots = std::array::from_fn(|x| (new[x] ^ slots[x]) & kept[x] ^ new[x]);
        }
    }

    /// Moves the first `count` columns of `range` to its end.
    pub(super) fn rotate(&mut self, range: Range<usize>, count: usize) {
        self.extend_to(range.end);
        self.slots[range].rotate_left(count);
    }

    pub(super) fn copy_from(&mut self, other: &Slots, range: Range<usize>) {
        self.extend_to(range.end);
        let mut last = None;
        for x in range {
            let style = other.style(x);
            let index = last.filter(|&(same, _)| same == style).map(|(_, index)| index);
            let index = index.unwrap_or_else(|| self.add_style(style));
            self.slots[x] = other.slot(x) & CHAR | index;
            last = Some((style, index));
        }
    }

    #[inline(always)]
    fn reserve(&mut self, len: usize) {
        if len > self.slots.len() {
            self.grow(len);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        let len = len.next_multiple_of(BLOCK);
        self.slots.reserve_exact(len - self.slots.len());
        self.slots.resize(len, 0);
    }

    /// The bits that give a slot this style, until the next is added.
    #[inline(always)]
    fn add_style(&mut self, style: Style) -> u32 {
        if self.styles.len() >= self.sweep_at {
            self.sweep();
        }
        self.styles.push(style);
        (self.styles.len() as u32) << CHAR_BITS
    }

    /// Drops the styles that no column has.
    #[cold]
    fn sweep(&mut self) {
        let slots = &mut self.slots[..self.width];
        let mut indices = vec![0; self.styles.len() + 1];
        slots.iter().for_each(|slot| indices[(slot >> CHAR_BITS) as usize] = 1);
        indices[0] = 0;
        let mut kept = 0;
        for (old, index) in indices[1..].iter_mut().enumerate() {
            self.styles[kept] = self.styles[old];
            kept += *index as usize;
            *index = (kept as u32) << CHAR_BITS;
        }
        slots
            .iter_mut()
            .for_each(|slot| *slot = *slot & CHAR | indices[(*slot >> CHAR_BITS) as usize]);
        self.styles.truncate(kept);
        self.styles.reserve_exact(SPARE_STYLES);
        self.sweep_at = kept + SPARE_STYLES;
    }
}

#[inline(always)]
fn widen(text: &[u8; BLOCK], style: u32) -> [u32; BLOCK] {
    std::array::from_fn(|index| u32::from(text[index]) | style)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::style::Color;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, ..crate::tests::seeded() })]

        #[test]
        fn slots_equal_a_plain_list_of_cells(
            writes in vec((0..150usize, "[!-~]{0,100}", 0..70usize, any::<u8>()), 0..300),
        ) {
            let (mut slots, mut plain) = (Slots::default(), vec![('\0', Style::PLAIN); 250]);
            for (x, text, len, color) in writes {
                let (len, mut style) = (len.min(text.len()), Style::PLAIN);
                style.set_foreground(Color::Indexed(color));
                slots.write_ascii(x, text.as_bytes(), len, style);
                plain.splice(x..x + len, text[..len].chars().map(|c| (c, style)));
            }
            prop_assert_eq!(Vec::from_iter((0..250).map(|x| (slots.char(x), slots.style(x)))), plain);
        }
    }
}
