//! Turning a terminal's bytes into keys.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Char(char),
    /// Ctrl and this letter.
    Ctrl(char),
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    End,
    Enter,
    Tab,
    Backspace,
    Escape,
}

/// It drops what is pasted, which could otherwise spell a kill and its confirmation.
#[derive(Default)]
pub(super) struct Decoder {
    /// What has come of a sequence, from its escape on.
    sequence: String,
    pasting: bool,
}

impl Decoder {
    /// The keys in one read from the terminal.
    pub(super) fn keys(&mut self, bytes: &[u8]) -> Vec<Key> {
        let mut keys = Vec::new();
        for c in String::from_utf8_lossy(bytes).chars() {
            // Ctrl-C is a way out of a paste whose end never comes.
            keys.extend(self.next(c).filter(|&key| !self.pasting || key == Key::Ctrl('c')));
        }
        // A terminal sends a key's sequence in one piece, so an escape at the end is that key.
        if self.sequence == "\x1b" && !self.pasting {
            self.sequence.clear();
            keys.push(Key::Escape);
        }
        keys
    }

    fn next(&mut self, c: char) -> Option<Key> {
        if c == '\x1b' {
            return (std::mem::replace(&mut self.sequence, c.into()) == "\x1b")
                .then_some(Key::Escape);
        }
        if self.sequence.is_empty() || c.is_control() {
            self.sequence.clear();
            return Some(match c {
                '\r' | '\n' => Key::Enter,
                '\t' => Key::Tab,
                '\x7f' | '\x08' => Key::Backspace,
                '\x01'..='\x1a' => Key::Ctrl(char::from(c as u8 + b'a' - 1)),
                c if c.is_control() => return None,
                c => Key::Char(c),
            });
        }
        self.sequence.push(c);
        let goes_on = if self.sequence.len() == 2 { "[O".contains(c) } else { c < '@' };
        if goes_on {
            return None;
        }
        match std::mem::take(&mut self.sequence).get(2..)? {
            "A" => Some(Key::Up),
            "B" => Some(Key::Down),
            "5~" => Some(Key::PageUp),
            "6~" => Some(Key::PageDown),
            "H" | "1~" | "7~" => Some(Key::Home),
            "F" | "4~" | "8~" => Some(Key::End),
            mark @ ("200~" | "201~") => {
                self.pasting = mark == "200~";
                None
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decoder;
    use super::Key::{Char, Ctrl, Down, Escape, PageDown, Up};

    #[test]
    fn unknown_sequences_and_pastes_press_no_key_however_they_are_split() {
        let mut decoder = Decoder::default();
        let reads =
            ["\x1b[A\x1bOBé\x1b[1;5", "Cq\x1bx\x1bé\x1b[200~xy\x1b", "[201~\x1b[6~\x03\x1b"];
        let keys: Vec<_> = reads.iter().flat_map(|read| decoder.keys(read.as_bytes())).collect();
        assert_eq!(keys, [Up, Down, Char('é'), Char('q'), PageDown, Ctrl('c'), Escape]);
    }
}
