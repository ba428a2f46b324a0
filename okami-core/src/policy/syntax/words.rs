//! The inside of a word: quotes, variables and substitutions.

use super::lexer::Lexer;
use super::{Word, WordPart};

const WRITTEN_BYTES: usize = 256;

/// An operator comes before those that it begins with.
const VARIABLE_OPERATORS: &[&str] =
    &[":-", ":=", ":+", ":?", "-", "=", "+", "?", "%%", "%", "##", "#"];

/// What is being read, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Word,
    DoubleQuotes,
    Document,
    /// The operand in `${name:-operand}`.
    Braces,
    Arithmetic,
}

impl Lexer<'_> {
    pub(super) fn word(&mut self) -> Word {
        let start = self.rest;
        let pieces = self.pieces(Context::Word);
        let written = &start[..start.len() - self.rest.len()];
        let written = written[..written.floor_char_boundary(WRITTEN_BYTES)].into();
        Word { written, pieces, from_end: (start.len(), self.rest.len()) }
    }

    pub(super) fn pieces(&mut self, context: Context) -> Vec<WordPart> {
        let is_quoted = matches!(context, Context::DoubleQuotes | Context::Document);
        let mut pieces = Vec::new();
        let mut parentheses = 1;
        loop {
            let before = self.rest;
            let Some(next) = self.next_char() else {
                self.is_unfinished |= !matches!(context, Context::Word | Context::Document);
                return pieces;
            };
            match (next, context) {
                ('"', Context::DoubleQuotes) | ('}', Context::Braces) => return pieces,
                (')', Context::Arithmetic) if parentheses == 1 => return pieces,
                (')', Context::Arithmetic) => parentheses -= 1,
                ('(', Context::Arithmetic) => parentheses += 1,
                ('(', Context::Word) if self.can_nest() && !self.rest.starts_with(')') => {
                    self.parenthesis(&mut pieces);
                }
                ('<' | '>', Context::Word)
                    if pieces.is_empty() && self.can_nest() && self.eat("(") =>
                {
                    pieces.push(WordPart::Opaque(vec![self.output(true)]));
                }
                (
                    ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')',
                    Context::Word,
                ) => {
                    self.rest = before;
                    return pieces;
                }
                ('\\', _) => self.escape(&mut pieces, is_quoted),
                ('\'', _) if !is_quoted => {
                    pieces.push(WordPart::Quoted(self.take_while(|one| one != '\'').into()));
                    self.is_unfinished |= !self.eat("'");
                }
                ('"', _) if !is_quoted => {
                    let inner = self.pieces(Context::DoubleQuotes);
                    pieces.extend(inner.is_empty().then(|| WordPart::Quoted(String::new())));
                    pieces.extend(inner);
                }
                ('`', _) if self.can_nest() => pieces.push(self.backquotes(is_quoted)),
                ('$', _) if !is_quoted && self.rest.starts_with('"') => {}
                ('$', _) if let Some(piece) = self.dollar(is_quoted) => pieces.push(piece),
                _ => push(&mut pieces, next, is_quoted),
            }
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn output(&mut self, is_quoted: bool) -> WordPart {
        WordPart::Output { of: self.script(true), is_quoted }
    }

    fn arithmetic(&mut self) -> WordPart {
        WordPart::Opaque(self.nested(|lexer| lexer.pieces(Context::Arithmetic)))
    }

    fn escape(&mut self, pieces: &mut Vec<WordPart>, is_quoted: bool) {
        match self.next_char() {
            None => self.is_unfinished = true,
            Some('\n') => self.is_unfinished |= self.rest.is_empty(),
            Some(next) => {
                if is_quoted && !matches!(next, '$' | '`' | '"' | '\\') {
                    push(pieces, '\\', true);
                }
                push(pieces, next, true);
            }
        }
    }

    /// After a `(` in a word: arithmetic, an array, a substitution of fish, or part of a glob.
    fn parenthesis(&mut self, pieces: &mut Vec<WordPart>) {
        let piece = match pieces.last_mut() {
            None if self.rest.starts_with('(') => self.arithmetic(),
            Some(WordPart::Bare(text)) if text.ends_with('=') => {
                WordPart::List(self.nested(|lexer| lexer.words_until(")")))
            }
            Some(WordPart::Bare(text)) if !text.ends_with('/') => {
                let group = self.take_while(|one| one != ')' && one != '\n');
                self.eat(")");
                if text.ends_with('!') {
                    text.pop();
                    text.push('*');
                } else if text.ends_with(['@', '+']) || group.contains('|') {
                    text.truncate(text.trim_end_matches(['@', '+']).len());
                    let first = group.split('|').next().unwrap_or_default();
                    text.push_str(&format!("{{{first},{}}}", group.replace('|', ",")));
                }
                return;
            }
            _ => self.output(false),
        };
        pieces.push(piece);
    }

    fn backquotes(&mut self, is_quoted: bool) -> WordPart {
        let mut script = String::new();
        while !self.eat("`") {
            match (self.eat_any(&["\\`", "\\\\", "\\$"]), self.rest.is_empty()) {
                (Some(escaped), _) => script.push_str(&escaped[1..]),
                (None, false) => script.extend(self.next_char()),
                (None, true) => {
                    self.is_unfinished = true;
                    break;
                }
            }
        }
        WordPart::Output { of: Lexer::new(&script, self.depth).script(false), is_quoted }
    }

    /// What follows a `$`, unless that is only a dollar sign.
    fn dollar(&mut self, is_quoted: bool) -> Option<WordPart> {
        if !is_quoted && self.eat("'") {
            return Some(WordPart::Quoted(self.c_string()));
        }
        if self.can_nest() && self.eat("(") {
            let is_arithmetic = self.rest.starts_with('(');
            return Some(if is_arithmetic { self.arithmetic() } else { self.output(is_quoted) });
        }
        if !(self.can_nest() && self.eat("{")) {
            let name = self.variable_name()?;
            return Some(WordPart::Variable { name, operator: "", operand: Vec::new(), is_quoted });
        }
        let name = self.variable_name().unwrap_or_default();
        if self.eat("[") {
            self.take_while(|one| one.is_alphanumeric() || "@*$_-".contains(one));
            self.eat("]");
        }
        let operator = self.eat_any(VARIABLE_OPERATORS).unwrap_or_default();
        let operand = self.nested(|lexer| lexer.pieces(Context::Braces));
        Some(match (operator, &operand[..]) {
            ("", [_, ..]) if !name.starts_with(|one: char| one.is_alphanumeric() || one == '_') => {
                WordPart::Opaque(operand)
            }
            ("", [_, ..]) => WordPart::Variable { name, operator: "/", operand, is_quoted },
            _ => WordPart::Variable { name, operator, operand, is_quoted },
        })
    }

    fn variable_name(&mut self) -> Option<String> {
        if self.rest.starts_with(|one: char| one.is_ascii_digit() || "@*#?$!-".contains(one)) {
            return self.next_char().map(String::from);
        }
        let name = self.take_while(|one| one.is_ascii_alphanumeric() || one == '_');
        (!name.is_empty()).then(|| name.into())
    }

    /// The rest of `$'..'`.
    fn c_string(&mut self) -> String {
        let mut text = String::new();
        loop {
            match self.next_char() {
                Some('\'') => return text,
                Some('\\') => text.extend(self.c_escape()),
                Some(next) => text.push(next),
                None => {
                    self.is_unfinished = true;
                    return text;
                }
            }
        }
    }

    fn c_escape(&mut self) -> Option<char> {
        let (radix, most) = match self.eat_any(&["x", "u", "U"]) {
            Some("x") => (16, 2),
            Some("u") => (16, 4),
            Some(_) => (16, 8),
            None if self.rest.starts_with(|one: char| one.is_digit(8)) => (8, 3),
            None => {
                return self.next_char().map(|next| match next {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                });
            }
        };
        let length = self.rest.chars().take(most).take_while(|one| one.is_digit(radix)).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(length);
        u32::from_str_radix(digits, radix).ok().and_then(char::from_u32)
    }
}

fn push(pieces: &mut Vec<WordPart>, next: char, is_quoted: bool) {
    match (pieces.last_mut(), is_quoted) {
        (Some(WordPart::Quoted(text)), true) | (Some(WordPart::Bare(text)), false) => {
            text.push(next)
        }
        (_, true) => pieces.push(WordPart::Quoted(next.into())),
        (_, false) => pieces.push(WordPart::Bare(next.into())),
    }
}
