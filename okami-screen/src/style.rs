//! The colours and attributes of a cell.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// A foreground or background colour. In JSON it is `null`, an index or an array of three.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Color {
    /// Whatever the viewer uses when no colour is set.
    #[default]
    Default,
    /// An entry of the 256-colour palette: 0 to 7 are the basic colours, 8 to 15 the bright ones.
    Indexed(u8),
    /// Red, green and blue.
    Rgb(u8, u8, u8),
}

impl Color {
    const MASK: u64 = (1 << 26) - 1;

    #[inline]
    const fn to_bits(self) -> u64 {
        (match self {
            Color::Default => 0,
            Color::Indexed(index) => u32::from_be_bytes([1, 0, 0, index]),
            Color::Rgb(red, green, blue) => u32::from_be_bytes([2, red, green, blue]),
        }) as u64
    }

    fn from_bits(bits: u64) -> Color {
        match ((bits & Color::MASK) as u32).to_be_bytes() {
            [0, ..] => Color::Default,
            [1, .., index] => Color::Indexed(index),
            [_, red, green, blue] => Color::Rgb(red, green, blue),
        }
    }
}

/// The shape of an underline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Underline {
    /// One straight line.
    Single = 1,
    /// Two straight lines.
    Double,
    /// A wavy line.
    Curly,
    /// A line of dots.
    Dotted,
    /// A line of dashes.
    Dashed,
}

impl Underline {
    /// The shape that `SGR 4:code` selects.
    pub(crate) fn from_code(code: u16) -> Option<Underline> {
        use Underline::*;
        [Single, Double, Curly, Dotted, Dashed].get(usize::from(code).checked_sub(1)?).copied()
    }
}

/// An attribute that is on or off. Its value is its bit in a [`Style`].
#[derive(Debug, Clone, Copy)]
pub(crate) enum Attribute {
    Bold = 55,
    Dim,
    Italic,
    Blink,
    Inverse,
    Hidden,
    Strikethrough,
    Overline,
    /// Spared by a selective erase.
    Protected,
}

impl Attribute {
    /// The visible attributes, each with the SGR code that turns it on.
    pub(crate) const CODES: [(Attribute, u8); 8] = [
        (Attribute::Bold, 1),
        (Attribute::Dim, 2),
        (Attribute::Italic, 3),
        (Attribute::Blink, 5),
        (Attribute::Inverse, 7),
        (Attribute::Hidden, 8),
        (Attribute::Strikethrough, 9),
        (Attribute::Overline, 53),
    ];
}

/// How a [`Cell`](super::Cell) is drawn. The default has no colour and no attribute.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Style(u64);

const BACKGROUND: u32 = 26;
const UNDERLINE: u32 = 52;

impl Style {
    pub(crate) const PLAIN: Style = Style(0);
    /// Every bit set, to see which of them something clears.
    pub(crate) const FULL: Style = Style(u64::MAX);

    /// The colour of the text.
    pub fn foreground(self) -> Color {
        Color::from_bits(self.0)
    }

    /// The colour behind the text.
    pub fn background(self) -> Color {
        Color::from_bits(self.0 >> BACKGROUND)
    }

    /// The underline, if there is one.
    pub fn underline(self) -> Option<Underline> {
        Underline::from_code((self.0 >> UNDERLINE & 7) as u16)
    }

    /// Whether the text is bold.
    pub fn bold(self) -> bool {
        self.has(Attribute::Bold)
    }

    /// Whether the text is faint.
    pub fn dim(self) -> bool {
        self.has(Attribute::Dim)
    }

    /// Whether the text is italic.
    pub fn italic(self) -> bool {
        self.has(Attribute::Italic)
    }

    /// Whether the text blinks.
    pub fn blink(self) -> bool {
        self.has(Attribute::Blink)
    }

    /// Whether the host should swap the two colours.
    pub fn inverse(self) -> bool {
        self.has(Attribute::Inverse)
    }

