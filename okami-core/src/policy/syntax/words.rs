//! The inside of a word: quotes, variables and substitutions.

use super::reader::TextReader;
use super::tree::{Word, WordPart};

const WRITTEN_BYTES: usize = 256;

/// An operator comes before those that it begins with.
const VARIABLE_OPERATORS: &[&str] =
    &[":-", ":=", ":+", ":?", "-", "=", "+", "?", "%%", "%", "##", "#"];

/// What is being read, which decides what ends it and what is special in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Word,
    DoubleQuotes,
    Document,
    /// The operand in `${name:-operand}`.
    Braces,
    Arithmetic,
}

/// The words of an array or of `[[ ]]`, between which operators mean nothing, but `||` is `-o`.
pub(super) fn words_until(reader: &mut TextReader, end: &str) -> Vec<Word> {
    let mut words = Vec::new();
    loop {
        reader.skip_blanks();
        if reader.eat(end) {
            return words;
        } else if reader.rest.is_empty() {
            reader.is_unfinished = true;
            return words;
        } else if reader.eat("||") {
            words.push(Word { pieces: vec![WordPart::Bare("-o".into())], ..Word::default() });
        } else if reader.eat_any(&["\n", "&", "|", ";", "(", ")", "<", ">"]).is_none() {
            words.push(word(reader));
        }
    }
}

pub(super) fn word(reader: &mut TextReader) -> Word {
    let start = reader.rest;
    let pieces = read_pieces(reader, Quoting::Word);
    let written = &start[..start.len() - reader.rest.len()];
    let written = written[..written.floor_char_boundary(WRITTEN_BYTES)].into();
    Word { written, pieces, from_end: (start.len(), reader.rest.len()) }
}

pub(super) fn read_pieces(reader: &mut TextReader, quoting: Quoting) -> Vec<WordPart> {
    let is_quoted = matches!(quoting, Quoting::DoubleQuotes | Quoting::Document);
    let mut pieces = Vec::new();
    let mut parentheses = 1;
    loop {
        let before = reader.rest;
        let Some(next) = reader.next_char() else {
            reader.is_unfinished |= !matches!(quoting, Quoting::Word | Quoting::Document);
            return pieces;
        };
        match (next, quoting) {
            ('"', Quoting::DoubleQuotes) | ('}', Quoting::Braces) => return pieces,
            (')', Quoting::Arithmetic) if parentheses == 1 => return pieces,
            (')', Quoting::Arithmetic) => parentheses -= 1,
            ('(', Quoting::Arithmetic) => parentheses += 1,
            ('(', Quoting::Word) if reader.can_nest() && !reader.rest.starts_with(')') => {
                parenthesis(reader, &mut pieces);
            }
            ('<' | '>', Quoting::Word)
                if pieces.is_empty() && reader.can_nest() && reader.eat("(") =>
            {
                pieces.push(WordPart::Opaque(vec![output(reader, true)]));
            }
            (' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')', Quoting::Word) => {
                reader.rest = before;
                return pieces;
            }
            ('\\', _) => escape(reader, &mut pieces, is_quoted),
            ('\'', _) if !is_quoted => {
                pieces.push(WordPart::Quoted(reader.take_while(|one| one != '\'').into()));
                reader.is_unfinished |= !reader.eat("'");
            }
            ('"', _) if !is_quoted => {
                let inner = read_pieces(reader, Quoting::DoubleQuotes);
                pieces.extend(inner.is_empty().then(|| WordPart::Quoted(String::new())));
                pieces.extend(inner);
            }
            ('`', _) if reader.can_nest() => pieces.push(backquotes(reader, is_quoted)),
            ('$', _) if !is_quoted && reader.rest.starts_with('"') => {}
            ('$', _) if let Some(piece) = dollar(reader, is_quoted) => pieces.push(piece),
            _ => push(&mut pieces, next, is_quoted),
        }
    }
}

fn nested<T>(reader: &mut TextReader, read: impl FnOnce(&mut TextReader) -> T) -> T {
    reader.depth += 1;
    let value = read(reader);
    reader.depth -= 1;
    value
}

fn output(reader: &mut TextReader, is_quoted: bool) -> WordPart {
    WordPart::Output { of: (reader.script)(reader, true), is_quoted }
}

fn arithmetic(reader: &mut TextReader) -> WordPart {
    WordPart::Opaque(nested(reader, |reader| read_pieces(reader, Quoting::Arithmetic)))
}

