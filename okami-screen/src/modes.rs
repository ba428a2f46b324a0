//! The modes that a program can set, and the cursor as a host sees it.

use serde::{Deserialize, Serialize};

/// The modes that tell a host how to draw the screen and how to encode input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Modes {
    /// The alternate screen shows, as it does in a full-screen program.
    pub alternate_screen: bool,
    /// Cursor keys send `ESC O A` in place of `ESC [ A`.
    pub application_cursor: bool,
    /// The keypad sends escape sequences in place of digits.
    pub application_keypad: bool,
    /// Pasted text goes between `ESC [ 200 ~` and `ESC [ 201 ~`.
    pub bracketed_paste: bool,
    /// The program wants to hear when the terminal gains or loses focus.
    pub focus_reports: bool,
    /// The default foreground and background are swapped on the whole screen.
    pub reverse_video: bool,
    /// The mouse events that the program wants, if any.
    pub mouse_tracking: Option<MouseTracking>,
    /// How mouse events are written.
    pub mouse_encoding: MouseEncoding,
    /// xterm's `modifyOtherKeys` level, from 0 (off) to 3.
    pub modify_other_keys: u8,
    #[serde(skip)]
    pub(crate) autowrap: bool,
    #[serde(skip)]
    pub(crate) reverse_wrap: bool,
    #[serde(skip)]
    pub(crate) origin: bool,
    #[serde(skip)]
    pub(crate) insert: bool,
    /// Left and right margins can be set.
    #[serde(skip)]
    pub(crate) side_margins: bool,
    /// A grapheme cluster takes one cell.
    #[serde(skip)]
    pub(crate) graphemes: bool,
    /// A line feed also returns to the first column.
    #[serde(skip)]
    pub(crate) newline: bool,
    #[serde(skip)]
    pub(crate) cursor_visible: bool,
    #[serde(skip)]
    pub(crate) cursor_style: CursorStyle,
}

impl Default for Modes {
    fn default() -> Modes {
        Modes {
            alternate_screen: false,
            application_cursor: false,
            application_keypad: false,
            bracketed_paste: false,
            focus_reports: false,
            reverse_video: false,
            mouse_tracking: None,
            mouse_encoding: MouseEncoding::Bytes,
            modify_other_keys: 0,
            autowrap: true,
            reverse_wrap: false,
            origin: false,
            insert: false,
            side_margins: false,
            graphemes: false,
            newline: false,
            cursor_visible: true,
            cursor_style: CursorStyle::Default,
        }
    }
}

impl Modes {
    /// The private modes that [`Modes::switch`] knows, and that every terminal has the same default for.
    pub(crate) const SWITCHES: [u16; 8] = [1, 5, 7, 25, 45, 66, 1004, 2004];

    /// The private mode with this number, if setting it has no other effect.
    pub(crate) fn switch(&mut self, number: u16) -> Option<&mut bool> {
        Some(match number {
            1 => &mut self.application_cursor,
            5 => &mut self.reverse_video,
            7 => &mut self.autowrap,
            25 => &mut self.cursor_visible,
            45 | 1045 => &mut self.reverse_wrap,
            66 => &mut self.application_keypad,
            1004 => &mut self.focus_reports,
            2004 => &mut self.bracketed_paste,
            2027 => &mut self.graphemes,
            _ => return None,
        })
    }

    /// Whether a private mode is set, or `None` for one that the screen does not know.
    pub(crate) fn private(mut self, number: u16) -> Option<bool> {
        if let Some(tracking) = MouseTracking::from_mode(number) {
            return Some(self.mouse_tracking == Some(tracking));
        }
        if let Some(encoding) = MouseEncoding::from_mode(number) {
            return Some(self.mouse_encoding == encoding);
        }
        match number {
            6 => Some(self.origin),
            69 => Some(self.side_margins),
            47 | 1047 | 1049 => Some(self.alternate_screen),
            _ => self.switch(number).copied(),
        }
    }
}

/// The mouse events that a program asks for. Each value is the number of its private mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MouseTracking {
    /// Presses only.
    Press = 9,
    /// Presses and releases.
    Click = 1000,
    /// Presses, releases, and motion while a button is down.
    Drag = 1002,
    /// Presses, releases, and all motion.
    Motion = 1003,
}

impl MouseTracking {
    pub(crate) const ALL: [Self; 4] = [Self::Press, Self::Click, Self::Drag, Self::Motion];

    pub(crate) fn from_mode(number: u16) -> Option<Self> {
        Self::ALL.into_iter().find(|&tracking| tracking as u16 == number)
    }
}

/// The way in which mouse events are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MouseEncoding {
    /// One byte a coordinate: the default.
    Bytes = 0,
    /// One UTF-8 character a coordinate (mode 1005).
    Utf8 = 1005,
    /// Decimal, as `ESC [ < button ; col ; row M` (mode 1006).
    Sgr = 1006,
    /// Decimal, in the form of urxvt (mode 1015).
    Urxvt = 1015,
    /// As `Sgr`, in pixels (mode 1016).
    SgrPixels = 1016,
}

impl MouseEncoding {
    pub(crate) const EXTENDED: [Self; 4] = [Self::Utf8, Self::Sgr, Self::Urxvt, Self::SgrPixels];

    pub(crate) fn from_mode(number: u16) -> Option<Self> {
        Self::EXTENDED.into_iter().find(|&encoding| encoding as u16 == number)
    }
}

/// Where the cursor is and how it looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Cursor {
    /// The row, from 0 at the top.
    pub row: u16,
    /// The column, from 0. After a character in the last column the cursor stays on it.
    pub col: u16,
    /// Whether the cursor shows.
    pub visible: bool,
    /// The shape that the program asked for.
    pub style: CursorStyle,
}

/// The shape of the cursor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CursorStyle {
    /// Whatever the viewer prefers.
    Default,
    /// A block that blinks.
    BlinkingBlock,
    /// A steady block.
    Block,
    /// An underline that blinks.
    BlinkingUnderline,
    /// A steady underline.
    Underline,
    /// A vertical bar that blinks.
    BlinkingBar,
    /// A steady vertical bar.
    Bar,
}

impl CursorStyle {
    /// The style that DECSCUSR selects with `code`, which is also its discriminant.
    pub(crate) fn from_code(code: u16) -> Option<CursorStyle> {
        use CursorStyle::*;
        let all = [Default, BlinkingBlock, Block, BlinkingUnderline, Underline, BlinkingBar, Bar];
        all.get(usize::from(code)).copied()
    }
}
