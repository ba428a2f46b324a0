//! Finding tokens by their prefixes.

use std::sync::LazyLock;

use wide::i8x16;

use super::bloom::BloomFilter;
use super::formats::{FORMATS, Format, MIN_LEN, SHORT_STARTS, TokenCheck, USUAL_MIN_LEN};
use super::harmless;
use super::random::{self, JUDGED_BYTES, is_hex};
use super::scan::Hit;
use super::text::{has, run_end};

/// A token of this length is hidden before its end is seen.
const SURELY_A_JWT: usize = 1024;

struct Prefixes {
    /// Each three bytes that a token can begin with.
    starts: BloomFilter,
    /// For each ASCII byte, the second byte and the index in [`FORMATS`] of each prefix that it begins.
    by_first: [Vec<(u8, usize)>; 128],
}

static PREFIXES: LazyLock<Prefixes> = LazyLock::new(|| {
    let (mut starts, mut by_first) = (BloomFilter::default(), [const { Vec::new() }; 128]);
    for (index, format) in FORMATS.iter().enumerate() {
        let prefix = format.prefix.as_bytes();
        for third in prefix.get(2).map_or(b'%'..=b'~', |&third| third..=third) {
            starts.insert(u32::from_le_bytes([prefix[0], prefix[1], third, 0]).into());
        }
        by_first[usize::from(prefix[0])].push((prefix[1], index));
    }
    Prefixes { starts, by_first }
});

/// One bit for each byte of `block` that passes `test`.
#[inline(always)]
fn mask(block: &[u8; 64], test: impl Fn(i8x16) -> i8x16) -> u64 {
    block.as_chunks::<16>().0.iter().enumerate().fold(0, |bits, (index, group)| {
        bits | u64::from(test(wide::bytemuck::cast(*group)).to_bitmask()) << (16 * index)
    })
}

fn lanes(byte: u8) -> i8x16 {
    i8x16::splat(byte as i8)
}

/// One bit for each byte that a token could have.
fn token_bytes(block: &[u8; 64]) -> u64 {
    mask(block, |bytes| bytes.simd_gt(lanes(b'*')) | bytes.simd_eq(lanes(b'%')))
}

/// The places in `block` that have room for a token, given the [`token_bytes`] of it and of the next.
fn with_room(block: &[u8; 64], this: u64, next: u64) -> u64 {
    let runs = u128::from(this) | u128::from(next) << 64;
    let short = [1, 2, 4, MIN_LEN - 8].iter().fold(runs, |runs, by| runs & runs >> by);
    let long = short & short >> (USUAL_MIN_LEN - MIN_LEN);
    let begins_short = |bytes: i8x16| {
        SHORT_STARTS.iter().fold(i8x16::ZERO, |any, &start| any | bytes.simd_eq(lanes(start)))
    };
    long as u64 | short as u64 & mask(block, begins_short)
}

/// Calls `found` with the place and the format of each prefix that has room for a token after it.
fn prefixes(text: &[u8], mut found: impl FnMut(usize, usize)) {
    let Prefixes { starts, by_first } = &*PREFIXES;
    // Past the end of the text, any byte that a token has could come.
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [[b'a'; 64]; 2];
    last[0][..rest.len()].copy_from_slice(rest);
    let block_at = |index: usize| blocks.get(index).unwrap_or_else(|| &last[index - blocks.len()]);
    let mut next = token_bytes(block_at(0));
    for index in 0..=blocks.len() {
        let this = std::mem::replace(&mut next, token_bytes(block_at(index + 1)));
        // Most text has few words that are long enough, and only those are looked into.
        let (block, places) = (index * 64, with_room(block_at(index), this, next));
        if places == 0 {
            continue;
        }
        let mut window = [0; 68];
        window[..64].copy_from_slice(block_at(index));
        window[64..].copy_from_slice(&block_at(index + 1)[..4]);
        // With no branch on what it finds, this loop keeps its pace through code.
        let add = |likely: u64, bit: usize| {
            let four = u32::from_le_bytes(*window[bit % 64..].first_chunk().unwrap_or(&[0; 4]));
            likely | u64::from(starts.may_have((four & 0xff_ffff).into())) << bit
        };
        // In base64 and the like every place has room, and a loop of fixed length is unrolled.
        let likely =
            if places == u64::MAX { (0..64).fold(0, add) } else { bits(places).fold(0, add) };
        for at in bits(likely).map(|bit| block + bit) {
            let [first, second, _, ..] = text[at.min(text.len())..] else { return };
            for &(_, index) in
                by_first[usize::from(first & 0x7f)].iter().filter(|(next, _)| *next == second)
            {
                if text[at..].starts_with(FORMATS[index].prefix.as_bytes()) {
                    found(at, index);
                }
            }
        }
    }
}