fn escape(reader: &mut TextReader, pieces: &mut Vec<WordPart>, is_quoted: bool) {
    match reader.next_char() {
        None => reader.is_unfinished = true,
        Some('\n') => reader.is_unfinished |= reader.rest.is_empty(),
        Some(next) => {
            if is_quoted && !matches!(next, '$' | '`' | '"' | '\\') {
                push(pieces, '\\', true);
            }
            push(pieces, next, true);
        }
    }
}

/// After a `(` in a word: arithmetic, an array, a substitution of fish, or part of a glob.
fn parenthesis(reader: &mut TextReader, pieces: &mut Vec<WordPart>) {
    let piece = match pieces.last_mut() {
        None if reader.rest.starts_with('(') => arithmetic(reader),
        Some(WordPart::Bare(text)) if text.ends_with('=') => {
            WordPart::List(nested(reader, |reader| words_until(reader, ")")))
        }
        Some(WordPart::Bare(text)) if !text.ends_with('/') => {
            let group = reader.take_while(|one| one != ')' && one != '\n');
            reader.eat(")");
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
        _ => output(reader, false),
    };
    pieces.push(piece);
}

fn backquotes(reader: &mut TextReader, is_quoted: bool) -> WordPart {
    let mut script = String::new();
    while !reader.eat("`") {
        match (reader.eat_any(&["\\`", "\\\\", "\\$"]), reader.rest.is_empty()) {
            (Some(escaped), _) => script.push_str(&escaped[1..]),
            (None, false) => script.extend(reader.next_char()),
            (None, true) => {
                reader.is_unfinished = true;
                break;
            }
        }
    }
    WordPart::Output {
        of: (reader.script)(&mut TextReader { rest: &script, ..*reader }, false),
        is_quoted,
    }
}

/// What follows a `$`, unless that is only a dollar sign.
fn dollar(reader: &mut TextReader, is_quoted: bool) -> Option<WordPart> {
    if !is_quoted && reader.eat("'") {
        return Some(WordPart::Quoted(c_string(reader)));
    }
    if reader.can_nest() && reader.eat("(") {
        let is_arithmetic = reader.rest.starts_with('(');
        return Some(if is_arithmetic { arithmetic(reader) } else { output(reader, is_quoted) });
    }
    if !(reader.can_nest() && reader.eat("{")) {
        let name = variable_name(reader)?;
        return Some(WordPart::Variable { name, operator: "", operand: Vec::new(), is_quoted });
    }
    let name = variable_name(reader).unwrap_or_default();
    if reader.eat("[") {
        reader.take_while(|one| one.is_alphanumeric() || "@*$_-".contains(one));
        reader.eat("]");
    }
    let operator = reader.eat_any(VARIABLE_OPERATORS).unwrap_or_default();
    let operand = nested(reader, |reader| read_pieces(reader, Quoting::Braces));
    Some(match (operator, &operand[..]) {
        ("", [_, ..]) if !name.starts_with(|one: char| one.is_alphanumeric() || one == '_') => {
            WordPart::Opaque(operand)
        }
        ("", [_, ..]) => WordPart::Variable { name, operator: "/", operand, is_quoted },
        _ => WordPart::Variable { name, operator, operand, is_quoted },
    })
}

fn variable_name(reader: &mut TextReader) -> Option<String> {
    if reader.rest.starts_with(|one: char| one.is_ascii_digit() || "@*#?$!-".contains(one)) {
        return reader.next_char().map(String::from);
    }
    let name = reader.take_while(|one| one.is_ascii_alphanumeric() || one == '_');
    (!name.is_empty()).then(|| name.into())
}

/// The rest of `$'..'`.
fn c_string(reader: &mut TextReader) -> String {
    let mut text = String::new();
    loop {
        match reader.next_char() {
            Some('\'') => return text,
            Some('\\') => text.extend(c_escape(reader)),
            Some(next) => text.push(next),
            None => {
                reader.is_unfinished = true;
                return text;
            }
        }
    }
}

fn c_escape(reader: &mut TextReader) -> Option<char> {
    let (radix, most) = match reader.eat_any(&["x", "u", "U"]) {
        Some("x") => (16, 2),
        Some("u") => (16, 4),
        Some(_) => (16, 8),
        None if reader.rest.starts_with(|one: char| one.is_digit(8)) => (8, 3),
        None => {
            return reader.next_char().map(|next| match next {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            });
        }
    };
    let length = reader.rest.chars().take(most).take_while(|one| one.is_digit(radix)).count();
    let digits;
    (digits, reader.rest) = reader.rest.split_at(length);
    u32::from_str_radix(digits, radix).ok().and_then(char::from_u32)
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
