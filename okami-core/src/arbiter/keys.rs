//! Sorting the bytes from a person's terminal by what they can do to a line editor.

/// What one key can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    /// Adds this character, of which this is the first byte.
    Text(u8),
    Backspace,
    EraseWord,
    EraseLine,
    Enter,
    Interrupt,
    /// Ends or suspends a program, and at an empty prompt leaves nothing behind.
    Leave,
    /// Changes the line or moves in it, and leaves the editor as it was.
    Edit,
    /// Makes the next key a character.
    Quote,
    /// The end of a paste.
    Paste,
    /// An arrow, a page or a function key, which may begin a walk through the history.
    Browse,
    /// May open something that shows: a search, a menu, a question.
    Modal,
    /// May leave the editor in a state that does not show: a prefix, vi's command mode.
    Hidden,
}

const ESC: u8 = 0x1b;
const PASTE_END: &[u8] = b"\x1b[201~";
/// No key or report is this long.
const LONGEST: usize = 256;

#[derive(Debug, Clone, Default)]
pub(super) struct KeyParser {
    /// The start of an escape sequence.
    partial: Vec<u8>,
    /// Inside a paste: how much of its closing sequence has come.
    paste: Option<usize>,
}

impl KeyParser {
    /// Whether a sequence or a paste has begun and not ended. So it is after Escape alone.
    pub(super) fn is_midway(&self) -> bool {
        !self.partial.is_empty() || self.paste.is_some()
    }

    /// The key that `byte` completes. Focus, mouse and other reports are no keys.
    pub(super) fn next(&mut self, byte: u8) -> Option<Key> {
        if let Some(seen) = self.paste {
            let seen = if byte == PASTE_END[seen] { seen + 1 } else { usize::from(byte == ESC) };
            self.paste = (seen < PASTE_END.len()).then_some(seen);
            return self.paste.is_none().then_some(Key::Paste);
        }
        if self.partial.is_empty() && byte != ESC {
            return single(byte);
        }
        self.partial.push(byte);
        let key = match self.partial[1..] {
            // The kernel acts on this one wherever it comes.
            [.., 0x03] => Some(Key::Interrupt),
            [b'\r' | b'\n'] => Some(Key::Enter),
            [] | [b'[' | b'O'] => return None,
            [b'[', .., 0x20..=0x3f] if self.partial.len() < LONGEST => return None,
            [b'[', b'2', b'0', b'0', b'~'] => {
                self.paste = Some(0);
                None
            }
            [b'[', b'I' | b'O']
            | [b'[', b'<', .., b'M' | b'm']
            | [b'[', _, .., b'R' | b'c' | b'n' | b't' | b'y'] => None,
            [b'[', b'Z'] => Some(Key::Modal),
            [b'[' | b'O', .., b'C' | b'D' | b'H' | b'F'] | [b'[', b'1' | b'3' | b'4', b'~'] => {
                Some(Key::Edit)
            }
            [b'[' | b'O', .., b'A' | b'B' | b'P'..=b'S' | b'~'] => Some(Key::Browse),
            // Alt and a key cannot be told from Escape and a command of vi's.
            _ => Some(Key::Hidden),
        };
        self.partial.clear();
        key
    }
}

fn single(byte: u8) -> Option<Key> {
    Some(match byte {
        b'\r' | b'\n' => Key::Enter,
        0x7f | 0x08 => Key::Backspace,
        0x80..=0xbf => return None,
        0x20.. => Key::Text(byte),
        control => match control + b'@' {
            b'C' => Key::Interrupt,
            b'V' | b'Q' => Key::Quote,
            b'W' => Key::EraseWord,
            b'U' => Key::EraseLine,
            b'D' | b'Z' => Key::Leave,
            b'L' | b'A' | b'B' | b'E' | b'F' | b'K' | b'Y' => Key::Edit,
            b'I' | b'R' | b'G' | b'P' | b'N' | b'T' => Key::Modal,
            _ => Key::Hidden,
        },
    })
}
