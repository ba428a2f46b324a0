//! Finds and measures runs of printable text, many bytes at a time.

use std::ops::{Add, RangeInclusive};

use wide::i8x16;

use super::width::{MAX_MARKS, Sum, TABLE, Table};

const BLOCK: usize = 64;

/// The first two bytes of box drawing and block elements, U+2500 to U+25BF. Those come in long runs,
/// and are all narrow.
const LINE_FIRST: u8 = 0xe2;
const LINE_SECOND: RangeInclusive<u8> = 0x94..=0x96;

/// The length of the run of printable ASCII that `bytes` starts with.
#[inline(always)]
pub(crate) fn ascii_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    while let Some(block) = bytes[len..].first_chunk::<32>() {
        let printable = mask(block, is_printable) as u32;
        if printable != u32::MAX {
            return len + printable.trailing_ones() as usize;
        }
        len += 32;
    }
    len + bytes[len..].iter().take_while(|byte| matches!(byte, 0x20..=0x7e)).count()
}

/// Finds some of the lines of printable ASCII, each ended by CR LF, that `bytes` starts with.
/// Replaces `ends` with the offset of each one's CR.
pub(crate) fn line_ends(bytes: &[u8], ends: &mut Vec<u16>) {
    ends.clear();
    let bytes = &bytes[..bytes.len().min(u16::MAX.into())];
    // Whether the block before ended in CR.
    let mut carry = 0;
    for (index, block) in bytes.as_chunks::<BLOCK>().0.iter().enumerate() {
        let [returns, feeds] = [b'\r', b'\n'].map(|byte| mask(block, |lanes| is(lanes, byte)));
        let unpaired = feeds ^ (returns << 1 | carry);
        let others = !(mask(block, is_printable) | returns | feeds) | unpaired;
        ends.extend(Bits(feeds & below_first(others)).map(|at| (index * BLOCK + at - 1) as u16));
        if others != 0 {
            break;
        }
        carry = returns >> (BLOCK - 1);
    }
}

/// One bit for each byte of `block` that passes `test`.
#[inline(always)]
fn mask(block: &[u8], test: impl Fn(i8x16) -> i8x16) -> u64 {
    let groups = block.as_chunks::<16>().0.iter().enumerate();
    groups.fold(0, |bits, (index, group)| {
        let lanes: i8x16 = wide::bytemuck::cast(*group);
        bits | u64::from(test(lanes).to_bitmask()) << (16 * index)
    })
}

#[inline(always)]
fn is(lanes: i8x16, byte: u8) -> i8x16 {
    lanes.simd_eq(i8x16::splat(byte as i8))
}

#[inline(always)]
fn within(lanes: i8x16, range: RangeInclusive<u8>) -> i8x16 {
    // The sum moves the range to the top of the signed bytes.
    let shift = 0x7f_u8.wrapping_sub(*range.end());
    let below = range.start().wrapping_add(shift) as i8 - 1;
    (lanes + i8x16::splat(shift as i8)).simd_gt(i8x16::splat(below))
}

#[inline(always)]
fn is_printable(lanes: i8x16) -> i8x16 {
    within(lanes, 0x20..=0x7e)
}

/// The bits below the lowest that is set, or all.
#[inline(always)]
fn below_first(bits: u64) -> u64 {
    bits.wrapping_sub(1) & !bits
}

/// The indices of the bits that are set, from the lowest.
struct Bits(u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}

/// A piece of text, measured.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) bytes: usize,
    pub(crate) columns: usize,
}

impl Extent {
    #[inline(always)]
    pub(crate) fn ascii(len: usize) -> Extent {
        Extent { bytes: len, columns: len }
    }
}

/// A block, and what the last character that starts in it may need.
type Window = [u8; BLOCK + 3];

