//! A command's text as a small tree. Any text gives one, in linear time and at a bounded depth.
//!
//! The grammar is brush-parser's, but the tokens are made here. Its own tokenizer recurses without
//! a bound, its word parser keeps a global cache, and neither has an answer for zsh or fish.

mod grammar;
mod last;
mod lexer;
mod loose;
mod nesting;
mod reader;
mod tree;
mod words;

pub(crate) use last::{LastCommand, last_command};
use tree::Token;
pub(super) use tree::{Redirect, Statement, Word, WordPart};

pub(super) fn parse(text: &str) -> Statement {
    lexer::script(&mut lexer::start(text, 0), false)
}

/// Whether a shell would ask for more lines after these (open quote, here-document, `if`, trailing
/// `\` or `|`).
pub(crate) fn is_unfinished(text: &str) -> bool {
    let mut reader = lexer::start(text, 0);
    lexer::tokens(&mut reader, false);
    reader.is_unfinished
}

/// The words of each simple command outside parentheses, without their quotes and expansions.
pub(crate) fn simple_commands(text: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut depth) = (Vec::new(), Vec::new(), 0usize);
    let (tokens, _) = lexer::tokens(&mut lexer::start(text, 0), false);
    for token in tokens.iter().chain([&Token::Operator("\n")]) {
        match token {
            Token::Word(word) if depth == 0 => words.push(word.literal()),
            // No command begins after these.
            Token::Keyword(word @ ("for" | "select" | "case" | "switch" | "in")) if depth == 0 => {
                words.push(word.to_string())
            }
            Token::Word(_) | Token::Redirect(_) => {}
            Token::Keyword(mark) | Token::Operator(mark) => {
                commands.push(std::mem::take(&mut words));
                depth =
                    (depth + usize::from(*mark == "(")).saturating_sub(usize::from(*mark == ")"));
            }
        }
    }
    commands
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
