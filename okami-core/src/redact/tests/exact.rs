//! Bytes that keep all but their secrets, and edits that keep those.

use super::*;

const VALUE: &str = "green-ötter-42";

/// What a stream makes of `bytes` in pieces of `size`, with a pause after each if it `pauses`.
fn in_pieces(redactor: &Redactor, bytes: &[u8], size: usize, pauses: bool) -> Vec<u8> {
    let (mut stream, mut out) = (ExactStream::default(), Vec::new());
    for piece in bytes.chunks(size) {
        stream.push(redactor, piece, &mut out);
        if pauses {
            stream.pause(redactor, &mut out);
        }
    }
    stream.finish(redactor, false, &mut out);
    out
}

#[test]
fn a_secret_is_hidden_among_colours_nuls_and_invalid_bytes() {
    let (redactor, token) = (knowing(&[VALUE]), &tokens()[0]);
    let (start, end) = token.split_at(9);
    let cases = [
        ([b"\xff\0", VALUE.as_bytes(), b"\xc3\r\n"].concat(), &b"\xff\0[redacted]\xc3\r\n"[..]),
        (format!("A=1\0T={token}\0B=2\0").into(), b"A=1\0T=[redacted]\0B=2\0"),
        (format!("API_KEY={}\0B=2", made_up(ALNUM, 24, 3)).into(), b"API_KEY=[redacted]\0B=2"),
        (format!("\x1b[1m{token}\x1b(B\x1b[m").into(), b"\x1b[1m[redacted]\x1b(B\x1b[m"),
        (
            format!("\x1b[01;31m{start}\x1b[m\x1b[K{end}!").into(),
            b"\x1b[01;31m[redacted]\x1b[m\x1b[K!",
        ),
    ];
    for (given, expected) in cases {
        for size in 1..=given.len() {
            let out = in_pieces(&redactor, &given, size, false);
            assert_eq!(out.escape_ascii().to_string(), expected.escape_ascii().to_string());
        }
    }
}

#[test]
fn a_pause_hands_on_a_prompt_and_no_more_of_a_secret_than_its_first_letters() {
    let (redactor, mut stream, mut out) = (knowing(&[VALUE]), ExactStream::default(), Vec::new());
    stream.push(&redactor, b"one\nName? ", &mut out);
    assert!(out == b"one\n" && stream.is_holding());
    stream.pause(&redactor, &mut out);
    assert!(out == b"one\nName? " && !stream.is_holding());

    for (secret, shown) in [(VALUE, "gre"), (&tokens()[0], "ghp_")] {
        let out = in_pieces(&redactor, format!("a {secret} b").as_bytes(), 1, true);
        assert_eq!(out, format!("a {shown}[redacted] b").as_bytes());
    }
}

#[test]
fn a_secret_is_hidden_far_into_an_endless_line_and_where_a_kill_cuts_it() {
    let (redactor, token) = (Redactor::default(), &tokens()[0]);
    for before in (65_000..66_200).step_by(37) {
        let line = [&vec![0xff; before], token.as_bytes(), &[0xc3; 70_000]].concat();
        let expected = [&vec![0xff; before], MASK.as_bytes(), &[0xc3; 70_000]].concat();
        assert!(in_pieces(&redactor, &line, 1000, false) == expected, "{before}");
    }
    let (mut stream, mut out) = (ExactStream::default(), Vec::new());
    stream.push(&redactor, &token.as_bytes()[..20], &mut out);
    stream.finish(&redactor, true, &mut out);
    assert_eq!((&out[..], stream.secrets()), (MASK.as_bytes(), 1));
}

#[test]
fn an_edit_keeps_the_secrets_of_unchanged_lines_and_puts_no_mark_over_another() {
    let (redactor, tokens, key) = (Redactor::default(), tokens(), key_lines().join("\n"));
    let old =
        format!("a: {}\nport: 1\nx: {}\nmid\nx: {}\n{key}\nend\n", tokens[0], tokens[1], tokens[2]);
    let shown = String::from_utf8(redact_bytes(&redactor, old.as_bytes())).unwrap();
    let edited = |edit: &dyn Fn(&str) -> String| {
        restore(&redactor, old.as_bytes(), edit(&shown).as_bytes()).map(|new| {
            assert_eq!(String::from_utf8(new).unwrap(), edit(&old));
        })
    };
    for (from, to) in
        [("port: 1", "port: 2\nnew"), ("mid\n", ""), ("\n", "\r\n"), ("\nend", "\nsee [redacted]")]
    {
        assert_eq!(edited(&|text| text.replace(from, to)), Ok(()), "{from}");
    }
    assert_eq!(edited(&|text| format!("first\n{text}")), Ok(()));
    assert_eq!(edited(&|text| text.split_once('\n').unwrap().1.to_owned()), Ok(()));
    assert_eq!(edited(&|text| text.replace("a: ", "b: ")), Err(1));
    // Nothing tells which of the two that read the same is left.
    assert_eq!(edited(&|text| text.replacen("x: [redacted]\nmid\n", "", 1)), Err(3));
    assert_eq!(restore(&redactor, b"", b"[redacted]"), Ok(b"[redacted]".to_vec()));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn bytes_with_no_secret_come_back_the_same_at_any_chunking(
        parts in prop::collection::vec(prop::sample::select(vec![
            &b"\x1b"[..], b"[", b"1;3", b"m", b"K", b"(", b"B", b"\n", b"\r", b"\0", b"\xff", b"\xc3", b"\xa9",
            b"\x1b[0m", b" ", b"gh", b"token", b"green-", b"aBcDeFgHiJkLmNoPq\n",
        ]), 0..60),
        size in 1..20usize,
        pauses in any::<bool>(),
    ) {
        let bytes = parts.join(&b" "[..parts.len() % 2]);
        let redactor = knowing(&[VALUE]);
        let out = in_pieces(&redactor, &bytes, size, pauses);
        // A name can meet what looks like a value.
        prop_assume!(!has_mark(&out) || !parts.contains(&&b"token"[..]));
        prop_assert_eq!(out, bytes);
    }

    #[test]
    fn text_is_redacted_as_in_the_log(
        parts in prop::collection::vec((0..60usize, 0..50usize), 1..20),
        size in 1..300usize,
    ) {
        let tokens = tokens();
        let part = |&(kind, filler): &(usize, usize)| match kind {
            40..45 => format!("\n{}\n", key_lines()[kind - 40..].join("\n")),
            45..50 => format!("{VALUE}\n"),
            50.. => places::FORMS[filler % places::FORMS.len()].replace('§', &made_up(ALNUM, 24, filler)),
            _ => format!("{} {} ", "é".repeat(filler), tokens[kind % tokens.len()]),
        };
        let (text, redactor) = (parts.iter().map(part).collect::<String>(), knowing(&[VALUE]));
        let out = in_pieces(&redactor, text.as_bytes(), size, false);
        prop_assert_eq!(String::from_utf8(out).unwrap(), redactor.redact(&text));
    }
}
