//! One character on the screen.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::scan::first_char;
use super::style::Style;
use super::width::{MAX_MARKS, char_width};

// No control character is ever printed, so stored text uses a few for columns that show nothing.

/// A column that was erased or never written.
pub(crate) const BLANK: u8 = 0;
/// The first column that a tab skipped.
pub(crate) const TAB: u8 = b'\t';
/// Each further column that a tab skipped.
pub(crate) const TAB_FILL: u8 = 1;
/// Goes before each further character of a cell that is a cluster, and takes no column.
pub(crate) const JOIN: u8 = 3;

/// The most characters that a cluster keeps after its first. The longest emoji have nine.
const MAX_JOINED: usize = 10;

/// A character with its combining marks, or a grapheme cluster, and its style.
#[derive(Clone, Copy)]
pub struct Cell {
    /// With room to try one character too many.
    bytes: [u8; 4 * (2 + MAX_JOINED)],
    len: u8,
    width: u8,
    style: Style,
}

impl Cell {
    pub(crate) fn new(c: char, width: usize, style: Style) -> Cell {
        let mut cell = Cell { bytes: [0; _], len: 0, width: width as u8, style };
        cell.push(c);
        cell
    }

    pub(crate) fn blank() -> Cell {
        Cell::new(BLANK.into(), 1, Style::PLAIN)
    }

    pub(crate) fn push(&mut self, c: char) {
        self.len += c.encode_utf8(&mut self.bytes[usize::from(self.len)..]).len() as u8;
    }

    pub(crate) fn widen(&mut self) {
        self.width = 2;
    }

    /// The characters after the first.
    pub(crate) fn marks(&self) -> impl Iterator<Item = char> {
        self.text().chars().skip(1)
    }

    /// Whether only mode 2027 makes one such cell of these characters. It is then wide.
    pub(crate) fn is_cluster(&self) -> bool {
        let (first, len) = first_char(self.stored());
        len < self.stored().len()
            && (self.columns() > char_width(first).unwrap_or(1)
                || self.marks().any(|mark| char_width(mark) != Some(0)))
    }

    pub(crate) fn is_too_long(&self) -> bool {
        self.marks().count() > if self.is_cluster() { MAX_JOINED } else { MAX_MARKS }
    }

    /// The character and its combining marks. A cell with nothing in it gives a space.
    pub fn text(&self) -> &str {
        match self.is_gap() {
            true => " ",
            false => str::from_utf8(self.stored()).expect("a cell is built from chars"),
        }
    }

    /// The columns that the cell covers: 1, or 2 for a wide character.
    pub fn width(&self) -> u16 {
        self.width.into()
    }

    /// The colours and attributes.
    pub fn style(&self) -> Style {
        self.style
    }

    pub(crate) fn columns(&self) -> usize {
        self.width.into()
    }

    /// The bytes as a row stores them.
    pub(crate) fn stored(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// The stored bytes and the spare room after them.
    pub(crate) fn padded(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether the cell is blank or was skipped by a tab.
    pub(crate) fn is_gap(&self) -> bool {
        self.bytes[0] < b' '
    }

    pub(crate) fn is(&self, gap: u8) -> bool {
        self.bytes[0] == gap
    }
}

/// Cells are equal when they look the same.
impl PartialEq for Cell {
    fn eq(&self, other: &Cell) -> bool {
        (self.text(), self.width, self.style) == (other.text(), other.width, other.style)
    }
}

impl Eq for Cell {}

/// One flat object: `text`, `width`, and each part of its [`Style`] by the name of that method.
impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (style, mut cell) = (self.style, serializer.serialize_map(Some(13))?);
        cell.serialize_entry("text", self.text())?;
        cell.serialize_entry("width", &self.width)?;
        cell.serialize_entry("foreground", &style.foreground())?;
        cell.serialize_entry("background", &style.background())?;
        cell.serialize_entry("underline", &style.underline())?;
        cell.serialize_entry("bold", &style.bold())?;
        cell.serialize_entry("dim", &style.dim())?;
        cell.serialize_entry("italic", &style.italic())?;
        cell.serialize_entry("blink", &style.blink())?;
        cell.serialize_entry("inverse", &style.inverse())?;
        cell.serialize_entry("hidden", &style.hidden())?;
        cell.serialize_entry("strikethrough", &style.strikethrough())?;
        cell.serialize_entry("overline", &style.overline())?;
        cell.end()
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cell").field(&self.text()).field(&self.width).field(&self.style).finish()
    }
}
