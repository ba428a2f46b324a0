//! Finds and measures runs of printable text, many bytes at a time.

use wide::i8x16;

use super::cell::MAX_MARKS;
use super::width::non_ascii_width;

/// The length of the run of printable ASCII that `bytes` starts with.
#[inline(always)]
pub(crate) fn ascii_len(bytes: &[u8]) -> usize {
    let mut len = 0;
    while let Some(block) = bytes[len..].first_chunk::<32>() {
        // Adding one makes DEL negative, as the bytes above it are.
        let printable = mask(block, |lanes| (lanes + 1).simd_gt(i8x16::splat(0x20))) as u32;
        if printable != u32::MAX {
            return len + printable.trailing_ones() as usize;
        }
        len += 32;
    }
    len + bytes[len..].iter().take_while(|byte| matches!(byte, 0x20..=0x7e)).count()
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

/// Measures a start of the valid UTF-8 `text` that a row can store as it is, in `room` columns.
///
/// It ends before a control character, and before a combining mark that may belong to an earlier
/// cell or be one too many for its own.
#[inline]
pub(crate) fn fit(text: &[u8], room: usize) -> Extent {
    const BLOCK: usize = 64;
    // Only the first bytes of multi-byte characters are visited. The column of any byte is its
    // offset less `excess`, so the ASCII between them costs nothing.
    let mut excess = 0;
    let mut marks = MAX_MARKS;
    let mut start = 0;
    let end = 'blocks: loop {
        let rest = &text[start..];
        let mut padded;
        let block = match rest.first_chunk::<{ BLOCK + 3 }>() {
            Some(block) => block,
            None => {
                padded = [0; BLOCK + 3];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let controls = mask(block, |lanes| {
            (lanes & i8x16::splat(!0x1f)).simd_eq(i8x16::ZERO) | lanes.simd_eq(i8x16::splat(0x7f))
        });
        let leads = mask(block, |lanes| (lanes & i8x16::splat(-0x40)).simd_eq(i8x16::splat(-0x40)));
        let mut leads = leads & controls.wrapping_sub(1) & !controls;
        while leads != 0 {
            let at = leads.trailing_zeros() as usize;
            leads &= leads - 1;
            let (c, len) = decode([block[at], block[at + 1], block[at + 2], block[at + 3]]);
            let Some(width) = non_ascii_width(c) else { break 'blocks start + at };
            marks = (marks + 1) * usize::from(width == 0);
            if start + at - excess + width > room || marks > MAX_MARKS {
                break 'blocks start + at;
            }
            excess += len - width;
        }
        if controls != 0 {
            break start + controls.trailing_zeros() as usize;
        }
        start += BLOCK;
        if start > room + excess {
            break start;
        }
    };
    let bytes = end.min(room + excess);
    Extent { bytes, columns: bytes - excess }
}

/// Decodes the valid multi-byte character at the start of `bytes`, and gives its length.
///
/// Mixed scripts would defeat the branch predictor, so it has no branch on the length.
#[inline(always)]
fn decode(bytes: [u8; 4]) -> (char, usize) {
    let len = 2 + usize::from(bytes[0] >= 0xe0) + usize::from(bytes[0] >= 0xf0);
    let word = u32::from_be_bytes(bytes);
    let lead = word >> 24 & 0x7f >> len;
    let bits = lead << 18 | word >> 4 & 0x3f000 | word >> 2 & 0xfc0 | word & 0x3f;
    (char::from_u32(bits >> (24 - 6 * len)).unwrap_or(char::REPLACEMENT_CHARACTER), len)
}

/// The character that the valid, non-empty UTF-8 `text` starts with, and its length.
#[inline]
pub(crate) fn first_char(text: &[u8]) -> (char, usize) {
    match text[0] {
        byte @ ..0x80 => (byte.into(), 1),
        _ => decode(std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))),
    }
}

/// The characters of the valid UTF-8 `text`, last first.
#[inline]
pub(crate) fn chars_backward(text: &[u8]) -> impl Iterator<Item = char> {
    (0..text.len()).rev().filter(|&at| text[at] & 0xc0 != 0x80).map(|at| first_char(&text[at..]).0)
}
