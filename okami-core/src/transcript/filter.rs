//! A terminal one line high, for output that comes through a pipe.
//!
//! It obeys what moves or erases within a line, and drops every other control sequence.

use super::split::pieces;

/// A move to the right stops where the widest screen would stop it.
const FARTHEST_MOVE: usize = 1000;
/// A string sequence that goes on for longer is taken for binary data that only looked like one.
const LONGEST_STRING: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Parse {
    Text,
    Escape,
    /// After `ESC` and an intermediate byte.
    Designate,
    /// After `ESC [`: the first parameter, and whether that is all there has been.
    Csi {
        number: usize,
        simple: bool,
    },
    /// Inside an OSC, DCS or the like, this many characters in.
    String(usize),
}

#[derive(Debug)]
pub(super) struct Filter {
    line_bytes: usize,
    parse: Parse,
    /// The first bytes of a character whose last have not come.
    carry: Vec<u8>,
    /// While it is fed, the text that is finished.
    done: String,
    /// The line up to the cursor.
    left: String,
    /// The line from the cursor on, last character first, so that overwriting is a `pop`.
    right: String,
}

impl Filter {
    pub(super) fn new(line_bytes: usize) -> Filter {
        let (done, left, right) = Default::default();
        Filter { line_bytes, parse: Parse::Text, carry: Vec::new(), done, left, right }
    }

    /// Adds to `out` the lines that `bytes` finish, and the start of one that has grown too long.
    pub(super) fn feed(&mut self, bytes: &[u8], out: &mut String) {
        std::mem::swap(&mut self.done, out);
        let mut joined = std::mem::take(&mut self.carry);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        let (whole, partial) = bytes.split_at(bytes.len() - partial_character(bytes));
        self.carry.extend_from_slice(partial);
        // The check is several times faster than the repair, and nearly always enough.
        match simdutf8::basic::from_utf8(whole) {
            Ok(text) => self.text(text),
            Err(_) => self.text(&String::from_utf8_lossy(whole)),
        }
        std::mem::swap(&mut self.done, out);
    }

    /// The output has ended, perhaps in the middle of a character.
    pub(super) fn finish(&mut self, out: &mut String) {
        if !std::mem::take(&mut self.carry).is_empty() {
            self.feed("\u{fffd}".as_bytes(), out);
        }
    }

    /// Appends the unfinished line, and returns the cursor's offset in it.
    pub(super) fn live_text(&self, out: &mut String) -> usize {
        out.push_str(&self.left);
        out.extend(self.right.chars().rev());
        self.left.len()
    }

    fn text(&mut self, mut text: &str) {
        loop {
            if self.parse == Parse::Text && self.right.is_empty() {
                let (plain, rest) = text.split_at(plain_prefix(text.as_bytes()));
                self.append(plain);
                text = rest;
            }
            let mut chars = text.chars();
            let Some(next) = chars.next() else { return };
            self.step(next);
            text = chars.as_str();
        }
    }

    /// Adds text and newlines at the end of the line.
    fn append(&mut self, mut plain: &str) {
        if let Some(last) = memchr::memrchr(b'\n', plain.as_bytes()) {
            self.done.reserve(self.left.len() + last + 1);
            self.done.push_str(&self.left);
            self.done.push_str(&plain[..=last]);
            self.left.clear();
            plain = &plain[last + 1..];
        }
        self.left.push_str(plain);
        self.bound_line();
    }

    fn bound_line(&mut self) {
        if self.left.len() > self.line_bytes {
            let long = std::mem::take(&mut self.left);
            let mut pieces = pieces(&long, self.line_bytes).peekable();
            while let Some(piece) = pieces.next() {
                match pieces.peek() {
                    Some(_) => self.done.push_str(piece),
                    None => self.left.push_str(piece),
                }
            }
        }
    }

