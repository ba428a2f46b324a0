//! Text to keywords, operators, words and redirections.

use super::nesting::Nesting;
use super::reader::TextReader;
use super::tree::{Redirect, Statement, Token, Word, WordPart};
use super::words::{Quoting, read_pieces, word, words_until};
use super::{grammar, loose};

/// In each list an operator comes before those that it begins with.
const OPERATORS: &[&str] = &["\n", "&&", "||", ";;&", ";;", ";&", "|&", ";", "|", "&", "(", ")"];
const REDIRECTIONS: &[&str] =
    &["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"];

/// A here-document whose body starts at the next line.
struct PendingHeredoc {
    token: usize,
    end: String,
    strips_tabs: bool,
    is_literal: bool,
}

pub(super) fn start(text: &str, depth: usize) -> TextReader<'_> {
    TextReader { rest: text, depth, is_unfinished: false, script }
}

/// Reads commands to the end, or if `is_enclosed` through the closing parenthesis.
pub(super) fn script(reader: &mut TextReader, is_enclosed: bool) -> Statement {
    reader.depth += 1;
    let (tokens, nesting) = tokens(reader, is_enclosed);
    reader.depth -= 1;
    // Most commands are only words, and the grammar takes longer than all the rest.
    if !tokens.is_empty() && tokens.iter().all(|token| matches!(token, Token::Word(_))) {
        return loose::tree(tokens);
    }
    match nesting.suits_the_grammar().then(|| grammar::parse(&tokens)).flatten() {
        Some(program) => grammar::tree(&program, tokens),
        None => loose::tree(tokens),
    }
}

pub(super) fn tokens(reader: &mut TextReader, is_enclosed: bool) -> (Vec<Token>, Nesting) {
    let (mut tokens, mut nesting, mut awaited) = (Vec::new(), Nesting::default(), Vec::new());
    loop {
        reader.skip_blanks();
        if reader.rest.is_empty() {
            reader.is_unfinished |= is_enclosed || nesting.wants_more() || !awaited.is_empty();
            break;
        }
        if is_enclosed && !nesting.takes_parenthesis() && reader.eat(")") {
            break;
        }
        if let Some(operator) = redirection(reader) {
            let redirect = redirect(reader, operator, tokens.len(), &mut awaited);
            tokens.extend(redirect.map(Token::Redirect));
        } else if let Some(operator) = operator(reader, &nesting) {
            nesting.mark(operator);
            tokens.push(Token::Operator(operator));
            if operator == "\n" {
                for document in awaited.drain(..) {
                    let body = read_document(reader, &document);
                    tokens[document.token] = Token::Redirect(Redirect::Feed(body));
                }
            }
        } else {
            let word = word(reader);
            if word.bare() == Some("[[") && nesting.is_at_command() {
                tokens.push(Token::Word(word));
                tokens.extend(words_until(reader, "]]").into_iter().map(Token::Word));
                nesting.mark("]]");
            } else {
                tokens.push(nesting.word(word.bare()).map_or(Token::Word(word), Token::Keyword));
            }
        }
    }
    (tokens, nesting)
}

fn operator(reader: &mut TextReader, nesting: &Nesting) -> Option<&'static str> {
    if reader.eat_any(&["()", "( )"]).is_some() {
        return Some("()");
    }
    // Arithmetic is a word, and so is the substitution that fish writes as `(..)`.
    let is_word =
        reader.rest.starts_with("((") || reader.rest.starts_with('(') && !nesting.is_at_command();
    if is_word && reader.can_nest() {
        return None;
    }
    reader.eat_any(OPERATORS).map(|operator| if operator == "|&" { "|" } else { operator })
}

fn redirection(reader: &mut TextReader) -> Option<&'static str> {
    let start = reader.rest;
    reader.take_while(|one| one.is_ascii_digit());
    let is_process = reader.can_nest() && ["<(", ">("].iter().any(|it| reader.rest.starts_with(it));
    let operator = if is_process { None } else { reader.eat_any(REDIRECTIONS) };
    if operator.is_none() {
        reader.rest = start;
    }
    operator
}

fn redirect(
    reader: &mut TextReader,
    operator: &str,
    token: usize,
    awaited: &mut Vec<PendingHeredoc>,
) -> Option<Redirect> {
    // zsh's way to overwrite in spite of `noclobber`.
    reader.eat("! ");
    reader.skip_blanks();
    let word = word(reader);
    let is_descriptor = |text: &str| text.bytes().all(|one| one.is_ascii_digit() || one == b'-');
    Some(match operator {
        _ if word.pieces.is_empty() => return None,
        "<&" | ">&" if word.bare().is_some_and(is_descriptor) => return None,
        "<<" | "<<-" => {
            let end = word.written.replace(['\'', '"', '\\'], "");
            let (strips_tabs, is_literal) = (operator == "<<-", *end != *word.written);
            awaited.push(PendingHeredoc { token, end, strips_tabs, is_literal });
            Redirect::Feed(Word::default())
        }
        "<<<" => Redirect::Feed(word),
        "<" | "<&" => Redirect::Read(word),
        ">>" | "&>>" => Redirect::Append(word),
        _ => Redirect::Write(word),
    })
}

fn read_document(reader: &mut TextReader, awaited: &PendingHeredoc) -> Word {
    let mut body = String::new();
    loop {
        if reader.rest.is_empty() {
            reader.is_unfinished = true;
            break;
        }
        let line = reader.take_while(|one| one != '\n');
        reader.eat("\n");
        let line = if awaited.strips_tabs { line.trim_start_matches('\t') } else { line };
        if line.trim_end_matches('\r') == awaited.end {
            break;
        }
        body.extend([line, "\n"]);
    }
    let pieces = if awaited.is_literal || !reader.can_nest() {
        vec![WordPart::Quoted(body)]
    } else {
        read_pieces(&mut start(&body, reader.depth + 1), Quoting::Document)
    };
    Word { pieces, ..Word::default() }
}
