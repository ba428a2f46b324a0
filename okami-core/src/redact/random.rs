//! Telling a random value from words, names and code.
//!
//! A value is priced twice, in bits: as a draw from the alphabet that it uses, and as words,
//! numbers and punctuation. Its score is how much more the second costs, so words score below 0.

use super::text::{has, is_any};

/// Words that are common around secrets, and whose letters alone would look random.
const SHORT_WORDS: &str = "api app aws env jwt key ssh url";

/// The bits that a letter costs after another in programmers' words, as a hex digit, counted over
/// the sources of this crate's dependencies. A row is the first letter. Its columns are `a` to `z`,
/// and then the end of the word.
const PAIRS: [&[u8; 27]; 27] = [
    b"8544a7595a6353a5b3426678695", // a
    b"3658389937927838a44648a95b4", // b
    b"395837935c4578278563579a7c4", // c
    b"5885288b38b68858955757997c1", // d
    b"584366697a955386733486858b2", // e
    b"4865336c3bb46737b4464c9b6c3", // f
    b"588a38654ca674589457599b9b1", // g
    b"299628a93ca7673ac5655a8b7b3", // h
    b"5644555bbc854246a543b5c7c56", // i
    b"3a6a26a74a6a8a37a7452aaaaa4", // j
    b"587628873ca695679836687c892", // k
    b"4885278a3c839837b855579c4c3", // l
    b"35872a9a3c87584398474aab8c3", // m
    b"484446384a768657a843668c7b3", // n
    b"7645866a69644254c34545589b4", // o
    b"3a7839764c838934b35459897c3", // p
    b"77766b7b7bb9968795671b8bbb2", // q
    b"3865276a3c775647a545578a6c3", // r
    b"6a5838754c7777559843498a692", // s
    b"496727943cb68957b44559885a2", // t
    b"5546466c4cc44374c3339ac7ba6", // u
    b"397817893cc7685888789cc8ab4", // v
    b"388637a43ba69448a3579c7bcc3", // w
    b"474635a64cc77873987387867a2", // x
    b"777a698a5cc65464c745b97ab91", // y
    b"4c8719cc4cc999598c798c9c654", // z
    b"45444455487545548434565889c", // the start
];
const EDGE: usize = 26;

/// Only this much of a value is looked at.
pub(super) const JUDGED_BYTES: usize = 128;

/// The bits by which `value` is more likely random than written. Random letters and digits come to
/// about 1.5 a character, and words to about -1.
pub(super) fn score(value: &[u8]) -> i32 {
    let value = &value[..value.len().min(JUDGED_BYTES)];
    // A long part can have an alphabet of its own, as hex after a vendor's prefix does.
    let parts = value.split(|byte| b"_-.".contains(byte));
    let long = parts.filter(|part| (24..value.len()).contains(&part.len()));
    long.chain([value]).map(score_as_one).max().unwrap_or_default()
}

fn score_as_one(value: &[u8]) -> i32 {
    // Filler such as `xxxx` and `0000` is next to free to write.
    let (mut kept, mut length) = ([0; JUDGED_BYTES], 0);
    for (at, &byte) in value.iter().enumerate() {
        if !value[..at].ends_with(&[byte; 3]) {
            kept[length] = byte;
            length += 1;
        }
    }
    let filler = (value.len() - length) as f32;
    let score = as_written(&kept[..length]) + filler - bits_a_byte(value) * value.len() as f32;
    (score as i32).min(if is_snake_case(value) { -3 } else { i32::MAX })
}

/// Whether it is short words in one case between underscores, which abbreviations can be too.
fn is_snake_case(value: &[u8]) -> bool {
    let is_word = |word: &[u8]| {
        word.len() <= 12
            && word.iter().all(u8::is_ascii_alphanumeric)
            && pieces(word).count() <= 3
            && pieces(word).all(|piece| piece.len() <= 4 || !piece[0].is_ascii_digit())
    };
    let is_one_case = || !has(value, u8::is_ascii_lowercase) || !has(value, u8::is_ascii_uppercase);
    value.contains(&b'_') && is_one_case() && value.split(|&byte| byte == b'_').all(is_word)
}

/// Whether it is random beyond doubt, with nothing around it to go by.
pub(super) fn is_random(value: &[u8]) -> bool {
    value.len() >= 12 && score(value) >= 10
}

/// Whether it has only the characters of a hash or a UUID.
pub(super) fn is_hex(value: &[u8]) -> bool {
    value.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
}

fn bits_a_byte(value: &[u8]) -> f32 {
    let size = |count: u8, test: fn(&u8) -> bool| if value.iter().any(test) { count } else { 0 };
    // A few other characters, such as a prefix, leave hex what it is.
    let others = value.iter().filter(|byte| !is_hex(&[**byte])).count();
    let letters = if others * 10 <= value.len() { 6 } else { 26 };
    let alphabet = size(10, u8::is_ascii_digit)
        + size(letters, u8::is_ascii_lowercase)
        + size(letters, u8::is_ascii_uppercase)
        + size(2, |byte| b"-_+/=.~".contains(byte))
        + size(20, |byte| !byte.is_ascii_alphanumeric() && !b"-_+/=.~".contains(byte));
    // Few generators keep to letters of one case, and words that run together cost much.
    let is_one_case = letters == 26 && matches!(alphabet, 26 | 28);
    f32::from(alphabet.max(2)).log2() + if is_one_case { 0.6 } else { 0.0 }
}

fn as_written(value: &[u8]) -> f32 {
    let cost = |piece: &[u8]| match piece {
        [b'0'..=b'9', ..] => 3.0 + 3.8 * piece.len() as f32,
        word if word.len() == 3 && is_any(SHORT_WORDS, word) => 11.0,
        [b'a'..=b'z', ..] => 1.0 + spelling(piece),
        [b'A'..=b'Z', ..] => 2.0 + spelling(piece),
        [b'_' | b'-' | b'.' | b' '] => 1.0,
        [b'/' | b':' | b',' | b'(' | b')' | b'[' | b']'] => 4.0,
        [0x80..=0xff] => 3.0,
        _ => 8.0,
    };
    pieces(value).map(cost).sum()
}

fn spelling(word: &[u8]) -> f32 {
    let letters = word.iter().map(|letter| usize::from(letter.to_ascii_lowercase() - b'a'));
    let (mut bits, mut last) = (0, EDGE);
    for next in letters.chain([EDGE]) {
        bits += char::from(PAIRS[last][next]).to_digit(16).unwrap_or_default();
        last = next;
    }
    // A short one may be an abbreviation, which follows no rules.
    let spelled_out = if word.len() <= 4 { 6.0 + 4.7 * word.len() as f32 } else { f32::MAX };
    spelled_out.min(bits as f32)
}

/// Its words, numbers and other bytes: `HTTPServer_v10` is `HTTP`, `Server`, `_`, `v` and `10`.
pub(super) fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let run = |from: usize, test: fn(&u8) -> bool| {
            from + text[from..].iter().take_while(|byte| test(byte)).count()
        };
        let length = match text {
            [] => return None,
            [b'0'..=b'9', ..] => run(1, u8::is_ascii_digit),
            [b'A'..=b'Z', b'A'..=b'Z', ..] => {
                let capitals = run(2, u8::is_ascii_uppercase);
                capitals - usize::from(text.get(capitals).is_some_and(u8::is_ascii_lowercase))
            }
            [b'A'..=b'Z' | b'a'..=b'z', ..] => run(1, u8::is_ascii_lowercase),
            _ => 1,
        };
        text.split_off(..length)
    })
}
