//! Well-known tokens, and the search for where any shape begins.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, Match, MatchKind};

use super::{Hit, context, key_block, run_end};

/// What to look for where a literal is found.
#[derive(Clone, Copy)]
enum Shape {
    /// The literal begins a token, whose rest has at least this many letters, digits and these.
    Token(usize, &'static [u8]),
    /// The same, for a literal that ordinary text has too. It must begin a word, and pass a test.
    Doubtful(usize, &'static [u8], fn(&[u8]) -> bool),
    Url,
    /// It ends the name of a header or a setting.
    Field,
    /// It ends the name of a variable, and its equals sign.
    Assignment,
    KeyBlock,
}

use Shape::{Assignment, Doubtful, Field, KeyBlock, Token, Url};

const SHAPES: &[(&str, Shape)] = &[
    ("ghp_", Token(20, b"")),
    ("gho_", Token(20, b"")),
    ("ghu_", Token(20, b"")),
    ("ghs_", Token(20, b"")),
    ("ghr_", Token(20, b"")),
    ("github_pat_", Token(30, b"_")),
    ("glpat-", Token(20, b"_-.")),
    ("AKIA", Doubtful(16, b"", is_aws_id)),
    ("ASIA", Doubtful(16, b"", is_aws_id)),
    (
        "xox",
        Doubtful(12, b"-.", |rest| {
            matches!(rest, [b'a'..=b's', b'-' | b'.', ..]) && rest.iter().any(u8::is_ascii_digit)
        }),
    ),
    ("xapp-", Doubtful(20, b"-", is_random)),
    ("hooks.slack.com/services/", Token(30, b"/")),
    ("sk-ant-", Token(24, b"_-")),
    ("sk-proj-", Token(24, b"_-")),
    ("sk-", Doubtful(20, b"_-", is_random)),
    ("sk_live_", Token(16, b"")),
    ("sk_test_", Token(16, b"")),
    ("rk_live_", Token(16, b"")),
    ("rk_test_", Token(16, b"")),
    ("whsec_", Token(20, b"+/=")),
    ("eyJ", Doubtful(20, b"_-.", is_jwt)),
    ("AIza", Doubtful(35, b"_-", |rest| rest.len() == 35)),
    ("ya29.", Token(20, b"_-.")),
    ("GOCSPX-", Token(20, b"_-")),
    ("npm_", Doubtful(36, b"", is_random)),
    ("pypi-AgE", Token(40, b"_-")),
    ("hf_", Doubtful(30, b"", is_random)),
    ("SG.", Doubtful(60, b"_-.", |rest| rest.get(22) == Some(&b'.'))),
    ("dop_v1_", Token(40, b"")),
    ("shpat_", Token(32, b"")),
    ("dckr_pat_", Token(20, b"_-")),
    ("hvs.", Doubtful(24, b"_-", is_random)),
    ("AGE-SECRET-KEY-", Token(40, b"")),
    ("://", Url),
    (r":\/\/", Url),
    ("rization", Field),
    ("RIZATION", Field),
    ("-key", Field),
    ("-Key", Field),
    ("-KEY", Field),
    ("-token", Field),
    ("-Token", Field),
    ("-TOKEN", Field),
    ("ccess_key", Field),
    ("ccessKey", Field),
    ("CCESS_KEY", Field),
    ("TOKEN=", Assignment),
    ("SECRET=", Assignment),
    ("PASSWORD=", Assignment),
    ("_KEY=", Assignment),
    (key_block::LITERAL, KeyBlock),
];

/// The vector search goes by as many first bytes as its shortest literal has, and three give many
/// false alarms among this many. So those of three bytes have a search of their own.
static SEARCHES: LazyLock<[(AhoCorasick, Vec<usize>); 2]> = LazyLock::new(|| {
    [true, false].map(|short| {
        let indexes = (0..SHAPES.len()).filter(|&index| (SHAPES[index].0.len() < 4) == short);
        let literals = indexes.clone().map(|index| SHAPES[index].0);
        let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals);
        (search.expect("a few short literals"), indexes.collect())
    })
});

/// The index in [`SHAPES`], the start and the end of each literal in `text`.
fn literals(text: &[u8]) -> impl Iterator<Item = (usize, usize, usize)> {
    SEARCHES.iter().flat_map(move |(search, indexes)| {
        // One literal can begin inside another, as in `ACCESS_KEY=`.
        let next = move |last: &Match| search.find(Input::new(text).range(last.start() + 1..));
        let found = std::iter::successors(search.find(text), next);
        found.map(|found| (indexes[found.pattern()], found.start(), found.end()))
    })
}

/// Adds the shapes in `text` to `hits`, and the place after each key's first marker to `key_starts`.
pub(super) fn find(text: &[u8], hits: &mut Vec<Hit>, key_starts: &mut Vec<usize>) {
    // No shape is sought twice in one stretch, which keeps `sk-sk-sk-…` linear.
    let mut seen_to = [0; SHAPES.len()];
    for (index, from, after) in literals(text) {
        // A token that follows another directly has only its first letters in that stretch.
        if after <= seen_to[index] {
            continue;
        }
        let (least, more, test): (_, _, fn(&[u8]) -> bool) = match SHAPES[index].1 {
            Token(least, more) => (least, more, |_| true),
            Doubtful(least, more, test) if begins_word(&text[..from]) => (least, more, test),
            Doubtful(..) => continue,
            Url => {
                context::url(text, after, hits);
                continue;
            }
            Field => {
                seen_to[index] = context::field(text, after, hits);
                continue;
            }
            Assignment => {
                seen_to[index] = context::assignment(text, after, hits);
                continue;
            }
            KeyBlock => {
                key_starts.extend(key_block::start(text, from));
                continue;
            }
        };
        let end = run_end(text, after, |byte| byte.is_ascii_alphanumeric() || more.contains(&byte));
        // A sentence may end with the token.
        let rest = text[after..end].strip_suffix(b".").unwrap_or(&text[after..end]);
        let sure = rest.len() >= least && test(rest);
        if sure || (end == text.len() && end > after) {
            hits.push(Hit {
                from,
                secret: from..if sure { after + rest.len() } else { end },
                sure,
            });
        }
        seen_to[index] = end;
    }
}

/// Whether a word can begin after `before`, be that an escape such as `\n` or `%20`.
fn begins_word(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', _] | [.., b'%', b'!'..=b'~', _])
        || !before.last().is_some_and(u8::is_ascii_alphanumeric)
}

/// Whether it has a longer run of letters and digits than names have.
pub(super) fn is_random(rest: &[u8]) -> bool {
    rest.split(|byte| !byte.is_ascii_alphanumeric()).any(|run| {
        let has = |test: fn(&u8) -> bool| usize::from(run.iter().any(test));
        let kinds =
            has(u8::is_ascii_digit) + has(u8::is_ascii_lowercase) + has(u8::is_ascii_uppercase);
        run.len() >= [30, 30, 20, 10][kinds]
    })
}

fn is_aws_id(rest: &[u8]) -> bool {
    rest.len() == 16 && !rest.iter().any(u8::is_ascii_lowercase)
}

fn is_jwt(rest: &[u8]) -> bool {
    let parts: Vec<&[u8]> = rest.split(|&byte| byte == b'.').take(3).collect();
    matches!(parts[..], [head, _, _] if head.len() >= 8)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::redact::tests::config())]

        #[test]
        fn the_vector_search_finds_what_a_look_at_every_place_does(
            parts in prop::collection::vec((0..SHAPES.len(), 0..3usize, "[a-zA-Z_=:-]{0,40}"), 0..20),
        ) {
            let part = |(index, cut, filler): &(usize, usize, String)| {
                let literal = SHAPES[*index].0;
                [&literal[..literal.len() - cut / 2], &filler[..filler.len() * (cut % 2)]].concat()
            };
            let text: String = parts.iter().map(part).collect();
            let plain = (0..text.len()).flat_map(|at| (0..SHAPES.len()).map(move |index| (index, at)));
            let plain = plain.filter(|&(index, at)| text[at..].starts_with(SHAPES[index].0));
            let fast = literals(text.as_bytes()).map(|(index, at, _)| (index, at));
            prop_assert_eq!(BTreeSet::from_iter(fast), BTreeSet::from_iter(plain));
        }
    }
}
