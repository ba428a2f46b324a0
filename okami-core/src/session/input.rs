//! What can be typed at a program, and the bytes that a terminal sends for it.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, limits};

/// Something to type: text, then keys, then end of file.
///
/// ```
/// use okami_core::Input;
///
/// let answer = Input::line("yes");
/// let interrupt = Input::keys(["C-c"]);
/// let leave_vim = Input::text("ihello").then_keys(["Escape", "Z", "Z"]);
/// let last_line = Input::line("bye").then_eof();
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    text: String,
    keys: Vec<String>,
    pub(crate) eof: bool,
}

impl Input {
    /// Text, then Enter.
    pub fn line(text: impl Into<String>) -> Input {
        Input::text(text).then_keys(["Enter"])
    }

    /// Text alone.
    pub fn text(text: impl Into<String>) -> Input {
        Input { text: text.into(), ..Input::default() }
    }

    /// Keys by name: a character, `Enter`, `Tab`, `Escape`, `Space`, `Backspace`, `Delete`,
    /// `Insert`, `Up`, `Down`, `Left`, `Right`, `Home`, `End`, `PageUp`, `PageDown` or `F1` to `F12`,
    /// after any of `C-` (Ctrl), `M-` (Alt) and `S-` (Shift).
    pub fn keys(keys: impl IntoIterator<Item: Into<String>>) -> Input {
        Input::default().then_keys(keys)
    }

    /// End of file alone.
    pub fn eof() -> Input {
        Input::default().then_eof()
    }

    /// Adds keys, named as for [`Input::keys`].
    pub fn then_keys(mut self, keys: impl IntoIterator<Item: Into<String>>) -> Input {
        self.keys.extend(keys.into_iter().map(Into::into));
        self
    }

    /// Ends with end of file.
    pub fn then_eof(self) -> Input {
        Input { eof: true, ..self }
    }

    /// Refuses an unknown key, or too much.
    pub(crate) fn check(&self) -> Result<()> {
        self.encode(false).map(drop)
    }

    /// The text and the keys. Arrows depend on whether the program asked for `application_cursor`.
    pub(crate) fn encode(&self, application_cursor: bool) -> Result<Vec<u8>> {
        limits::check("the text to write", self.text.len(), limits::INPUT_BYTES, "bytes")?;
        limits::check(
            "the list of keys",
            self.keys.iter().map(String::len).sum(),
            limits::INPUT_BYTES,
            "bytes",
        )?;
        let mut bytes = self.text.clone();
        for name in &self.keys {
            bytes += &key(name, application_cursor).ok_or_else(|| {
                Error::invalid(format!(
                    "there is no key {name:?}; use a character, Enter, Tab, Escape, Space, Backspace, Delete, Insert, Up, Down, Left, Right, Home, End, PageUp, PageDown or F1 to F12, after any of C-, M- and S-"
                ))
            })?;
        }
        Ok(bytes.into_bytes())
    }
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
    use super::key;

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
