//! Vendors' tokens.

use super::super::formats::{FORMATS, TokenCheck};
use super::*;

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
fn the_shortest_token_of_each_format_is_hidden_whole() {
    for (format, seed) in FORMATS.iter().filter(|format| format.check != TokenCheck::Jwt).zip(0..) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut next = || match format.check {
            TokenCheck::Hex => random.digit(16),
            TokenCheck::Capitals => random.alphanumeric().to_ascii_uppercase(),
            TokenCheck::Numbered => random.digit(10),
            _ => random.alphanumeric(),
        };
        let body: String = (0..format.length.0).map(|_| next()).collect();
        let token = format!("{}{}{body}", "7".repeat(format.lead), format.prefix);
        assert_eq!(redact(&format!("it is {token}.")), format!("it is {MASK}."), "{token}");
    }
}

#[test]
fn a_token_is_hidden_as_its_vendor_writes_it() {
    let any = |length| randoms(length, 1).collect::<String>();
    let hex = |length| made_up("0a1b2c3d4e5f6789", length, 3);
    let upper = |length| made_up("A2B3C4D5E6F7Q", length, 0);
    for token in [
        format!("{}8Q~{}.{}", any(3), any(13), any(20)),
        format!("ATATT3{}-{}={}", any(90), any(86), upper(8)),
        format!("sntrys_eyJpYXQiO{}=_{}", any(120), any(43)),
        format!("{}.atlasv1.{}", any(14), any(67)),
        format!("ops_eyJ{}", any(600)),
        format!("A3-{}-{}-{}-{}-{}", upper(6), upper(11), upper(5), upper(5), upper(5)),
        format!("glrt-t1_{}.01{}", any(40), hex(7)),
        format!("pat{}.{}", any(14), hex(64)),
        format!("dapi{}-2", hex(32)),
        format!("1234567890:AA{}", any(33)),
    ] {
        assert_eq!(redact(&format!("[\"{token}\"]")), format!("[\"{MASK}\"]"), "{token}");
    }
}

#[test]
fn filler_after_a_token_does_not_make_it_a_placeholder() {
    assert_eq!(redact(&format!("ghp_{}{}", made_up(ALNUM, 30, 0), "x".repeat(200))), MASK);
}

#[test]
fn a_prefix_in_a_name_a_placeholder_or_base64_is_no_token() {
    let texts = [
        format!("ghp_{}", "x".repeat(36)),
        format!("AKIA{}", "X".repeat(16)),
        "sk-ant-api03-your-key-goes-right-here glpat-replace-with-your-own-one".to_owned(),
        "xapp-status-applet-2 test_parses_nested_lists_of_tuples_quickly".to_owned(),
        "s.componentWillReceiveProp secret_key_derivation_function_with_a_longer_name".to_owned(),
    ];
    for text in texts {
        assert_eq!(redact(&text), text);
    }
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet = [ALNUM, "AbBcCdDeEfFgGHIjJkKLmMnopqrstuvwxyz+/"].concat();
    let image: String =
        (0..1 << 20).filter_map(|_| random.choice(alphabet.bytes())).map(char::from).collect();
    assert_eq!(count(&redact(&image)), 0);
}
