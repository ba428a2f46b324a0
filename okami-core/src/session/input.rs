//! What can be typed at a program, and the bytes that a terminal sends for it.

use serde::{Deserialize, Serialize};

use super::mouse::Mouse;
use super::viewers::check_size;
use crate::{Error, Modes, Result, limits};

const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
/// Among keys, what begins an entry that is text.
const TEXT: &str = "text:";
/// Of the wheel, in one write.
const MOST_STEPS: usize = 1000;

/// Something to type: text, keys and the mouse in any order, then end of file.
///
/// Text of several lines is pasted if the program has asked for bracketed paste, as editors and most
/// REPLs do. To type it all the same, give each line apart.
///
/// ```
/// use okami_core::Input;
///
/// let answer = Input::line("yes");
/// let interrupt = Input::keys(["C-c"]);
/// let leave_vim = Input::text("ihello").then_keys(["Escape"]).then_text(":wq").then_keys(["Enter"]);
/// let last_line = Input::line("bye").then_eof();
/// let choose = Input::click(4, 10).then_keys(["Enter"]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    parts: Vec<Part>,
    pub(crate) eof: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Text(String),
    Key(String),
    Click {
        row: u16,
        col: u16,
    },
    Scroll(i32),
    /// Only ever the first.
    Resize {
        cols: u16,
        rows: u16,
    },
}

impl Input {
    /// Text, then Enter.
    pub fn line(text: impl Into<String>) -> Input {
        Input::text(text).then_keys(["Enter"])
    }

    /// Text alone.
    pub fn text(text: impl Into<String>) -> Input {
        Input::default().then_text(text)
    }

    /// Keys by name: a character, `Enter`, `Tab`, `Escape`, `Space`, `Backspace`, `Delete`,
    /// `Insert`, `Up`, `Down`, `Left`, `Right`, `Home`, `End`, `PageUp`, `PageDown` or `F1` to `F12`,
    /// after any of `C-` (Ctrl), `M-` (Alt) and `S-` (Shift). An entry such as `text:hello` is text.
    pub fn keys(keys: impl IntoIterator<Item: Into<String>>) -> Input {
        Input::default().then_keys(keys)
    }

    /// A click of the left button on a cell, counted from 0 at the top left.
    ///
    /// The write is `invalid_argument` if the program has not asked for the mouse.
    pub fn click(row: u16, col: u16) -> Input {
        Input::default().then_click(row, col)
    }

    /// Up to 1,000 steps of the wheel: down, or up if negative.
    ///
    /// It turns where this input has clicked, or else at the cursor. A full-screen program that has
    /// not asked for the mouse gets an arrow key for each step.
    pub fn scroll(steps: i32) -> Input {
        Input::default().then_scroll(steps)
    }

    /// A new size for the terminal. The write is `busy` while a person is attached.
    pub fn resize(cols: u16, rows: u16) -> Input {
        Input { parts: vec![Part::Resize { cols, rows }], eof: false }
    }

    /// End of file alone.
    pub fn eof() -> Input {
        Input::default().then_eof()
    }

    /// Adds keys, named as for [`Input::keys`].
    pub fn then_keys(mut self, keys: impl IntoIterator<Item: Into<String>>) -> Input {
        self.parts.extend(keys.into_iter().map(Into::into).map(
            |key| match key.strip_prefix(TEXT) {
                Some(text) => Part::Text(text.to_owned()),
                None => Part::Key(key),
            },
        ));
        self
    }

    /// Adds text.
    pub fn then_text(mut self, text: impl Into<String>) -> Input {
        self.parts.push(Part::Text(text.into()));
        self
    }

    /// Adds a click, as for [`Input::click`].
    pub fn then_click(mut self, row: u16, col: u16) -> Input {
        self.parts.push(Part::Click { row, col });
        self
    }

    /// Adds steps of the wheel, as for [`Input::scroll`].
    pub fn then_scroll(mut self, steps: i32) -> Input {
        self.parts.extend((steps != 0).then_some(Part::Scroll(steps)));
        self
    }

    /// Ends with end of file.
    pub fn then_eof(self) -> Input {
        Input { eof: true, ..self }
    }

    /// Its text, without the keys.
    pub(crate) fn text_alone(&self) -> String {
        let text =
            |part: &Part| if let Part::Text(text) = part { text.clone() } else { String::new() };
        self.parts.iter().map(text).collect()
    }