/// The places of the bits that are set, from the lowest.
fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// Adds the tokens in `text` to `hits`.
pub(super) fn find(text: &[u8], hits: &mut Vec<Hit>) {
    // No format is sought twice in one stretch, which keeps `sk-sk-sk-…` linear.
    let mut seen_to = [0; FORMATS.len()];
    prefixes(text, |at, index| {
        let format = &FORMATS[index];
        let after = at + format.prefix.len();
        // A token that follows another directly has only its first letters in that stretch.
        let is_new = after > seen_to[index];
        let Some(from) = is_new.then(|| start(text, at, format)).flatten() else { return };
        let end = run_end(text, after, |byte| belongs(format, byte));
        seen_to[index] = end;
        let body = &text[after..end];
        // A sentence may end with the token.
        let bodies = [body.strip_suffix(b"."), Some(body)];
        let is_inside_base64 = format.check != TokenCheck::Distinct
            && matches!(text[end..], [b'+', next, ..] if next.is_ascii_alphanumeric());
        match bodies.into_iter().flatten().find(|body| is_token(format, body)) {
            Some(_) if is_inside_base64 => {}
            Some(body) => hits.push(Hit { from, secret: from..after + body.len(), sure: true }),
            None if end == text.len() && may_become_token(format, body) => {
                hits.push(Hit { from, secret: from..end, sure: false });
            }
            None => {}
        }
    });
}

fn belongs(format: &Format, byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || format.symbols.as_bytes().contains(&byte)
}

/// Where the token with its prefix at `at` begins, if one can.
fn start(text: &[u8], at: usize, format: &Format) -> Option<usize> {
    let is_telegram = format.prefix == ":A";
    let leads =
        |byte: &&u8| if is_telegram { byte.is_ascii_digit() } else { belongs(format, **byte) };
    let lead = text[..at].iter().rev().take(format.lead).take_while(leads).count();
    let begins_word = match &text[..at - lead] {
        // After an escape such as `\n` or `%20`.
        [.., b'\\', _] | [.., b'%', b'!'..=b'~', _] => true,
        [.., last] if last.is_ascii_alphanumeric() => is_telegram,
        // Inside base64, a prefix of letters alone turns up by chance.
        [.., before, b'+' | b'/' | b'-' | b'_'] if before.is_ascii_alphanumeric() => {
            let is_long_word = |word: &[u8; 12]| word.iter().all(u8::is_ascii_graphic);
            !text[..at]
                .last_chunk()
                .is_some_and(|word| is_long_word(word) && random::score(word) > 4)
        }
        _ => true,
    };
    (lead >= format.lead.min(4) && (begins_word || format.check == TokenCheck::Distinct))
        .then_some(at - lead)
}

