//! A place in a command's text.

use super::tree::Statement;

/// Substitutions below this are read as part of the command around them.
const MAX_DEPTH: usize = 16;

pub(super) struct TextReader<'a> {
    /// What is left to read.
    pub rest: &'a str,
    pub depth: usize,
    pub is_unfinished: bool,
    /// Reads the commands of a substitution, which makes the grammar recursive.
    pub script: fn(&mut TextReader, bool) -> Statement,
}

impl<'a> TextReader<'a> {
    pub(super) fn can_nest(&self) -> bool {
        self.depth < MAX_DEPTH
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn eat_any(&mut self, texts: &[&'static str]) -> Option<&'static str> {
        texts.iter().copied().find(|text| self.eat(text))
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|one| !wanted(one)).unwrap_or(self.rest.len()));
        taken
    }

    pub(super) fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub(super) fn skip_blanks(&mut self) {
        loop {
            self.take_while(|one| matches!(one, ' ' | '\t' | '\r'));
            if !self.eat("\\\n") {
                break;
            }
            self.is_unfinished |= self.rest.is_empty();
        }
        if self.rest.starts_with('#') {
            self.take_while(|one| one != '\n');
        }
    }
}
