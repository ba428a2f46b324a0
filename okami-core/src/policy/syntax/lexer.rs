//! Text to keywords, operators, words and redirections.

use super::nesting::Nesting;
use super::words::Context;
use super::{Redirect, Statement, Word, WordPart, grammar, loose};

/// Substitutions below this are read as part of the command around them.
const DEEPEST: usize = 16;

/// In each list an operator comes before those that it begins with.
const OPERATORS: &[&str] = &["\n", "&&", "||", ";;&", ";;", ";&", "|&", ";", "|", "&", "(", ")"];
const REDIRECTIONS: &[&str] =
    &["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"];

pub(super) enum Token {
    Keyword(&'static str),
    Operator(&'static str),
    Word(Word),
    Redirect(Redirect),
}

pub(super) struct Lexer<'a> {
    /// What is left to read.
    pub rest: &'a str,
    pub depth: usize,
    pub is_unfinished: bool,
}

/// A here-document whose body starts at the next line.
struct PendingHeredoc {
    token: usize,
    end: String,
    strips_tabs: bool,
    is_literal: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, depth: usize) -> Lexer<'a> {
        Lexer { rest: text, depth, is_unfinished: false }
    }

    /// Reads commands to the end, or if `is_enclosed` through the closing parenthesis.
    pub(super) fn script(&mut self, is_enclosed: bool) -> Statement {
        self.depth += 1;
        let (tokens, nesting) = self.tokens(is_enclosed);
        self.depth -= 1;
        match nesting.suits_the_grammar().then(|| grammar::parse(&tokens)).flatten() {
            Some(program) => grammar::tree(&program, tokens),
            None => loose::tree(tokens),
        }
    }

    pub(super) fn tokens(&mut self, is_enclosed: bool) -> (Vec<Token>, Nesting) {
        let (mut tokens, mut nesting, mut awaited) = (Vec::new(), Nesting::default(), Vec::new());
        loop {
            self.skip_blanks();
            if self.rest.is_empty() {
                self.is_unfinished |= is_enclosed || nesting.wants_more() || !awaited.is_empty();
                break;
            }
            if is_enclosed && !nesting.takes_parenthesis() && self.eat(")") {
                break;
            }
            if let Some(operator) = self.redirection() {
                let redirect = self.redirect(operator, tokens.len(), &mut awaited);
                tokens.extend(redirect.map(Token::Redirect));
            } else if let Some(operator) = self.operator(&nesting) {
                nesting.mark(operator);
                tokens.push(Token::Operator(operator));
                if operator == "\n" {
                    for document in awaited.drain(..) {
                        let body = self.document(&document);
                        tokens[document.token] = Token::Redirect(Redirect::Feed(body));
                    }
                }
            } else {
                let word = self.word();
                if word.bare() == Some("[[") && nesting.is_at_command() {
                    tokens.push(Token::Word(word));
                    tokens.extend(self.words_until("]]").into_iter().map(Token::Word));
                    nesting.mark("]]");
                } else {
                    tokens
                        .push(nesting.word(word.bare()).map_or(Token::Word(word), Token::Keyword));
                }
            }
        }
        (tokens, nesting)
    }

    pub(super) fn can_nest(&self) -> bool {
        self.depth < DEEPEST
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

    /// The words of an array or of `[[ ]]`, between which operators mean nothing, but `||` is `-o`.
    pub(super) fn words_until(&mut self, end: &str) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat(end) {
                return words;
            } else if self.rest.is_empty() {
                self.is_unfinished = true;
                return words;
            } else if self.eat("||") {
                words.push(Word { pieces: vec![WordPart::Bare("-o".into())], ..Word::default() });
            } else if self.eat_any(&["\n", "&", "|", ";", "(", ")", "<", ">"]).is_none() {
                words.push(self.word());
            }
        }
    }

    fn skip_blanks(&mut self) {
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

    fn operator(&mut self, nesting: &Nesting) -> Option<&'static str> {
        if self.eat_any(&["()", "( )"]).is_some() {
            return Some("()");
        }
        // Arithmetic is a word, and so is the substitution that fish writes as `(..)`.
        let is_word =
            self.rest.starts_with("((") || self.rest.starts_with('(') && !nesting.is_at_command();
        if is_word && self.can_nest() {
            return None;
        }
        self.eat_any(OPERATORS).map(|operator| if operator == "|&" { "|" } else { operator })
    }

    fn redirection(&mut self) -> Option<&'static str> {
        let start = self.rest;
        self.take_while(|one| one.is_ascii_digit());
        let is_process = self.can_nest() && ["<(", ">("].iter().any(|it| self.rest.starts_with(it));
        let operator = if is_process { None } else { self.eat_any(REDIRECTIONS) };
        if operator.is_none() {
            self.rest = start;
        }
        operator
    }

    fn redirect(
        &mut self,
        operator: &str,
        token: usize,
        awaited: &mut Vec<PendingHeredoc>,
    ) -> Option<Redirect> {
        // zsh's way to overwrite in spite of `noclobber`.
        self.eat("! ");
        self.skip_blanks();
        let word = self.word();
        let is_descriptor =
            |text: &str| text.bytes().all(|one| one.is_ascii_digit() || one == b'-');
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

    fn document(&mut self, awaited: &PendingHeredoc) -> Word {
        let mut body = String::new();
        loop {
            if self.rest.is_empty() {
                self.is_unfinished = true;
                break;
            }
            let line = self.take_while(|one| one != '\n');
            self.eat("\n");
            let line = if awaited.strips_tabs { line.trim_start_matches('\t') } else { line };
            if line.trim_end_matches('\r') == awaited.end {
                break;
            }
            body.extend([line, "\n"]);
        }
        let pieces = if awaited.is_literal || !self.can_nest() {
            vec![WordPart::Quoted(body)]
        } else {
            Lexer::new(&body, self.depth + 1).pieces(Context::Document)
        };
        Word { pieces, ..Word::default() }
    }
}
