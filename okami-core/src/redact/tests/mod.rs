//! What the tests share, and those of the stream.

mod exact;
mod files;
mod keys;
mod places;
mod tokens;
mod values;
mod variables;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::edits::MASK;
use super::*;

const ALNUM: &str = "aZ3bY7cX1dW9eV5fU2gT8hS4iR6jQ0kPlOmN";

/// Made up, and different for each `seed`.
fn made_up(alphabet: &str, length: usize, seed: usize) -> String {
    (0..length)
        .map(|at| char::from(alphabet.as_bytes()[(seed + at * (at + 3) / 2) % alphabet.len()]))
        .collect()
}

/// `count` values of random letters and digits, the same on every run.
fn randoms(length: usize, count: u64) -> impl Iterator<Item = String> {
    (0..count).map(move |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| random.alphanumeric()).collect()
    })
}

fn learning(values: Vec<String>) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn(values);
    redactor
}

/// What a stream makes of `text`, given in pieces of `chars` characters.
fn streamed(redactor: &Redactor, text: &str, chars: usize) -> String {
    let (mut stream, mut out) = (Stream::new(redactor.clone(), 100), String::new());
    for piece in pieces(text, chars) {
        stream.push(&piece, |text| out += text);
    }
    let rest = stream.begun().to_owned();
    out + &stream.last(&rest, false)
}

fn tokens() -> Vec<String> {
    let (any, upper) =
        (|length| made_up(ALNUM, length, 1), |length| made_up("A2B3C4D5E6F7Q", length, 0));
    let simple = [
        ("ghp_", 36),
        ("gho_", 36),
        ("ghu_", 36),
        ("ghs_", 36),
        ("ghr_", 76),
        ("glpat-", 20),
        ("sk-", 48),
        ("sk-proj-", 100),
        ("sk-ant-api03-", 93),
        ("sk_live_", 24),
        ("sk_test_", 99),
        ("rk_live_", 24),
        ("rk_test_", 24),
        ("whsec_", 32),
        ("AIza", 35),
        ("ya29.", 90),
        ("GOCSPX-", 28),
        ("npm_", 36),
        ("pypi-AgE", 150),
        ("hf_", 34),
        ("dop_v1_", 64),
        ("shpat_", 32),
        ("dckr_pat_", 27),
        ("hvs.", 90),
        ("xapp-1-A0123-", 40),
        ("xoxb-1234567890-1234567890-", 24),
        ("xoxp-1-2-3-", 32),
    ];
    let composed = [
        format!("github_pat_{}_{}", any(22), any(59)),
        format!("AKIA{}", upper(16)),
        format!("ASIA{}", upper(16)),
        format!("eyJ{}.eyJ{}.{}", any(33), any(80), any(43)),
        format!("SG.{}.{}", any(22), any(43)),
        format!("AGE-SECRET-KEY-1{}", upper(58)),
        format!("hooks.slack.com/services/T{}/B{}/{}", upper(8), upper(8), any(24)),
    ];
    simple
        .iter()
        .map(|(prefix, length)| format!("{prefix}{}", any(*length)))
        .chain(composed)
        .collect()
}

fn redact(text: &str) -> String {
    Redactor::default().redact(text).into_owned()
}

fn knowing(values: &[&str]) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.register(values.iter().map(|&value| value.to_owned()));
    redactor
}

/// `text` in pieces of `chars` characters.
fn pieces(text: &str, chars: usize) -> Vec<String> {
    Vec::from_iter(text.chars()).chunks(chars).map(String::from_iter).collect()
}

fn marker(which: &str) -> String {
    format!("-----{which} RSA {}-----", key_block::LITERAL)
}

fn key_lines() -> Vec<String> {
    let body = (0..5).map(|line| made_up(ALNUM, 64, line)).chain([made_up(ALNUM, 6, 9) + "=="]);
    [marker("BEGIN")].into_iter().chain(body).chain([marker("END")]).collect()
}

