//! Tokens to a tree without a grammar, for zsh, fish, mistakes and the very deep.
//!
//! Commands are cut at each keyword and operator, so each is still judged by its program.

use std::mem::take;

use super::lexer::Token;
use super::{Node, Piece, Redirect, Word};

const DEEPEST: usize = 12;

pub(super) fn tree(tokens: Vec<Token>) -> Node {
    let mut cutter = Cutter::default();
    for token in tokens {
        match token {
            Token::Word(word) => cutter.words.push(word),
            Token::Redirect(redirect) => cutter.redirects.push(redirect),
            Token::Keyword("in") => {}
            Token::Keyword(mark) | Token::Operator(mark) => cutter.cut(mark),
        }
    }
    cutter.cut("\n");
    cutter.outer.push(cutter.done);
    Node::Sequence(cutter.outer.into_iter().flatten().collect())
}

#[derive(Default)]
struct Cutter {
    words: Vec<Word>,
    redirects: Vec<Redirect>,
    /// The keyword or operator before `words`.
    after: &'static str,
    pipeline: Vec<Node>,
    done: Vec<Node>,
    /// What was done before each open subshell, as far as those are followed.
    outer: Vec<Vec<Node>>,
    subshells: usize,
}

impl Cutter {
    fn cut(&mut self, mark: &'static str) {
        if !self.words.is_empty() || !self.redirects.is_empty() {
            let words = take(&mut self.words);
            let is_pattern = self.after == ";;" || mark == ")" && self.subshells == 0;
            let node = match self.after {
                "for" | "select" => assignment(words),
                "case" | "switch" | "function" => Node::Text(words),
                _ if is_pattern && words.len() == 1 => Node::Text(words),
                _ => Node::Simple(words),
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
            _ => self.done.push(Node::Pipeline(take(&mut self.pipeline))),
        }
        if mark == "(" {
            self.subshells += 1;
            if self.subshells <= DEEPEST {
                self.outer.push(take(&mut self.done));
            }
        } else if mark == ")" && self.subshells > 0 {
            self.subshells -= 1;
            if self.subshells < DEEPEST {
                let inner = std::mem::replace(&mut self.done, self.outer.pop().unwrap_or_default());
                self.done.push(Node::Subshell(Box::new(Node::Sequence(inner))));
            }
        }
    }
}

/// With no body to repeat, a loop's variable holds all its values at once.
fn assignment(mut words: Vec<Word>) -> Node {
    let Some(name) = words.first().and_then(Word::bare) else { return Node::Text(words) };
    let pieces = vec![Piece::Bare(format!("{name}=")), Piece::List(words.split_off(1))];
    Node::Simple(vec![Word { pieces, ..Word::default() }])
}
