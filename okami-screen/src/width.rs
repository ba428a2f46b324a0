//! How many columns a character takes.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_width::UnicodeWidthChar;

/// The most combining marks that one cell keeps. The longest emoji tag sequences have six.
pub(crate) const MAX_MARKS: usize = 8;

/// The columns that `c` takes: 0 for a combining mark, and `None` for a control character.
#[inline(always)]
pub(crate) fn char_width(c: char) -> Option<usize> {
    match c {
        ' '..='~' => Some(1),
        // Programs lay text out by wcwidth(3), which gives the soft hyphen a column.
        '\u{ad}' => Some(1),
        _ => c.width().map(|width| width.min(2)),
    }
}

/// What some multi-byte characters add up to. Those of 64 bytes cannot overflow it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sum(u32);

impl Sum {
    /// For a control character, and for one that the table does not have.
    const UNKNOWN: u16 = (MAX_MARKS as u16 + 1) << 8;

    fn entry(c: char) -> u16 {
        let entry = |width| (c.len_utf8() - width) as u16 | u16::from(width == 0) << 8;
        char_width(c).map_or(Sum::UNKNOWN, entry)
    }

    /// Their bytes less their columns.
    #[inline(always)]
    pub(crate) fn excess(self) -> usize {
        (self.0 & 0xff) as usize
    }

    /// The combining marks among them. A character that is unknown counts as too many.
    #[inline(always)]
    pub(crate) fn marks(self) -> usize {
        (self.0 >> 8) as usize
    }
}

impl std::ops::Add for Sum {
    type Output = Sum;

    #[inline(always)]
    fn add(self, other: Sum) -> Sum {
        Sum(self.0 + other.0)
    }
}

type Node = [u16; 64];

/// Measures characters by their bytes of UTF-8, with no decoding and no branch on their length.
///
/// It is a tree with a level for the first two bytes, the third and the fourth. Below the end of a
/// shorter character, every branch leads to the same.
pub(crate) struct Table {
    root: Box<[u16; 64 * 64]>,
    nodes: Box<[Node]>,
}

/// A program that prints only ASCII never pays for it.
pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(Table::new);

impl Table {
    /// It has the first two planes, with nearly all text and every emoji.
    fn new() -> Table {
        let (mut nodes, mut known) = (Vec::new(), HashMap::new());
        let mut add = |node: Node| {
            *known.entry(node).or_insert_with(|| {
                nodes.push(node);
                nodes.len() as u16 - 1
            })
        };
        let entry = |code: usize| match char::from_u32(code as u32) {
            Some(c @ '\u{80}'..) => Sum::entry(c),
            _ => Sum::UNKNOWN,
        };
        let entries =
            |first: usize| -> Node { std::array::from_fn(|last| entry(first << 6 | last)) };
        // The first nodes are the leaves that have only one entry.
        let whole: Vec<u16> = (0..=4).chain(0x102..=0x104).chain([Sum::UNKNOWN]).collect();
        whole.iter().for_each(|&entry| _ = add([entry; 64]));
        let leaf =
            |entry| whole.iter().position(|&other| other == entry).unwrap_or_default() as u16;
        let root = Box::new(std::array::from_fn(|index| {
            // The index is the low six bits of each of the first two bytes.
            let node = match index {
                0..0x800 => [leaf(entry(index)); 64],
                0x800..0xc00 => entries(index & 0x3ff).map(leaf),
                0xc10..0xc20 => {
                    std::array::from_fn(|third| add(entries((index & 0x1f) << 6 | third)))
                }
                _ => [leaf(Sum::UNKNOWN); 64],
            };
            add(node)
        }));
        Table { root, nodes: nodes.into() }
    }

    /// The valid multi-byte character that `bytes` start with.
    #[inline(always)]
    pub(crate) fn get(&self, bytes: [u8; 4]) -> Sum {
        let [first, second, third, fourth] = bytes.map(|byte| usize::from(byte & 0x3f));
        let node = self.nodes[usize::from(self.root[first << 6 | second])][third];
        Sum(self.nodes[usize::from(node)][fourth].into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_agrees_with_unicode_width_on_every_character_that_it_has() {
        for c in '\u{80}'..=char::MAX {
            let mut bytes = [c as u8; 4];
            c.encode_utf8(&mut bytes);
            let expected = if c < '\u{20000}' { Sum::entry(c) } else { Sum::UNKNOWN };
            assert_eq!(TABLE.get(bytes), Sum(expected.into()), "{c:?}");
        }
    }

    #[test]
    fn box_drawing_and_blocks_are_narrow_as_the_scan_takes_them_to_be() {
        assert!(('\u{2500}'..='\u{25bf}').all(|c| char_width(c) == Some(1)));
    }
}