#[test]
fn an_unfinished_line_shows_all_but_what_could_become_a_secret() {
    let stream = Stream::new(knowing(&["green-otter-42"]), 1000);
    let cases = [
        ("Continue? ", "Continue? "),
        ("loading", "loading"),
        ("Listening on http://localhost:3000", "Listening on http://localhost:3000"),
        ("Password for 'https://bob@example.test': ", "Password for 'https://bob@example.test': "),
        ("key green-ot", "key "),
        ("key green-ox", "key green-ox"),
        ("key ghp_a", "key "),
        ("at mysql://root:hun", "at mysql://root:"),
        ("Authorization: Bearer ab", "Authorization: Bearer "),
        ("password: k3Zq", "password: "),
        ("Enter the password again:", "Enter the password again:"),
        ("Show the token? [y/N]", "Show the token? [y/N]"),
        ("running test_parser", "running test_parser"),
        ("green-otter-42 > ", "[redacted] > "),
    ];
    for (printed, shown) in cases {
        let mut cursor = printed.len();
        assert_eq!((&*stream.live(printed, &mut cursor), cursor), (shown, shown.len()));
    }
}

#[test]
fn a_stretch_too_long_to_wait_for_leaves_no_part_of_another_secret() {
    let random = made_up("Q1Q2Q3q", 36, 0);
    let known = format!("{} {}", &random[..12], &random[..12]);
    let long: String = (0..9000).map(|number| format!("Q{number}")).collect();
    let header = |unit: String| format!("Authorization: Digest a={}", unit.repeat(1500));
    let texts = [
        header(format!(" redis://app:{random}@db ")),
        header(format!(" ghp_{random} ")),
        header(format!(" {known} ")),
        long.clone(),
    ];
    let redactor = knowing(&[&known, &long]);
    for (text, chunk) in texts.iter().flat_map(|text| [(text, 997), (text, 4093)]) {
        let (mut stream, mut out) = (Stream::new(redactor.clone(), 100), String::new());
        for piece in pieces(text, chunk) {
            stream.push(&piece, |text| out += text);
            assert!(stream.begun().len() < 36_000);
            // The first three characters of a known value are not held back.
            let live = stream.live(stream.begun(), &mut stream.begun().len());
            assert!(!live[..live.len().saturating_sub(3)].contains('Q'), "{live}");
        }
        let rest = stream.begun().to_owned();
        out += &stream.last(&rest, false);
        assert!(!out.contains('Q'), "{out}");
    }
}

#[test]
fn a_secret_is_hidden_to_its_end_however_far_a_line_runs_on() {
    let long = randoms(100_000, 1).collect::<String>();
    let (short, filler) = (&long[..36], "word,".repeat(20_000));
    for (form, value) in [
        ("a ghp_§ b", &*long),
        ("a eyJhbGciOiJIUzI1NiJ9.eyJ§.c2lnbmF0dXJl b", &long),
        ("{\"token\":\"§\",\"b\":1}", &long),
        ("Authorization: Bearer § b", &long),
        ("¶ghp_§ b", short),
        ("https://host/?a=¶&token=§&b=1", short),
    ] {
        let text = form.replace('§', value).replace('¶', &filler);
        for chunk in [997, 70_000] {
            let out = streamed(&Redactor::default(), &text, chunk);
            let once = out.split(MASK).filter(|part| !part.is_empty()).collect::<Vec<_>>();
            assert!(once.join(MASK) == redact(&text) && once.len() == 2, "{form} in {chunk}");
        }
    }
}