    /// Whether the text is invisible.
    pub fn hidden(self) -> bool {
        self.has(Attribute::Hidden)
    }

    /// Whether the text is crossed out.
    pub fn strikethrough(self) -> bool {
        self.has(Attribute::Strikethrough)
    }

    /// Whether the text has a line above it.
    pub fn overline(self) -> bool {
        self.has(Attribute::Overline)
    }

    /// Adds the sequence that gives any pen this style. It is no part of the stable API.
    #[doc(hidden)]
    pub fn write_sgr(self, out: &mut String) -> fmt::Result {
        *out += "\x1b[0";
        for (_, code) in Attribute::CODES.into_iter().filter(|&(attribute, _)| self.has(attribute))
        {
            write!(out, ";{code}")?;
        }
        match self.underline().map(|shape| shape as u8) {
            None => {}
            Some(1) => *out += ";4",
            Some(shape) => write!(out, ";4:{shape}")?,
        }
        for (color, base) in [(self.foreground(), 30), (self.background(), 40)] {
            match color {
                Color::Default => {}
                Color::Indexed(index @ 0..8) => write!(out, ";{}", base + index)?,
                Color::Indexed(index @ 8..16) => write!(out, ";{}", base + 60 + index - 8)?,
                Color::Indexed(index) => write!(out, ";{};5;{index}", base + 8)?,
                Color::Rgb(r, g, b) => write!(out, ";{};2;{r};{g};{b}", base + 8)?,
            }
        }
        out.write_char('m')
    }

    pub(crate) fn has(self, attribute: Attribute) -> bool {
        self.0 >> attribute as u32 & 1 != 0
    }

    /// What an erase leaves behind with this pen: only the background.
    #[inline]
    pub(crate) fn erased(self) -> Style {
        Style(self.0 & Color::MASK << BACKGROUND)
    }

    /// Does `SGR 0`, which leaves protection alone.
    #[inline]
    pub(crate) const fn reset(&mut self) {
        self.0 &= 1 << Attribute::Protected as u32;
    }

    #[inline]
    pub(crate) const fn set(&mut self, attribute: Attribute, on: bool) {
        self.replace(attribute as u32, 1, on as u64);
    }

    #[inline]
    pub(crate) const fn set_foreground(&mut self, color: Color) {
        self.replace(0, Color::MASK, color.to_bits());
    }

    #[inline]
    pub(crate) const fn set_background(&mut self, color: Color) {
        self.replace(BACKGROUND, Color::MASK, color.to_bits());
    }

    pub(crate) const fn set_underline(&mut self, underline: Option<Underline>) {
        self.replace(UNDERLINE, 7, if let Some(shape) = underline { shape as u64 } else { 0 });
    }

    #[inline(always)]
    pub(crate) fn changed(self, change: Change) -> Style {
        Style(self.0 & change.kept | change.set)
    }

    #[inline]
    const fn replace(&mut self, shift: u32, mask: u64, bits: u64) {
        self.0 = self.0 & !(mask << shift) | bits << shift;
    }
}

/// Something that sets some parts of a style, and keeps the others.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    kept: u64,
    set: u64,
}

impl Change {
    /// The change that makes `plain` of [`Style::PLAIN`] and `full` of [`Style::FULL`].
    pub(crate) const fn between(plain: Style, full: Style) -> Change {
        Change { kept: full.0, set: plain.0 }
    }
}

impl fmt::Debug for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tuple = f.debug_tuple("Style");
        tuple.field(&self.foreground()).field(&self.background());
        if let Some(underline) = self.underline() {
            tuple.field(&underline);
        }
        let attributes = Attribute::CODES.iter().map(|(attribute, _)| *attribute);
        for attribute in attributes.chain([Attribute::Protected]).filter(|&a| self.has(a)) {
            tuple.field(&attribute);
        }
        tuple.finish()
    }
}