    fn step(&mut self, next: char) {
        self.parse = match (self.parse, next) {
            (_, '\x1b') => Parse::Escape,
            (_, '\x18' | '\x1a') | (Parse::String(_), '\x07') => Parse::Text,
            // No sequence outlives its line, so a broken one cannot swallow the rest of the log.
            (_, '\n') => self.print(next),
            (Parse::String(seen), _) if seen < LONGEST_STRING => Parse::String(seen + 1),
            (parse, _) if next.is_control() => {
                self.control(next);
                parse
            }
            (Parse::Escape, '[') => Parse::Csi { number: 0, simple: true },
            (Parse::Escape, ']' | 'P' | 'X' | '^' | '_') => Parse::String(0),
            (Parse::Escape | Parse::Designate, ' '..='/') => Parse::Designate,
            (Parse::Escape | Parse::Designate, '0'..='~') => Parse::Text,
            (Parse::Csi { number, simple }, '0'..='9') => {
                let number = (number * 10 + (next as usize - '0' as usize)).min(FARTHEST_MOVE);
                Parse::Csi { number, simple }
            }
            (Parse::Csi { number, .. }, ' '..='?') => Parse::Csi { number, simple: false },
            (Parse::Csi { number, simple }, '@'..='~') => {
                if simple {
                    self.csi(number, next);
                }
                Parse::Text
            }
            _ => self.print(next),
        };
    }

    fn print(&mut self, next: char) -> Parse {
        if next == '\n' {
            self.done.push_str(&self.left);
            self.done.extend(self.right.drain(..).rev().chain(['\n']));
            self.left.clear();
        } else {
            self.right.pop();
            self.left.push(next);
            self.bound_line();
        }
        Parse::Text
    }

    fn control(&mut self, control: char) {
        match control {
            '\r' => self.go_left(usize::MAX),
            '\x08' => self.go_left(1),
            '\t' => drop(self.print('\t')),
            '\x0b' | '\x0c' => drop(self.print('\n')),
            _ => {}
        }
    }

    fn csi(&mut self, number: usize, action: char) {
        match (action, number) {
            ('C', _) => self.go_right(number.max(1)),
            ('D', _) => self.go_left(number.max(1)),
            ('G', _) => {
                self.go_left(usize::MAX);
                self.go_right(number.saturating_sub(1));
            }
            ('K' | 'J', 0) => self.right.clear(),
            ('K', 2) => {
                self.left.clear();
                self.right.clear();
            }
            // Up to the cursor: in practice the whole line, before a return to its start.
            ('K', 1) => self.left.clear(),
            _ => {}
        }
    }

    fn go_left(&mut self, count: usize) {
        self.right.extend(std::iter::from_fn(|| self.left.pop()).take(count));
    }

    fn go_right(&mut self, count: usize) {
        for _ in 0..count {
            match self.right.pop() {
                Some(kept) => self.left.push(kept),
                None if self.left.len() < FARTHEST_MOVE => self.left.push(' '),
                None => break,
            }
        }
        self.bound_line();
    }
}

#[cfg(test)]
impl Filter {
    /// As [`Filter::feed`] of all the output, with no fast path. Returns what it would hand on.
    pub(super) fn feed_plainly(&mut self, bytes: &[u8]) -> String {
        String::from_utf8_lossy(bytes).chars().for_each(|next| self.step(next));
        std::mem::take(&mut self.done)
    }
}

/// How many bytes at the end of `bytes` begin a character that may yet be completed.
fn partial_character(bytes: &[u8]) -> usize {
    let is_cut_short = |&count: &usize| {
        str::from_utf8(&bytes[bytes.len() - count..])
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (1..=bytes.len().min(3)).find(is_cut_short).unwrap_or(0)
}

/// The length of the start of `bytes` that surely holds no control but newline and tab.
fn plain_prefix(bytes: &[u8]) -> usize {
    // 0xc2 leads the C1 controls, among other characters.
    let is_special = |&b: &u8| (b < 0x20) & (b != b'\n') & (b != b'\t') | (b == 0x7f) | (b == 0xc2);
    // With no early exit inside a block, the compiler checks it in vector registers.
    let is_plain = |block: &&[u8; 32]| !block.iter().fold(false, |any, b| any | is_special(b));
    let skipped = bytes.as_chunks::<32>().0.iter().take_while(is_plain).count() * 32;
    skipped + bytes[skipped..].iter().take_while(|b| !is_special(b)).count()
}
