use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const ALNUM: &str = "aZ3bY7cX1dW9eV5fU2gT8hS4iR6jQ0kPlOmN";

/// Made up, and different for each `seed`.
fn made_up(alphabet: &str, length: usize, seed: usize) -> String {
    (0..length)
        .map(|at| char::from(alphabet.as_bytes()[(seed + at * (at + 3) / 2) % alphabet.len()]))
        .collect()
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
    redactor.learn(values.iter().map(|&value| value.to_owned()));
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
fn each_well_known_token_is_hidden_wherever_it_stands() {
    for token in tokens() {
        for (before, after) in [
            ("", ""),
            ("é=", "é"),
            ("\"", "\","),
            ("a\\n", "\\n"),
            ("It is ", ".\n"),
            ("x%3D", "&y"),
        ] {
            assert_eq!(
                redact(&format!("{before}{token}{after}")),
                format!("{before}{MASK}{after}"),
                "{token}"
            );
        }
    }
}

#[test]
fn token_that_directly_follows_another_is_hidden_too() {
    for token in tokens().iter().filter(|token| token.starts_with("gh") || token.starts_with("sk_"))
    {
        assert_eq!(redact(&token.repeat(3)), MASK, "{token}");
    }
}

#[test]
fn name_that_two_shapes_share_is_tried_as_both() {
    let value = made_up(ALNUM, 20, 0);
    assert_eq!(redact(&format!("S3_ACCESS_KEY={value}")), format!("S3_ACCESS_KEY={MASK}"));
}

#[test]
fn what_stands_in_a_passwords_place_is_hidden() {
    let value = made_up(ALNUM, 20, 0);
    let forms = [
        "postgres://app:§@db:5432/app",
        "redis://:§@cache",
        "(https://bob@example.test:§@git.example.test/a.git)",
        "Authorization: Bearer §",
        "> authorization: basic §",
        "curl -H 'Proxy-Authorization: Token §' x",
        r#"{"Authorization": "Bearer §", "Accept": "*/*"}"#,
        r#"{\"authorization\":\"Bearer §\"}"#,
        "HTTP_AUTHORIZATION=Bearer §",
        "Authorization: §",
        "X-Api-Key: §",
        "Authorization: OAuth §",
        "Authorization: SSWS §",
        "Authorization: Bearer\t§",
        "Authorization: Bearer \"§\"",
        r"https:\/\/me:§@host",
        "NEW_TOKEN=§",
        "declare -x DB_PASSWORD=\"§\"",
        "PRIVATE-TOKEN: §",
        "tool --api-key § run",
        "GET https://example.test/v1?page=2&access_token=§&x=1",
    ];
    for form in forms {
        assert_eq!(redact(&form.replace('§', &value)), form.replace('§', MASK));
    }
    for (scheme, rest) in [
        ("", "madeupsecretvalue"),
        ("", "hunter2hunter"),
        ("Token ", "token=\"abcdefgh\""),
        ("Digest ", "username=\"a\", response=\"6629\""),
        ("AWS4-HMAC-SHA256 ", "Credential=a/b, Signature=5d67"),
    ] {
        assert_eq!(
            redact(&format!("Authorization: {scheme}{rest}\nAccept: */*")),
            format!("Authorization: {scheme}{MASK}\nAccept: */*")
        );
    }
    for password in ["12#345abc", "x", "a@b", "a/b+c", "p#w?d", "12345678", "$ecret9", "pässwörd"]
    {
        assert_eq!(
            redact(&format!("amqp://u:{password}@host/v")),
            format!("amqp://u:{MASK}@host/v")
        );
    }
    let aws = format!("aws_secret_access_key = {value}/+{}", &value[..18]);
    assert_eq!(redact(&aws), format!("aws_secret_access_key = {MASK}"));
}

#[test]
fn ordinary_output_is_unchanged() {
    let image = format!("data:image/png;base64,{}", made_up("AKIAeyJSG+/AIza0hfxox", 20_000, 0));
    let lines = [
        "commit 4b825dc642cb6eb9a060e54bf8d69288fbee4904 (HEAD -> main)",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        "integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==",
        "password: required",
        "Authorization: required; see the authorization documentation",
        "Missing Authorization header. Authorization: Bearer <token>",
        "curl -H \"Authorization: Bearer $GITHUB_TOKEN\" -H \"X-Api-Key: ${KEY}\"",
        "headers = {'Authorization': f'Bearer {token}'}; authorization = request.headers.get(name)",
        "Authorization: Bearer undefined",
        "Authorization: Missing credentials for this request",
        "feature/fix-authorization 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "refresh-access-token  123e4567-e89b-12d3-a456-426614174000",
        "self.authorization = oauth2_client.authorization; const authorization = base64Credentials;",
        "{authorization: base64Credentials, x}",
        "authorization  oauth2_provider.py",
        "git+ssh://git@example.test:acme/widgets.git@v1.2.0",
        "API_KEY=your-key-goes-here SECRET_KEY=getSecret2Value(name) A_TOKEN=$OTHER_TOKEN",
        "error: expected BEGIN PRIVATE KEY header",
        "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        "http://localhost:3000/@vite/client and http://[::1]:80/@fs and https://example.test:8443?to=a@b",
        "postgres://app:${PASSWORD}@db and postgres://app:***@db and ssh://git@example.test:22/a.git",
        "docker://alpine:3.20@sha256:0123456789abcdef",
        "task-runner-with-a-very-long-name-2024 sk-learn-compatible-estimators-and-pipelines",
        "npm_config_registry npm_package_dependencies_something_quite_long hf_hub_download",
        "ASIA PACIFIC, ASIAPACIFICREGIONALHEADQUARTERS, ghp_short, xoxo-love-and-kisses-to-all",
        "eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImEudHMiXSwibmFtZXMiOltdfQ==",
        "ssh-keygen --public-key id.pub; cache-key: linux-x64-0123456789abcdef",
        "-----BEGIN CERTIFICATE-----",
        &made_up(ALNUM, 64, 0),
        &image,
    ];
    let text = lines.join("\n");
    assert_eq!(redact(&text).lines().collect::<Vec<_>>(), lines);
}

#[test]
fn a_keys_body_is_hidden_and_its_lines_keep_their_prefixes() {
    for prefix in ["", "+", "web-1  | ", "    "] {
        let (lines, with_prefix) = (key_lines(), |line: &str| format!("{prefix}{line}\n"));
        let shown =
            redact(&(lines.iter().map(|line| with_prefix(line)).collect::<String>() + "after"));
        let body = with_prefix(MASK).replace('+', "").repeat(6);
        assert_eq!(
            shown,
            format!("{}{body}{}after", with_prefix(&lines[0]), with_prefix(&lines[7]))
        );
    }
    for separator in ["\\n", " "] {
        let json = format!("{{\"key\": \"{}\", \"next\": 1}}", key_lines().join(separator));
        assert_eq!(
            redact(&json),
            format!("{{\"key\": \"{}{MASK}{}\", \"next\": 1}}", marker("BEGIN"), marker("END"))
        );
    }
}

#[test]
fn the_end_of_one_line_tells_nothing_about_the_next() {
    let value = made_up(ALNUM, 48, 0);
    for line in [format!("BEGIN RSA PRIVATE KEY {value}"), format!("ask-{value}")] {
        for above in ["-----\n", "-- \n\n", "100%\n", "a\\\n"] {
            assert_eq!(redact(&format!("{above}{line}")), format!("{above}{}", redact(&line)));
        }
    }
}

#[test]
fn a_key_with_no_end_hides_a_bounded_amount() {
    let prose = format!(
        "a.txt:{}\n{}",
        marker("BEGIN"),
        "test result: ok.\nat 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n".repeat(20)
    );
    assert_eq!(redact(&prose), prose);
    let endless =
        format!("{}\n{}", marker("BEGIN"), format!("{}\n", made_up(ALNUM, 64, 0)).repeat(1000));
    assert!((200..260).contains(&count(&redact(&endless))));
}

#[test]
fn a_value_counts_if_its_name_is_a_secrets_and_it_is_no_default_or_path() {
    let value = made_up(ALNUM, 24, 0);
    for name in [
        "API_KEY",
        "GITHUB_TOKEN",
        "PGPASSWORD",
        "db_pass",
        "MYSQL_PWD",
        "SECRET_KEY_BASE",
        "npm_config__authToken",
        "apiKey",
        "DBPASS",
        "STRIPEKEY",
        "SLACK_WEBHOOK_URL",
        "TOKEN_2",
    ] {
        assert_eq!(held_by([(name, &value)]), [&*value], "{name}");
    }
    for name in [
        "PWD",
        "OLDPWD",
        "GIT_AUTHOR_NAME",
        "KEYBOARD",
        "SSH_ASKPASS",
        "CACHE_BYPASS",
        "TOKENIZERS_PARALLELISM",
        "GIT_CONFIG_KEY_0",
        "STRIPE_PUBLIC_KEY",
        "AUTH_DOMAIN",
        "PASSWORD_FILE",
        "PATH",
    ] {
        assert_eq!(held_by([(name, &value)]), [""; 0], "{name}");
    }
    for value in [
        "short-7",
        "postgres",
        "ChangeMe",
        "change_me",
        "/tmp/ssh-XXXXabcd/agent.4711",
        "/run/secrets/key",
        "~/keys/a.json",
        "./certs/server",
        "config/service.json",
        "server2.key",
        "/dashboard",
        "certs/server",
    ] {
        assert_eq!(held_by([("SSH_AUTH_SOCK", value), ("API_KEY", value)]), [""; 0], "{value}");
    }
    for form in ["env 'C_TOKEN=§' x", "export \"C_TOKEN=§\"", "sh -c \"C_TOKEN=§ x\"", "my_token=§"]
    {
        assert_eq!(assigned_in(&form.replace('§', &value)), [&*value], "{form}");
    }
    assert_eq!(assigned_in("grep 'A_TOKEN=' some-long-file 'x'; sorted(key=itemgetter)"), [""; 0]);
    let slashed = format!("/{value}/+{value}");
    assert_eq!(held_by([("AWS_SECRET_ACCESS_KEY", &slashed)]), [&*slashed]);
    assert_eq!(held_by([("DATABASE_URL", format!("postgres://u:{value}@db/x"))]), [&*value]);
    assert_eq!(
        assigned_in(&format!(
            "A=1 API_TOKEN={value} x; export B_KEY='{value} $' C_KEY=\"$OTHER_VALUE\""
        )),
        [value.clone(), value + " $"]
    );
}

#[test]
fn an_env_file_gives_the_same_value_however_it_is_written() {
    let forms = [
        "K=§",
        "K=§\r\nL=1",
        "A=1\rK=§\r",
        "export K=§",
        "EXPORT\tK = § ",
        "K=\"§\"",
        "K='§' # note",
        "K=`§`",
        "K=§ # it's a note",
        "K=§\t# note",
        "\n\n# a 'note\nK=§",
        "# K=§",
        "K: §",
        "declare -x K=\"§\"",
        "export K=$'a\\n§'",
        "K=\"§",
        "A=\"open\nK=\"§\"",
        "A=\"two\nlines\"\nK=§",
        "K=\"first\\n§\"",
        "K=\"first\n§\nlast\"",
        "K=\"§\";",
    ];
    let value = made_up(ALNUM, 24, 0);
    for form in forms {
        let mut redactor = Redactor::default();
        redactor.learn(listed_in(&form.replace('K', "API_KEY").replace('§', &value)));
        assert_eq!(redactor.redact(&format!("<\"{value}\">")), format!("<\"{MASK}\">"), "{form:?}");
    }
}

#[test]
fn the_shortest_value_is_found_at_every_place() {
    let redactor = knowing(&["k3y-v4l8"]);
    for (before, after) in (0..11).flat_map(|before| (0..11).map(move |after| (before, after))) {
        let around = |middle: &str| format!("{}{middle}{}", " ".repeat(before), " ".repeat(after));
        assert_eq!(redactor.redact(&around("k3y-v4l8")), around(MASK));
    }
}

#[test]
fn long_and_overlapping_values_are_hidden_whole() {
    for length in 50..200 {
        let long: String = (0..length).map(|number| format!("{number}é")).collect();
        assert_eq!(knowing(&[&long]).redact(&format!("<{long}>")), format!("<{MASK}>"));
    }
    assert_eq!(
        knowing(&["abcdefgh1234", "efgh1234wxyz"]).redact("<abcdefgh1234wxyz>"),
        format!("<{MASK}>")
    );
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
        "authorization: A b=c ",
        "aaaaaaaa",
    ] {
        let text = format!("x://{}", unit.repeat((2 << 20) / unit.len()));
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
        parts in prop::collection::vec((0..60usize, 0..700usize), 1..20),
        chunk in 1..300usize,
    ) {
        let (tokens, value) = (tokens(), "green-otter-42");
        let part = |&(kind, filler): &(usize, usize)| {
            let secret = match kind {
                40..45 => "\n".to_owned(),
                45..50 => value.to_owned(),
                50..53 => format!("\n{}\n", key_lines().join("\n")),
                53..56 => "ftp://me:opensesame@host".to_owned(),
                _ => tokens[kind % tokens.len()].clone(),
            };
            format!("{} {secret} ", "é ".repeat(filler / 3))
        };
        let text: String = parts.iter().map(part).collect();
        let (mut stream, mut out) = (Stream::new(knowing(&[value]), 100), String::new());
        for piece in pieces(&text, chunk) {
            stream.push(&piece, |text| out += text);
        }
        let rest = stream.begun().to_owned();
        prop_assert_eq!(out + &stream.last(&rest, false), knowing(&[value]).redact(&text));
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
        ]), 0..40),
        cursor in 0..200usize,
    ) {
        let text = parts.concat();
        let stream = Stream::new(knowing(&["éééééééééé"]), 100);
        let mut at = text.floor_char_boundary(cursor);
        let live = stream.live(&text, &mut at);
        prop_assert!(live.is_char_boundary(at));
        prop_assert_eq!(live.matches('\n').count(), text.matches('\n').count());
        let rows = pieces(&text, 9).into_iter().map(|row| Row { text: row.replace('\n', ""), wrapped: row.len() == 9, full: true });
        stream.rows(&rows.collect::<Vec<_>>(), (1, cursor), true);
        listed_in(&text);
        assigned_in(&text);
    }
}