    /// The columns and rows that it gives the terminal.
    pub(super) fn size(&self) -> Option<(u16, u16)> {
        let Part::Resize { cols, rows } = *self.parts.first()? else { return None };
        Some((cols, rows))
    }

    pub(super) fn only_resizes(&self) -> bool {
        self.size().is_some() && self.parts.len() == 1 && !self.eof
    }

    pub(super) fn uses_mouse(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Click { .. } | Part::Scroll(_)))
    }

    /// Refuses an unknown key, a size that no screen can have, or too much.
    pub(crate) fn check(&self) -> Result<()> {
        self.encode(Modes::default(), None).map(drop)
    }

    /// Its bytes, for a program that has asked for these `modes`. With no `mouse`, they are those of
    /// the text and the keys alone.
    pub(super) fn encode(&self, modes: Modes, mut mouse: Option<Mouse>) -> Result<Vec<u8>> {
        let (mut text_bytes, mut key_bytes, mut steps) = (0, 0, 0);
        for part in &self.parts {
            match part {
                Part::Text(text) => text_bytes += text.len(),
                Part::Key(name) => key_bytes += name.len(),
                Part::Click { .. } => key_bytes += 1,
                Part::Scroll(some) => steps += some.unsigned_abs() as usize,
                Part::Resize { cols, rows } => check_size((*cols, *rows))?,
            }
        }
        limits::check("the text to write", text_bytes, limits::INPUT_BYTES, "bytes")?;
        limits::check("the list of keys", key_bytes, limits::INPUT_BYTES, "bytes")?;
        limits::check("the scroll", steps, MOST_STEPS, "steps")?;
        let mut bytes = Vec::new();
        for (count, part) in (1..).zip(&self.parts) {
            bytes.extend(match (part, &mut mouse) {
                (Part::Text(text), _) if modes.bracketed_paste && has_several_lines(text) => {
                    paste(text, count == self.parts.len())?.into()
                }
                (Part::Text(text), _) => text.clone().into(),
                (Part::Click { row, col }, Some(mouse)) => mouse.click(*row, *col)?,
                (Part::Scroll(steps), Some(mouse)) => mouse.scroll(*steps)?,
                (Part::Click { .. } | Part::Scroll(_) | Part::Resize { .. }, _) => Vec::new(),
                (Part::Key(name), _) => key(name, modes.application_cursor).ok_or_else(|| {
                    Error::invalid(format!(
                        "there is no key {name:?}; use a character, Enter, Tab, Escape, Space, Backspace, Delete, Insert, Up, Down, Left, Right, Home, End, PageUp, PageDown or F1 to F12, after any of C-, M- and S-, or put {TEXT:?} before text"
                    ))
                })?.into(),
            });
        }
        Ok(bytes)
    }
}

fn has_several_lines(text: &str) -> bool {
    text.trim_end_matches(['\r', '\n']).contains(['\r', '\n'])
}

/// What a terminal sends for a paste of `text`. If nothing comes after it, a last newline is Enter,
/// since in a paste it would submit nothing.
fn paste(text: &str, is_last: bool) -> Result<String> {
    let text = text.replace(PASTE_START, "").replace(PASTE_END, "");
    // An escape could make another end marker, and Ctrl-C makes a shell leave the paste.
    if let Some(control) = text.chars().find(|c| c.is_control() && !"\t\r\n".contains(*c)) {
        return Err(Error::invalid(format!(
            "text of several lines is pasted into this program, and the control character {control:?} could end the paste; send it as a key"
        )));
    }
    let text = text.replace("\r\n", "\r").replace('\n', "\r");
    Ok(match text.strip_suffix('\r').filter(|_| is_last) {
        Some(text) => format!("{PASTE_START}{text}{PASTE_END}\r"),
        None => format!("{PASTE_START}{text}{PASTE_END}"),
    })
}

// As xterm numbers them.
const SHIFT: u8 = 1;
const ALT: u8 = 2;
const CTRL: u8 = 4;