/// Measures a start of the valid UTF-8 `text` that a row can store as it is, in `room` columns.
///
/// It ends before a control character, and before a combining mark that may belong to an earlier
/// cell or be one too many for its own. It may also end before a rare character.
#[inline]
pub(crate) fn fit(text: &[u8], room: usize) -> Extent {
    let table = &*TABLE;
    // Only the first bytes of multi-byte characters are visited. The column of any byte is its
    // offset less `excess`, so the ASCII between them costs nothing.
    let mut excess = 0;
    // At least the marks that the last character has.
    let first = std::array::from_fn(|index| text.get(index).copied().unwrap_or(0));
    let mut marks = if text[0].is_ascii() { 0 } else { MAX_MARKS * table.get(first).marks() };
    let mut start = 0;
    let end = 'blocks: loop {
        let rest = &text[start..];
        let mut padded: Window;
        let block = match rest.first_chunk() {
            Some(block) => block,
            None => {
                padded = [0; _];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let controls = mask(block, |lanes| within(lanes, 0..=0x1f) | is(lanes, 0x7f));
        let len = controls.trailing_zeros() as usize;
        let leads = mask(block, |lanes| within(lanes, 0xc0..=0xff)) & below_first(controls);
        let (lines, all) = sum(block, leads, table);
        let reach = start + if controls == 0 { block.len() } else { len };
        if reach <= room + excess + lines + all.excess() && marks + all.marks() <= MAX_MARKS {
            (excess, marks) = (excess + lines + all.excess(), marks + all.marks());
        } else {
            for at in Bits(leads) {
                let one = table.get(char_at(block, at));
                marks = if one.marks() == 0 { 0 } else { marks + one.marks() };
                let end = start + at + utf8_len(block[at]);
                if end > room + excess + one.excess() || marks > MAX_MARKS {
                    break 'blocks start + at;
                }
                excess += one.excess();
            }
        }
        start += len;
        if controls != 0 || start > room + excess {
            break start;
        }
    };
    let bytes = end.min(room + excess);
    Extent { bytes, columns: bytes - excess }
}

/// Adds up the characters that start at `leads`, with no look at their order. The first number is
/// the excess of box drawing and blocks.
#[inline(always)]
fn sum(block: &Window, leads: u64, table: &Table) -> (usize, Sum) {
    let lines = leads
        & mask(block, |lanes| is(lanes, LINE_FIRST))
        & mask(&block[1..], |lanes| within(lanes, LINE_SECOND));
    let others = Bits(leads & !lines).map(|at| table.get(char_at(block, at)));
    (2 * lines.count_ones() as usize, others.fold(Sum::default(), Add::add))
}

#[inline(always)]
fn char_at(block: &Window, at: usize) -> [u8; 4] {
    [block[at], block[at + 1], block[at + 2], block[at + 3]]
}

/// The length of the multi-byte character that starts with `lead`.
#[inline(always)]
fn utf8_len(lead: u8) -> usize {
    2 + usize::from(lead >= 0xe0) + usize::from(lead >= 0xf0)
}

/// The code of the box drawing or block element that `bytes` are, if they are one.
#[inline(always)]
pub(crate) fn line_code(bytes: [u8; 3]) -> Option<u32> {
    let [first, second, third] = bytes;
    (first == LINE_FIRST && LINE_SECOND.contains(&second))
        .then(|| 0x2000 | u32::from(second & 0x3f) << 6 | u32::from(third & 0x3f))
}

/// The character that the valid, non-empty UTF-8 `text` starts with, and its length.
#[inline(always)]
pub(crate) fn first_char(text: &[u8]) -> (char, usize) {
    let bits = |byte: u8| u32::from(byte & 0x3f);
    let (code, len) = match *text {
        [a @ ..0x80, ..] => return (a.into(), 1),
        [a @ ..0xe0, b, ..] => (bits(a) << 6 | bits(b), 2),
        [a @ ..0xf0, b, c, ..] => (bits(a & 15) << 12 | bits(b) << 6 | bits(c), 3),
        [a, b, c, d, ..] => (bits(a & 7) << 18 | bits(b) << 12 | bits(c) << 6 | bits(d), 4),
        _ => (u32::MAX, text.len()),
    };
    (char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), len)
}

/// The characters of the valid UTF-8 `text`, last first.
#[inline]
pub(crate) fn chars_backward(text: &[u8]) -> impl Iterator<Item = char> {
    (0..text.len()).rev().filter(|&at| text[at] & 0xc0 != 0x80).map(|at| first_char(&text[at..]).0)
}
