//! A command's text as a small tree. Any text gives one, in linear time and at a bounded depth.
//!
//! The grammar is brush-parser's, but the tokens are made here. Its own tokenizer recurses without
//! a bound, its word parser keeps a global cache, and neither has an answer for zsh or fish.

mod grammar;
mod last;
mod lexer;
mod loose;
mod nesting;
mod words;

use std::rc::Rc;

pub(crate) use last::{LastCommand, last_command};
use lexer::Lexer;

pub(super) enum Statement {
    Simple(Vec<Word>),
    /// Words that are expanded and not run, such as the patterns of a `case`.
    Text(Vec<Word>),
    Redirected(Box<Statement>, Vec<Redirect>),
    Sequence(Vec<Statement>),
    /// Each runs if what came before it succeeded, for `&&`, or failed, for `||`.
    AndOr(Box<Statement>, Vec<(bool, Statement)>),
    /// A condition, what runs if it holds, and what runs if it does not.
    If(Box<[Statement; 3]>),
    /// All the parts of an `if` or a `case`, any of which may run.
    Branches(Box<Statement>),
    Pipeline(Vec<Statement>),
    Subshell(Box<Statement>),
    For {
        name: String,
        values: Vec<Word>,
        body: Box<Statement>,
    },
    Function(String, Rc<Statement>),
}

pub(super) enum Redirect {
    Read(Word),
    Write(Word),
    Append(Word),
    /// A here-document or a here-string.
    Feed(Word),
}

#[derive(Default)]
pub(super) struct Word {
    /// The start of its source, for messages.
    pub written: Rc<str>,
    pub pieces: Vec<WordPart>,
    /// How many bytes of the text were left at its start, and at its end.
    from_end: (usize, usize),
}

pub(super) enum WordPart {
    Bare(String),
    Quoted(String),
    /// `$name`, or `${name<operator>operand}`. The operator `/` stands for any that is not followed.
    Variable {
        name: String,
        operator: &'static str,
        operand: Vec<WordPart>,
        is_quoted: bool,
    },
    Output {
        of: Statement,
        is_quoted: bool,
    },
    /// Expanded for its effects, to a value that cannot be known: arithmetic, or `<(..)`.
    Opaque(Vec<WordPart>),
    /// The `(..)` of an array's assignment.
    List(Vec<Word>),
}

impl Word {
    /// Its text, if nothing in it is quoted or expanded.
    pub(super) fn bare(&self) -> Option<&str> {
        match &self.pieces[..] {
            [WordPart::Bare(text)] => Some(text),
            _ => None,
        }
    }
}

impl Statement {
    fn redirected(self, redirects: Vec<Redirect>) -> Statement {
        if redirects.is_empty() { self } else { Statement::Redirected(Box::new(self), redirects) }
    }
}

pub(super) fn parse(text: &str) -> Statement {
    Lexer::new(text, 0).script(false)
}

/// Whether a shell would ask for more lines after these (open quote, here-document, `if`, trailing
/// `\` or `|`).
pub(crate) fn is_unfinished(text: &str) -> bool {
    let mut lexer = Lexer::new(text, 0);
    lexer.tokens(false);
    lexer.is_unfinished
}

#[cfg(test)]
mod tests {
    use super::is_unfinished;

    #[test]
    fn open_constructs_are_unfinished() {
        #[rustfmt::skip]
        let texts = [
            "echo 'a", "echo \"a", "echo $'a", "echo `a", "echo $(a", "echo ${a", "echo $((1 +",
            "cat \\", "a |", "a &&", "a ||", "a | # more", "cat <<EOF", "cat <<EOF\nbody",
            "cat <<A <<B\nA", "cat <<''\nx", "if true", "if a; then b; else", "for x in a b",
            "while a; do b", "case x in", "case x in a) b;;", "{ a;", "(a", "f() {", "f()",
            "function f {", "a=(1 2", "[[ a &&", "if a; then echo fi", "begin; a", "function f",
        ];
        for text in texts {
            assert!(is_unfinished(text), "{text:?}");
            assert!(is_unfinished(&format!("{text}\n")), "{text:?} and a newline");
        }
    }

    #[test]
    fn whole_commands_and_plain_mistakes_are_finished() {
        #[rustfmt::skip]
        let texts = [
            "", "a", "a &", "a;", "echo if", "echo 'a\nb'", "echo \\\\", "a \\\nb", "a |\nb",
            "# it's", "a # |", "cat <<EOF\nit's\nEOF", "cat <<-'E'\n\tx\n\tE", "cat <<< a",
            "if a; then b; fi", "for x in a; do b; done", "for ((;;)); do a; done", "f() { a; }",
            "function f { a; }", "function f() { a; }", "case x in a) b;; (c) d;; esac", "echo )",
            "fi", "echo >", "echo $((1 << 2))", "echo $(case x in a) b;; esac)", "echo {",
            "if a; b; else if c; d; end", "for x in a; b; end", "function f; a; end", "ls *(.)",
            "switch a; case b; c; end", "[[ a < b ]]", "if [[ a ]] then b; fi", "{ { a; } }",
        ];
        for text in texts {
            assert!(!is_unfinished(text), "{text:?}");
            assert!(!is_unfinished(&format!("{text}\n")), "{text:?} and a newline");
        }
    }
}