#[test]
fn repeated_beginnings_of_shapes_take_linear_time() {
    for unit in [
        "sk-",
        "-eyJ",
        "://a:b",
        "authorization:",
        "authorization ",
        "?token=",
        "--BEGIN PRIVATE KEY ",
        "A_KEY=",
        "token=\"",
        "password:\n",
        "curl -u ",
        "Cookie: a=",
        "mysql",
        "authorization: A b=c ",
        "aaaaaaaa",
    ] {
        let text = format!("x://{}", unit.repeat((1 << 19) / unit.len()));
        assert!(knowing(&[&"a".repeat(200)]).redact(&text).len() <= 2 * text.len());
    }
}

pub(super) fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_chunking_gives_what_the_whole_text_gives(
        parts in prop::collection::vec((0..75usize, 0..700usize), 1..20),
        chunk in 1..300usize,
    ) {
        let (tokens, value) = (tokens(), "green-otter-42");
        let part = |&(kind, filler): &(usize, usize)| {
            let secret = match kind {
                40..45 => "\n".to_owned(),
                45..50 => value.to_owned(),
                50..53 => format!("\n{}\n", key_lines().join("\n")),
                53..56 => "ftp://me:opensesame@host".to_owned(),
                56..59 => format!("\n{}\n", key_lines()[kind - 54..].join("\n")),
                59.. => places::FORMS[filler % places::FORMS.len()].replace('§', &made_up(ALNUM, 24, filler)),
                _ => tokens[kind % tokens.len()].clone(),
            };
            format!("{} {secret} ", "é ".repeat(filler / 3))
        };
        let text: String = parts.iter().map(part).collect();
        let redactor = knowing(&[value]);
        prop_assert_eq!(streamed(&redactor, &text, chunk), redactor.redact(&text));
    }

    #[test]
    fn sampling_finds_the_values_that_a_plain_search_does(
        values in prop::collection::vec("[a-dé]{8,20}", 1..30),
        parts in prop::collection::vec((any::<prop::sample::Index>(), "[a-d]{0,6} ", 0..2usize), 0..20),
    ) {
        let part = |(which, filler, cut): &(prop::sample::Index, String, usize)| {
            format!("{filler}{} ", which.get(&values).chars().skip(*cut).collect::<String>())
        };
        let text: String = parts.iter().map(part).collect();
        let hidden = knowing(&Vec::from_iter(values.iter().map(String::as_str))).redact(&text);
        for (word, shown) in text.split(' ').zip(hidden.split(' ')) {
            let has_value = |word: &str| values.iter().any(|value| word.contains(value));
            prop_assert_eq!(has_value(word), word != shown);
            prop_assert!(!has_value(shown));
        }
    }

    #[test]
    fn no_text_makes_it_panic(
        parts in prop::collection::vec(prop::sample::select(vec![
            "://", ":", "@", "é", "\n", " ", "-", "--BEGIN ", "PRIVATE KEY", "-----END", "- END", "ghp_", "sk-", "eyJ", ".", "=", "\"", "'",
            "#", "\\", "authorization", "Bearer ", "?token=", "A_KEY", "$", ALNUM, "éééééééé",
            "${", "}", "$'", "\\M-", "\\x", "password", " -u ", "curl ", "mysql -p", "Cookie:", "@tcp(", "<", ">", "value", "(", ":A", "Q~",
        ]), 0..40),
        cursor in 0..200usize,
    ) {
        let text = parts.concat();
        let stream = Stream::new(knowing(&["éééééééééé"]), 100);
        let mut at = text.floor_char_boundary(cursor);
        let live = stream.live(&text, &mut at);
        prop_assert!(live.is_char_boundary(at));
        prop_assert_eq!(live.matches('\n').count(), text.matches('\n').count());
        let rows = pieces(&text, 9).into_iter().map(|row| Row { text: row.replace('\n', ""), wrapped: row.len() == 9, full: true, is_near_edge: true, bars: Vec::from_iter((0..).zip(row.replace('\n', "").match_indices('é').map(|(at, bar)| at..at + bar.len()))) });
        stream.rows(&rows.collect::<Vec<_>>(), (1, cursor), true);
        listed_in(&text);
        assigned_in(&text);
    }
}