fn is_token(format: &Format, body: &[u8]) -> bool {
    let (least, most) = format.length;
    let judged = &body[..body.len().min(JUDGED_BYTES)];
    (least..=most).contains(&body.len())
        && match format.check {
            // What runs on from a token does not make it a placeholder.
            TokenCheck::Distinct => [judged, &body[..body.len().min(32)]]
                .iter()
                .any(|part| !harmless::is_placeholder(part) && !is_words(part)),
            // The shorter the prefix, the less it tells.
            TokenCheck::Random => {
                random::score(judged) >= if format.prefix.len() < 4 { 8 } else { 0 }
            }
            TokenCheck::Hex => is_hex(body) && !harmless::is_placeholder(judged),
            TokenCheck::Capitals => {
                !has(body, u8::is_ascii_lowercase)
                    && !harmless::is_placeholder(&body[..body.len() / 2])
                    && (has(body, u8::is_ascii_digit) || random::score(body) > 0)
            }
            TokenCheck::Numbered => body[0].is_ascii_digit() && !harmless::is_placeholder(judged),
            // A slash can also begin the rest of a URL's path.
            TokenCheck::Jwt if body.split(|&byte| byte == b'/').skip(1).any(is_words) => false,
            TokenCheck::Jwt => match body.splitn(3, |&byte| byte == b'.').collect::<Vec<_>>()[..] {
                [[b'J', head @ ..], _, _] => head.len() >= 8,
                [[b'J', ..], _] => body.len() >= SURELY_A_JWT,
                // A header with blanks in it begins otherwise.
                [head, [b'e', b'y', ..], _] => random::is_random(head),
                _ => false,
            },
        }
}

/// Whether it is all words in small letters, as a name that happens to have a token's prefix is.
fn is_words(body: &[u8]) -> bool {
    body.iter().all(|byte| byte.is_ascii_lowercase() || b"_-./".contains(byte))
        && random::score(body) < 0
        && body.iter().any(|byte| *byte != body[0])
}

fn may_become_token(format: &Format, body: &[u8]) -> bool {
    match format.check {
        TokenCheck::Distinct => !body.is_empty(),
        _ if body.len() < 4 || body.len() > format.length.1 => false,
        TokenCheck::Hex => is_hex(body),
        TokenCheck::Capitals => !has(body, u8::is_ascii_lowercase),
        TokenCheck::Numbered => body[0].is_ascii_digit(),
        TokenCheck::Jwt => body[0] == b'J',
        TokenCheck::Random => !is_words(body) && (body.len() < 10 || random::score(body) > -5),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn room(first: u8) -> usize {
        if SHORT_STARTS.contains(&first) { MIN_LEN } else { USUAL_MIN_LEN }
    }

    #[test]
    fn no_format_is_too_short_for_the_search() {
        for format in FORMATS {
            let least = room(format.prefix.as_bytes()[0]);
            assert!(format.prefix.len() + format.length.0 >= least, "{}", format.prefix);
        }
    }

    proptest! {
        #![proptest_config(crate::redact::tests::config())]

        #[test]
        fn the_vector_search_finds_what_a_look_at_every_place_does(
            parts in prop::collection::vec((0..FORMATS.len(), 0..3usize, "[a-zA-Z_=:% é-]{0,40}"), 0..20),
        ) {
            let part = |(index, cut, filler): &(usize, usize, String)| {
                let prefix = FORMATS[*index].prefix;
                [&prefix[..prefix.len() - cut / 2], &filler[..filler.len() * (cut % 2)]].concat()
            };
            let text: String = parts.iter().map(part).collect();
            let text = text.as_bytes();
            let has_room = |at: &usize| {
                text[*at..].iter().take(room(text[*at])).all(|byte| matches!(byte, b'%' | b'+'..=b'~'))
            };
            let places = (0..text.len().saturating_sub(2)).filter(has_room);
            let plain = places.flat_map(|at| (0..FORMATS.len()).map(move |index| (at, index)));
            let plain =
                plain.filter(|&(at, index)| text[at..].starts_with(FORMATS[index].prefix.as_bytes()));
            let mut fast = BTreeSet::new();
            prefixes(text, |at, index| fast.extend([(at, index)]));
            prop_assert_eq!(fast, BTreeSet::from_iter(plain));
        }
    }
}
