//! The ways in which a program is given a secret's file to use, and neither shows nor copies it.

use super::options::ParsedArgs;
use super::role::Role;
use super::state::Judge;
use crate::policy::names::is_listed;
use crate::policy::syntax::{Redirect, Statement, Word, WordPart};

/// Programs whose output is what they read, or part of it, and which do nothing else.
const FILTERS: &str = "awk base64 cat cut egrep grep head sed sort tail tr xargs";

/// Programs that print nothing of their input.
const NON_PRINTING: &str = "cksum md5sum sha1sum sha256sum sha512sum shasum ssh-add wc";

/// With one of its flags, a program prints only names, counts or nothing.
const QUIET: &[(&str, &str)] = &[
    (
        "grep egrep fgrep",
        "-q -c -l -L --quiet --silent --count --files-with-matches --files-without-match",
    ),
    ("rg", "-q -c -l --quiet --count --files-with-matches --files-without-match"),
    ("diff", "-q --brief"),
];

/// What a command does with a file on its stdin.
pub(super) fn role_of_input(node: &Statement) -> Role {
    let Statement::Simple(words) = node else {
        return if only_exports(node) { Role::Load } else { Role::Show };
    };
    let word = |at: usize| words.get(at).and_then(Word::bare).unwrap_or_default();
    let takes_password = words.iter().any(|word| word.bare() == Some("--password-stdin"));
    let prints_nothing = is_listed(NON_PRINTING, word(0))
        || matches!((word(0), word(1)), ("wg", "pubkey") | ("grep", "-q" | "-c"));
    if prints_nothing || takes_password { Role::Use } else { Role::Show }
}

/// Whether a program that searches or compares files prints none of their values.
pub(super) fn is_quiet(name: &str, parsed: &ParsedArgs) -> bool {
    QUIET.iter().any(|(names, flags)| is_listed(names, name) && parsed.has(flags))
}

/// Whether a pattern matches only a name at the start of a line, as `^[A-Z_]*=` does.
pub(super) fn matches_only_names(pattern: &str) -> bool {
    let Some(mut rest) = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('=')) else {
        return false;
    };
    while let Some((class, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        if !["A-Z", "a-z", "0-9", "_"]
            .iter()
            .fold(class.to_owned(), |left, part| left.replace(part, ""))
            .is_empty()
        {
            return false;
        }
        rest = after.trim_start_matches(['*', '+']);
    }
    rest.is_empty()
}

/// Whether all the substitutions in a word only pass on what they read.
fn only_filters(pieces: &[WordPart]) -> bool {
    pieces.iter().all(|piece| match piece {
        WordPart::Output { of, .. } => is_filter(of),
        WordPart::Opaque(inner) | WordPart::Variable { operand: inner, .. } => only_filters(inner),
        WordPart::List(_) => false,
        WordPart::Bare(_) | WordPart::Quoted(_) => true,
    })
}

fn is_filter(node: &Statement) -> bool {
    match node {
        Statement::Sequence(nodes) | Statement::Pipeline(nodes) => nodes.iter().all(is_filter),
        Statement::Redirected(node, redirects) => {
            is_filter(node)
                && redirects.iter().all(|redirect| match redirect {
                    Redirect::Read(word) => only_filters(&word.pieces),
                    Redirect::Write(word) => word.bare() == Some("/dev/null"),
                    Redirect::Append(_) | Redirect::Feed(_) => false,
                })
        }
        Statement::Simple(words) => words.split_first().is_none_or(|(first, rest)| {
            let name = first.bare().unwrap_or_default();
            // With a command, `xargs` could do anything.
            let is_option =
                |word: &Word| word.bare().is_none_or(|text| !text.starts_with(char::is_alphabetic));
            is_listed(FILTERS, name)
                && (name != "xargs" || rest.iter().all(is_option))
                && rest.iter().all(|word| only_filters(&word.pieces))
        }),
        _ => false,
    }
}

/// How many of a command's first words only become variables, as in `env $(cat .env) server`.
pub(super) fn loaded_words(words: &[Word]) -> usize {
    let is_whole =
        |word: &Word| matches!(word.pieces[..], [WordPart::Output { .. } | WordPart::Opaque(_)]);
    match (words.first().and_then(Word::bare), words) {
        (Some("eval" | "source" | "."), [_, script]) if is_whole(script) => 2,
        (Some("env"), [_, rest @ ..]) => {
            let is_setting = |word: &Word| {
                is_whole(word) || word.written.starts_with('-') || word.written.contains('=')
            };
            let program = rest.iter().position(|word| !is_setting(word));
            program.filter(|&at| keeps_variables_in(&rest[at].written)).map_or(0, |at| at + 1)
        }
        _ => 0,
    }
}

/// Whether a program is one that uses its environment, rather than one that could well print it.
pub(super) fn keeps_variables_in(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or_default();
    !is_listed("awk bash dash echo env envsubst eval jq printenv printf set sh zsh", name)
}

/// Whether an assignment picks out a line, as `URL=$(grep URL .env | cut -d= -f2)` does.
pub(super) fn picks_a_line(word: &Word) -> bool {
    ["grep ", "sed ", "awk "].iter().any(|program| word.written.contains(program))
}

/// Whether a pipeline prints nothing of what it reads, as `cat .env | wc -l` does.
pub(super) fn ends_without_printing(nodes: &[Statement]) -> bool {
    nodes.split_last().is_some_and(|(last, before)| {
        role_of_input(last) == Role::Use && before.iter().all(is_filter)
    })
}

/// Whether a loop does nothing with the lines that it reads but export them.
fn only_exports(node: &Statement) -> bool {
    let has_output =
        |word: &Word| word.pieces.iter().any(|piece| matches!(piece, WordPart::Output { .. }));
    match node {
        Statement::Sequence(nodes) => nodes.iter().all(only_exports),
        Statement::AndOr(first, rest) => {
            only_exports(first) && rest.iter().all(|(_, node)| only_exports(node))
        }
        Statement::If(parts) => parts.iter().all(only_exports),
        Statement::Branches(node) => only_exports(node),
        Statement::Text(words) => !words.iter().any(has_output),
        Statement::Simple(words) => {
            let program = words.iter().find(|word| !word.written.starts_with("IFS="));
            program
                .and_then(Word::bare)
                .is_some_and(|name| is_listed("[ [[ continue export read test", name))
                && !words.iter().any(has_output)
        }
        _ => false,
    }
}

/// Expands `word` by `expand`. If it only filters files, those have this `role`.
pub(super) fn as_loaded<T>(
    judge: &mut Judge,
    word: &Word,
    role: Role,
    expand: impl FnOnce(&mut Judge) -> T,
) -> T {
    let outer = std::mem::replace(&mut judge.loading, only_filters(&word.pieces).then_some(role));
    let result = expand(judge);
    judge.loading = outer;
    result
}
