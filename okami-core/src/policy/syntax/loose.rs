//! Tokens to a tree without a grammar, for zsh, fish, mistakes and the very deep.
//!
//! Commands are cut at each keyword and operator, so each is still judged by its program.

use std::mem::take;

use super::tree::{Redirect, Statement, Token, Word, WordPart};

const MAX_DEPTH: usize = 12;

pub(super) fn tree(tokens: Vec<Token>) -> Statement {
    let mut splitter = Splitter::default();
    for token in tokens {
        match token {
            Token::Word(word) => splitter.words.push(word),
            Token::Redirect(redirect) => splitter.redirects.push(redirect),
            Token::Keyword("in") => {}
            Token::Keyword(mark) | Token::Operator(mark) => splitter.cut(mark),
        }
    }
    splitter.cut("\n");
    splitter.outer.push(splitter.done);
    Statement::Sequence(splitter.outer.into_iter().flatten().collect())
}

#[derive(Default)]
struct Splitter {
    words: Vec<Word>,
    redirects: Vec<Redirect>,
    /// The keyword or operator before `words`.
    after: &'static str,
    pipeline: Vec<Statement>,
    done: Vec<Statement>,
    /// What was done before each open subshell, as far as those are followed.
    outer: Vec<Vec<Statement>>,
    subshells: usize,
}

impl Splitter {
    fn cut(&mut self, mark: &'static str) {
        if !self.words.is_empty() || !self.redirects.is_empty() {
            let words = take(&mut self.words);
            let is_pattern = self.after == ";;" || mark == ")" && self.subshells == 0;
            let node = match self.after {
                "for" | "select" => assignment(words),
                "case" | "switch" | "function" => Statement::Text(words),
                _ if is_pattern && words.len() == 1 => Statement::Text(words),
                _ => Statement::Simple(words),
            };
            self.pipeline.push(node.redirected(take(&mut self.redirects)));
        } else if self.after == "|" && mark != ")" {
            // The pipe goes on into the next line, or into a loop.
            return;
        }
        self.after = mark;
        match (mark, self.pipeline.len()) {
            ("|", _) => return,
            (_, 0 | 1) => self.done.append(&mut self.pipeline),
            _ => self.done.push(Statement::Pipeline(take(&mut self.pipeline))),
        }
        if mark == "(" {
            self.subshells += 1;
            if self.subshells <= MAX_DEPTH {
                self.outer.push(take(&mut self.done));
            }
        } else if mark == ")" && self.subshells > 0 {
            self.subshells -= 1;
            if self.subshells < MAX_DEPTH {
                let inner = std::mem::replace(&mut self.done, self.outer.pop().unwrap_or_default());
                self.done.push(Statement::Subshell(Box::new(Statement::Sequence(inner))));
            }
        }
    }
}

/// With no body to repeat, a loop's variable holds all its values at once.
fn assignment(mut words: Vec<Word>) -> Statement {
    let Some(name) = words.first().and_then(Word::bare) else { return Statement::Text(words) };
    let pieces = vec![WordPart::Bare(format!("{name}=")), WordPart::List(words.split_off(1))];
    Statement::Simple(vec![Word { pieces, ..Word::default() }])
}
