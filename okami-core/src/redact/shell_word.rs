//! Reading one word as a shell does, from text that need not be a valid script.

/// Gives the value of a variable.
pub(super) type Lookup<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

/// Expansions go no deeper, as in `${A:-${B:-…}}`.
const MAX_DEPTH: usize = 8;
/// Nor do they make a value longer. A few lines that each double the last would fill the memory.
const MAX_VALUE_LEN: usize = 64 << 10;

pub(super) struct ShellWord {
    /// Without its quotes and escapes, and with its variables expanded.
    pub text: String,
    /// How many bytes it took.
    pub length: usize,
    /// It ends at a quote that all the rest of the text did not close.
    pub is_open: bool,
    /// Nothing is missing from it, such as a command's output or a variable that is not known.
    pub is_whole: bool,
    /// What it has as `${NAME:-default}`, and the values of its variables.
    pub parts: Vec<String>,
}

struct WordReader<'a, 'b> {
    rest: &'a str,
    lookup: Lookup<'b>,
    is_whole: bool,
    parts: Vec<String>,
}

/// The word that `text` begins with. An open quote ends it.
pub(super) fn read(text: &str, lookup: Lookup) -> ShellWord {
    let mut reader = WordReader { rest: text, lookup, is_whole: true, parts: Vec::new() };
    let mut out = Vec::new();
    while let Some(next) = reader.rest.chars().next().filter(|c| !" \t\n;&|<>()".contains(*c)) {
        let (before, length) = (reader.rest, out.len());
        reader.rest = &before[next.len_utf8()..];
        let is_closed = match next {
            '\'' => reader.until('\'').map(|inner| out.extend(inner.bytes())).is_some(),
            '"' => reader.expand_until(Some('"'), 0, &mut out),
            '$' if reader.take("'") => reader.c_string(&mut out),
            _ => {
                reader.step(next, |_| true, 0, &mut out);
                true
            }
        };
        if !is_closed {
            reader.rest = before;
            out.truncate(length);
            return ShellWord { is_open: true, ..reader.finish(text, &out) };
        }
    }
    reader.finish(text, &out)
}

/// All of `text` with its variables expanded, as a loader of `.env` files does. Quotes stay.
pub(super) fn expand(text: &str, lookup: Lookup) -> ShellWord {
    let mut reader = WordReader { rest: text, lookup, is_whole: true, parts: Vec::new() };
    let mut out = Vec::new();
    reader.expand_until(None, 0, &mut out);
    reader.finish(text, &out)
}

/// `text` with C's escapes undone, up to any bare apostrophe.
pub(super) fn unescape_c(text: &str) -> String {
    let mut reader =
        WordReader { rest: text, lookup: &mut |_| None, is_whole: true, parts: Vec::new() };
    let mut out = Vec::new();
    reader.c_string(&mut out);
    reader.finish(text, &out).text
}

impl<'a> WordReader<'a, '_> {
    fn finish(self, text: &str, out: &[u8]) -> ShellWord {
        let (length, text) = (text.len() - self.rest.len(), String::from_utf8_lossy(out).into());
        ShellWord { text, length, is_open: false, is_whole: self.is_whole, parts: self.parts }
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        chars.next().inspect(|_| self.rest = chars.as_str())
    }

    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, most: usize, belongs: impl Fn(u8) -> bool) -> &'a str {
        let length = self.rest.bytes().take(most).take_while(|&byte| belongs(byte)).count();
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let inner;
        (inner, self.rest) = self.rest.split_once(end)?;
        Some(inner)
    }

    /// Returns whether it came to `end`.
    fn expand_until(&mut self, end: Option<char>, depth: usize, out: &mut Vec<u8>) -> bool {
        while let Some(next) = self.next() {
            if Some(next) == end {
                return true;
            }
            self.step(next, |c| "$`\"\\\n".contains(c), depth, out);
        }
        false
    }

    /// Takes in `next`, which is no quote. A backslash `escapes` some characters.
    fn step(&mut self, next: char, escapes: fn(char) -> bool, depth: usize, out: &mut Vec<u8>) {
        let plain = match next {
            '\\' if self.rest.starts_with(escapes) => self.next().filter(|&c| c != '\n'),
            '`' | '$' if next == '`' || self.rest.starts_with('(') => {
                self.is_whole = false;
                Some(next)
            }
            '$' if depth < MAX_DEPTH && self.variable(depth, out) => None,
            _ => Some(next),
        };
        out.extend(plain.map(String::from).unwrap_or_default().bytes());
    }

    /// Expands the variable after a `$`, if there is one.
    fn variable(&mut self, depth: usize, out: &mut Vec<u8>) -> bool {
        let is_braced = self.take("{");
        let name = self.take_while(usize::MAX, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if name.is_empty() && !is_braced {
            return false;
        }
        let mut value = (self.lookup)(name).filter(|value| !value.is_empty());
        if is_braced {
            let has_default = [":-", ":=", "-", "="].iter().any(|mark| self.take(mark));
            let mut default = Vec::new();
            self.is_whole &= has_default || self.rest.starts_with('}');
            self.expand_until(Some('}'), depth + 1, &mut default);
            if has_default {
                let default = String::from_utf8_lossy(&default);
                let default = default.trim_matches(['"', '\'']);
                self.parts.push(default.to_owned());
                value.get_or_insert_with(|| default.to_owned());
            }
        }
        match value.filter(|value| out.len() + value.len() <= MAX_VALUE_LEN) {
            Some(value) => {
                out.extend(value.bytes());
                self.parts.push(value);
            }
            None => {
                // What is known on either side of it is sought on its own.
                out.push(b'\n');
                self.is_whole = false;
            }
        }
        true
    }

    /// Reads the inside of `$'…'`. Returns whether it was closed.
    fn c_string(&mut self, out: &mut Vec<u8>) -> bool {
        while let Some(next) = self.next() {
            match next {
                '\'' => return true,
                '\\' => self.c_escape(out),
                _ => out.extend(next.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        false
    }

    fn c_escape(&mut self, out: &mut Vec<u8>) {
        let number = |reader: &mut Self, most, radix| {
            let digits = reader.take_while(most, |byte| char::from(byte).is_digit(radix));
            u32::from_str_radix(digits, radix).unwrap_or_default()
        };
        if self.rest.starts_with(|c: char| c.is_digit(8)) {
            return out.push(number(self, 3, 8) as u8);
        }
        // In zsh, `\M-` sets a byte's high bit and `\C-` makes it a control.
        let high = if self.take("M-") { 0x80 } else { 0 };
        if high == 0 || self.take("\\") {
            if self.take("C-") || self.take("c") {
                let letter = self.next().unwrap_or_default() as u8;
                return out.push(high | (letter.to_ascii_uppercase() ^ 0x40));
            }
            let control = [
                ("n", b'\n'),
                ("t", b'\t'),
                ("r", b'\r'),
                ("a", 7),
                ("b", 8),
                ("v", 11),
                ("f", 12),
                ("e", 27),
                ("E", 27),
            ];
            if let Some((_, byte)) = control.iter().find(|(letter, _)| self.take(letter)) {
                return out.push(high | byte);
            }
        }
        let next = match self.next().unwrap_or_default() {
            next if high != 0 => return out.push(high | next as u8),
            'x' | 'X' => return out.push(number(self, 2, 16) as u8),
            'u' => char::from_u32(number(self, 4, 16)).unwrap_or_default(),
            'U' => char::from_u32(number(self, 8, 16)).unwrap_or_default(),
            next => next,
        };
        out.extend(next.encode_utf8(&mut [0; 4]).bytes());
    }
}
