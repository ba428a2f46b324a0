//! How many columns a character takes.

use std::sync::LazyLock;

use unicode_width::UnicodeWidthChar;

/// The table covers the first two planes, which have nearly all text and every emoji.
const COVERED: usize = 0x20000;
const CONTROL: u8 = 3;

/// Two bits a character. One load, where `unicode_width` makes a call and three.
static TABLE: LazyLock<Box<[u8; COVERED / 4]>> = LazyLock::new(|| {
    let mut table = Box::new([0; _]);
    for c in ('\0'..).take_while(|&c| (c as usize) < COVERED) {
        table[c as usize / 4] |= look_up(c).map_or(CONTROL, |width| width as u8) << shift(c);
    }
    table
});

/// The columns that `c` takes: 0 for a combining mark, and `None` for a control character.
#[inline(always)]
pub(crate) fn char_width(c: char) -> Option<usize> {
    // A program that prints only ASCII never pays for the table.
    if c.is_ascii() { (!c.is_ascii_control()).then_some(1) } else { non_ascii_width(c) }
}

/// As [`char_width`], for a caller that has already dealt with ASCII.
#[inline(always)]
pub(crate) fn non_ascii_width(c: char) -> Option<usize> {
    let Some(entry) = TABLE.get(c as usize / 4) else { return look_up(c) };
    let width = entry >> shift(c) & 3;
    (width != CONTROL).then_some(width.into())
}

#[inline(always)]
fn shift(c: char) -> u32 {
    c as u32 % 4 * 2
}

#[inline(never)]
fn look_up(c: char) -> Option<usize> {
    // Programs lay text out by wcwidth(3), which gives the soft hyphen a column.
    if c == '\u{ad}' { Some(1) } else { c.width().map(|width| width.min(2)) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn table_agrees_with_unicode_width_on_every_character() {
        assert_eq!(('\0'..=char::MAX).find(|&c| super::char_width(c) != super::look_up(c)), None);
    }
}