fn key(mut name: &str, application_cursor: bool) -> Option<String> {
    let mut held = 0;
    while let Some((modifier, rest)) =
        name.split_once(['-', '+']).filter(|(a, b)| !a.is_empty() && !b.is_empty())
    {
        held |= match modifier.to_ascii_lowercase().as_str() {
            "s" | "shift" => SHIFT,
            "m" | "alt" | "meta" => ALT,
            "c" | "ctrl" | "control" => CTRL,
            _ => return None,
        };
        name = rest;
    }
    let lettered = |letter: char, application: bool| match (held, application) {
        (0, true) => format!("\x1bO{letter}"),
        (0, false) => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{}{letter}", held + 1),
    };
    let numbered = |number: u8| match held {
        0 => format!("\x1b[{number}~"),
        _ => format!("\x1b[{number};{}~", held + 1),
    };
    let lower = name.to_ascii_lowercase();
    let function = lower.strip_prefix('f').and_then(|number| number.parse::<u8>().ok());
    Some(match (lower.as_str(), function) {
        ("up", _) => lettered('A', application_cursor),
        ("down", _) => lettered('B', application_cursor),
        ("right", _) => lettered('C', application_cursor),
        ("left", _) => lettered('D', application_cursor),
        ("home", _) => lettered('H', application_cursor),
        ("end", _) => lettered('F', application_cursor),
        ("insert", _) => numbered(2),
        ("delete", _) => numbered(3),
        ("pageup", _) => numbered(5),
        ("pagedown", _) => numbered(6),
        (_, Some(n @ 1..=4)) => lettered(char::from(b'O' + n), true),
        (_, Some(n @ 5..=12)) => numbered([15, 17, 18, 19, 20, 21, 23, 24][usize::from(n - 5)]),
        ("tab", _) if held == SHIFT => "\x1b[Z".to_owned(),
        ("tab", _) => character('\t', held)?,
        ("enter" | "return", _) => character('\r', held)?,
        ("escape" | "esc", _) => character('\x1b', held)?,
        ("space", _) => character(' ', held)?,
        ("backspace", _) => character('\x7f', held)?,
        _ => character(name.parse().ok()?, held)?,
    })
}

fn character(plain: char, held: u8) -> Option<String> {
    let upper = plain.to_ascii_uppercase();
    let sent = match upper {
        '@'..='_' | ' ' if held & CTRL != 0 => char::from(upper as u8 & 0x1f),
        _ if held & CTRL != 0 => return None,
        _ if held & SHIFT != 0 => upper,
        _ => plain,
    };
    Some(if held & ALT != 0 { format!("\x1b{sent}") } else { sent.to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_several_lines_are_pasted_and_nothing_in_them_ends_the_paste() {
        let mut modes = Modes::default();
        modes.bracketed_paste = true;
        let sent = |input: Input| {
            let bytes = String::from_utf8(input.encode(modes, None).ok()?).unwrap();
            Some(bytes.replace(PASTE_START, "<").replace(PASTE_END, ">"))
        };
        let cases = [
            (Input::line("a"), Some("a\r")),
            (Input::text("a\n"), Some("a\n")),
            (Input::line("a\r\n\tb\n"), Some("<a\r\tb\r>\r")),
            (Input::text("a\nb\n"), Some("<a\rb>\r")),
            (Input::keys(["i", "text:a\nb", "Escape", "text:text:"]), Some("i<a\rb>\x1btext:")),
            (Input::text("a\x1b[201~\nb"), Some("<a\rb>")),
            (Input::text("a\x1b[20\x1b[201~1~\nb"), None),
            (Input::text("a\u{9b}201~\nb"), None),
            (Input::text("a\x03\nb"), None),
        ];
        for (input, expected) in cases {
            assert_eq!(sent(input.clone()).as_deref(), expected, "{input:?}");
        }
        assert_eq!(Input::line("a\nb").encode(Modes::default(), None).unwrap(), b"a\nb\r");
    }

    #[test]
    fn keys_send_what_xterm_sends() {
        let cases = [
            ("C-c", "\x03"),
            ("Ctrl+D", "\x04"),
            ("C-Space", "\0"),
            ("M-b", "\x1bb"),
            ("-", "-"),
            ("M--", "\x1b-"),
            ("escape", "\x1b"),
            ("Up", "\x1b[A"),
            ("C-Left", "\x1b[1;5D"),
            ("S-Tab", "\x1b[Z"),
            ("F1", "\x1bOP"),
            ("F12", "\x1b[24~"),
            ("S-Delete", "\x1b[3;2~"),
            ("é", "é"),
            ("F", "F"),
        ];
        for (name, bytes) in cases {
            assert_eq!(key(name, false).as_deref(), Some(bytes), "{name}");
        }
        assert_eq!(key("Up", true).as_deref(), Some("\x1bOA"));
        for name in ["", "hello", "F13", "C-", "X-a", "C-é"] {
            assert_eq!(key(name, false), None, "{name}");
        }
    }
}
