//! A script's last command, if it is one that a shell could run in its own place.

use std::ops::Range;

use super::tree::{Token, Word};
use super::{grammar, lexer};

/// A simple command with no redirection, which is in no pipeline or compound command.
pub(crate) struct LastCommand<'a> {
    /// Where all of it is in the script.
    pub span: Range<usize>,
    /// The source of each word, assignments included.
    pub words: Vec<&'a str>,
}

pub(crate) fn last_command(script: &str) -> Option<LastCommand<'_>> {
    let mut reader = lexer::start(script, 1);
    let (tokens, nesting) = lexer::tokens(&mut reader, false);
    // The lexer takes a carriage return for a blank, and bash does not.
    if reader.is_unfinished || !nesting.suits_the_grammar() || script.contains('\r') {
        return None;
    }
    let end = tokens.iter().rposition(|token| !matches!(token, Token::Operator(";" | "\n")))? + 1;
    let place = |word: &Word| script.len() - word.from_end.0..script.len() - word.from_end.1;
    let places = tokens[..end].iter().rev().map_while(|token| match token {
        Token::Word(word) => Some(place(word)),
        _ => None,
    });
    let mut places: Vec<Range<usize>> = places.collect();
    places.reverse();
    let span = places.first()?.start..places.last()?.end;

    let before = &tokens[..end - places.len()];
    let is_after_pipe = matches!(
        before.iter().rfind(|token| !matches!(token, Token::Operator("\n"))),
        Some(Token::Operator("|"))
    );
    let starts_command =
        matches!(before.last(), None | Some(Token::Operator(";" | "\n" | "&&" | "||")));
    // A redirection such as `2>&1` has no token, and shows only as text between the others.
    let blank = |one: char| matches!(one, ' ' | '\t' | '\\');
    let is_alone = |text: &str| text.chars().all(|one| blank(one) || one == '\n');
    let previous = script[..span.start].trim_end_matches(blank).chars().next_back();
    let next = script[span.end..].trim_start_matches(blank).chars().next();
    let is_plain = places.windows(2).all(|pair| is_alone(&script[pair[0].end..pair[1].start]))
        && previous.is_none_or(|one| ";\n&|".contains(one))
        && next.is_none_or(|one| ";\n#".contains(one))
        && !script[..span.start].trim_end_matches([' ', '\t']).ends_with("\\\n")
        && !script[span.end..].trim_start_matches([' ', '\t']).starts_with('\\');
    // Bash gives up its place only with nothing left to read, and not in `a; b && c`.
    let is_at_end = script[span.end..].split_once('\n').is_none_or(|(_, rest)| rest.is_empty());
    if !starts_command || is_after_pipe || !is_plain || !is_at_end {
        return None;
    }
    let program = grammar::parse(&tokens)?;
    let line = &program.complete_commands.last()?.0;
    (line.len() == 1 || line.last()?.0.additional.is_empty()).then(|| LastCommand {
        span,
        words: places.into_iter().map(|place| &script[place]).collect(),
    })
}
