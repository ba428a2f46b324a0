//! What a shell would run of the bytes that are written to it, whole or in pieces.

use crate::limits;
use crate::policy::is_unfinished;

/// A shell's line editor, as far as the written keys tell.
#[derive(Debug, Clone, Default)]
pub(super) struct TypedLine {
    /// The lines of a command that the shell is still asking for the rest of.
    earlier: String,
    left: String,
    /// The line from the cursor on, last character first.
    right: String,
    /// An escape sequence whose end has not come.
    escape: Option<String>,
    /// During a paste: where in `left` the line starts on which it began.
    paste_from: Option<usize>,
    /// The pastes of several lines that have not been taken.
    pasted: Vec<String>,
    /// The last program other than a shell that was seen to read a line.
    pub reader: Option<i32>,
}

/// What `decode` gives for the two ends of a paste.
const PASTE_START: char = '\u{80}';
const PASTE_END: char = '\u{81}';

/// Where the first here-document is asked for: not `<<<`, nor a shift such as `1<<4`.
fn here_document(text: &str) -> Option<usize> {
    text.match_indices("<<").map(|(at, _)| at).find(|&at| {
        let word = text[at + 2..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
        word.starts_with(|c: char| c.is_alphabetic() || c == '_')
    })
}

impl TypedLine {
    /// Takes keys, and returns the lines that they submit.
    pub(super) fn press(&mut self, keys: &str) -> String {
        let mut lines = String::new();
        for key in keys.chars().filter_map(|c| self.decode(c)).collect::<Vec<_>>() {
            // Okami pastes no such key, so a program that knows of no paste may be reading.
            if key.is_ascii_control() && !matches!(key, '\r' | '\n' | '\t' | '\x1b') {
                self.end_paste();
            }
            match key {
                PASTE_START => {
                    self.end_paste();
                    self.paste_from = Some(self.left.rfind('\n').map_or(0, |end| end + 1));
                }
                PASTE_END => self.end_paste(),
                '\r' | '\n' if self.paste_from.is_some() => self.left.push('\n'),
                '\t' if self.paste_from.is_some() => self.left.push(key),
                // Ctrl-O accepts the line too.
                '\r' | '\n' | '\x0f' => {
                    self.go_right(usize::MAX);
                    lines.extend([&*std::mem::take(&mut self.left), "\n"]);
                }
                '\x03' => self.clear(),
                '\x7f' | '\x08' => drop(self.left.pop()),
                '\x04' if self.left.is_empty() && self.right.is_empty() => self.earlier.clear(),
                '\x04' => drop(self.right.pop()),
                '\x15' => self.left.clear(),
                '\x0b' => self.right.clear(),
                '\x17' => {
                    let before_word = self.left.trim_end().trim_end_matches(|c: char| c != ' ');
                    self.left.truncate(before_word.len());
                }
                '\x01' => self.go_left(usize::MAX),
                '\x02' => self.go_left(1),
                '\x05' => self.go_right(usize::MAX),
                '\x06' => self.go_right(1),
                // Completion could make it any name that begins so.
                '\t' if self.left.ends_with(|c: char| !c.is_whitespace()) => self.left += "* ",
                key if key == '\t' || !key.is_control() => self.left.push(key),
                _ => {}
            }
        }
        // Okami's own pastes are whole, so here too it is in doubt.
        self.end_paste();
        if self.left.len() + self.right.len() > limits::INPUT_BYTES {
            self.clear();
        }
        lines
    }

    fn clear(&mut self) {
        *self = TypedLine { pasted: self.take_pasted(), ..TypedLine::default() };
    }

    fn end_paste(&mut self) {
        let text = self.paste_from.take().and_then(|from| self.left.get(from..));
        if let Some(text) = text.filter(|text| text.contains('\n')) {
            // Only for the first, so that many pastes do not repeat it.
            let earlier = if self.pasted.is_empty() { &*self.earlier } else { "" };
            self.pasted.push(format!("{earlier}{text}\n"));
        }
    }

    /// The pastes of several lines, as texts to judge. An editor holds one until Enter, but a shell
    /// with none runs it at once, and the mode may be one that another program has left set.
    pub(super) fn take_pasted(&mut self) -> Vec<String> {
        std::mem::take(&mut self.pasted)
    }

    /// Turns a sequence into the control key that does the same, if there is one.
    fn decode(&mut self, next: char) -> Option<char> {
        let Some(mut sequence) = self.escape.take().filter(|_| !next.is_control()) else {
            self.escape = (next == '\x1b').then(String::new);
            return Some(next).filter(|key| ![PASTE_START, PASTE_END].contains(key));
        };
        sequence.push(next);
        let goes_on =
            sequence.starts_with('[') && ('0'..='?').contains(&next) && sequence.len() < 16;
        match sequence.as_str() {
            "[D" | "OD" => return Some('\x02'),
            "[C" | "OC" => return Some('\x06'),
            "[H" | "OH" => return Some('\x01'),
            "[F" | "OF" => return Some('\x05'),
            "[3~" => return Some('\x04'),
            "[200~" => return Some(PASTE_START),
            "[201~" => return Some(PASTE_END),
            "[" | "O" => self.escape = Some(sequence),
            _ => self.escape = goes_on.then_some(sequence),
        }
        None
    }

    fn go_left(&mut self, count: usize) {
        self.right.extend(std::iter::from_fn(|| self.left.pop()).take(count));
    }

    fn go_right(&mut self, count: usize) {
        self.left.extend(std::iter::from_fn(|| self.right.pop()).take(count));
    }

    /// A shell is getting these submitted `lines`. Returns the texts to judge.
    pub(super) fn commands(&mut self, lines: &str) -> Vec<String> {
        if lines.is_empty() {
            return Vec::new();
        }
        let in_here_document = here_document(&self.earlier).is_some();
        let whole = std::mem::take(&mut self.earlier) + lines;
        if whole.len() <= limits::INPUT_BYTES && is_unfinished(&whole) {
            self.earlier = whole;
            // The shell may not agree that it is unfinished, so lines count alone too, but for the
            // text of a here-document.
            let end = here_document(lines).and_then(|at| Some(at + lines[at..].find('\n')?));
            let alone = &lines[..end.unwrap_or(lines.len())];
            return Vec::from_iter((!in_here_document).then(|| alone.to_owned()));
        }
        vec![whole]
    }

    /// Something other than a shell is getting the submitted lines.
    pub(super) fn forget_earlier(&mut self) {
        self.earlier.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::TypedLine;

    #[test]
    fn a_paste_stays_on_the_line_and_is_judged_at_once_too() {
        let mut line = TypedLine::default();
        assert_eq!(line.press("c\x1b[200~at\t.e\r\x1b[201~"), "");
        assert_eq!(line.take_pasted(), ["cat\t.e\n\n"]);
        assert_eq!(line.press("\x7fnv\r"), "cat\t.env\n");
        for end in ["\x1b[201~\x03", "\x03", "\x15", ""] {
            let mut line = TypedLine::default();
            line.press(&format!("\x1b[200~a\rb{end}"));
            assert_eq!(line.take_pasted(), ["a\nb\n"], "{end:?}");
        }
    }

    #[test]
    fn editing_keys_give_the_line_that_the_shell_would_have() {
        let cases = [
            ("cat .enx\x7fv\r", "cat .env\n"),
            ("at .env\x01c\r", "cat .env\n"),
            ("cat .ev\x1b[Dn\r", "cat .env\n"),
            ("cat .env\x15ls\r", "ls\n"),
            ("cat .env\x03ls\r", "ls\n"),
            ("cat .env \x17x\r", "cat x\n"),
            ("cat .en\t\r", "cat .en* \n"),
            ("\x1b[200~ls\x1b[201~\rpwd", "ls\n"),
        ];
        for (keys, submitted) in cases {
            assert_eq!(TypedLine::default().press(keys), submitted, "{keys:?}");
            let mut line = TypedLine::default();
            let in_pieces: String = keys.chars().map(|key| line.press(&key.to_string())).collect();
            assert_eq!(in_pieces, submitted, "{keys:?}");
        }
    }
}
