//! Where the value beside a secret's name ends, and whether it is a secret.

use super::harmless::{is_default, is_location, is_placeholder, is_plain, is_public};
use super::names::{self, NameKind};
use super::random::{JUDGED_BYTES, is_hex, pieces, score};
use super::scan::{Binding, Scan, Slot};
use super::text::{has, is_in_token, run_end};
use super::values::MIN_SECRET_CHARS;

/// Hides the value in `slot`, which `quote` may have opened, if it is a secret. Returns where
/// that ends, or else the slot's start.
pub(super) fn hide_value(scan: &mut Scan, slot: Slot, quote: &[u8]) -> usize {
    let (text, start, is_quoted) = (scan.text, slot.start, !quote.is_empty());
    let is_parameter = text[..slot.from].ends_with(b"?") || text[..slot.from].ends_with(b"&");
    // The end is sought in full only for what has turned out to be a secret.
    let near = &text[..text.len().min(start + JUDGED_BYTES)];
    for is_narrow in [false, true] {
        let end_in = |text: &[u8]| match is_narrow {
            true => token_end(text, start),
            false if is_quoted => quoted_end(text, start, quote),
            false => bare_end(text, start, is_parameter),
        };
        let end = end_in(near);
        let value = &text[start..end];
        let is_call = !is_quoted && matches!(text.get(end), Some(b'(' | b'['));
        let bounds = match near[run_end(near, end, |byte| b",;.)]}>\r".contains(&byte))..] {
            _ if is_quoted => Bounds::Quotes,
            [] | [b'\n', ..] | [b' ', b'#', ..] => Bounds::LineEnd,
            _ => Bounds::Other,
        };
        let is_cut = is_narrow && (value.len() < 16 || (is_quoted && text.get(end) == Some(&b' ')));
        if (scan.is_known(value) && slot.kind > NameKind::Vague && !is_call)
            || (!is_call && !is_cut && is_secret(value, slot, bounds))
        {
            let end = if end + 16 < start + JUDGED_BYTES { end } else { end_in(text) };
            scan.hide(slot.from, start..end);
            return end;
        }
    }
    if run_end(near, start, |byte| byte > b' ') == text.len() && may_become_secret(scan, slot) {
        scan.hold(slot.from, start);
    }
    start
}

/// Whether the value that has reached the end of the text could yet turn out to be one.
fn may_become_secret(scan: &Scan, slot: Slot) -> bool {
    let value = &scan.text[slot.start..];
    let is_known = scan.words.iter().any(|word| word.as_bytes().starts_with(value));
    // A prompt can end in anything, as `Password again:` and `Show the token? [y/N]` do.
    let ends_prompt = matches!(value, [.., b':' | b'?' | b']' | b')' | b'>' | b'"' | b'\'']);
    is_known
        || match slot.binding {
            Binding::Near => {
                let is_one_word = pieces(value).count() == 1 && is_plain(value);
                slot.kind > NameKind::Vague
                    && !ends_prompt
                    && value.len() >= 4
                    && !is_one_word
                    && score(value) > -5
            }
            _ if value.len() < MIN_SECRET_CHARS => !ends_prompt,
            _ => !ends_prompt && score(value) > -8 && !is_code(value) && !is_location(value),
        }
}

/// The end of the characters that tokens are made of, without a sentence's full stop.
pub(super) fn token_end(text: &[u8], start: usize) -> usize {
    let end = run_end(text, start, is_in_token);
    end - usize::from(text[start..end].ends_with(b"."))
}

/// The end of a string that `quote` has opened. One with a blank in it ends there.
fn quoted_end(text: &[u8], start: usize, quote: &[u8]) -> usize {
    let mut at = start;
    while at < text.len() && text[at] >= b' ' && !text[at..].starts_with(quote) {
        at +=
            1 + usize::from(text[at] == b'\\' && text.get(at + 1).is_some_and(|&next| next > b' '));
    }
    at
}

/// The end of a value with no quotes, short of the next field and of what closes around it.
pub(super) fn bare_end(text: &[u8], start: usize, is_parameter: bool) -> usize {
    let begins_field = |rest: &[u8]| {
        let name = run_end(&rest[..rest.len().min(32)], 0, |byte| {
            byte.is_ascii_alphabetic() || byte == b'_'
        });
        name >= 2
            && matches!(rest.get(name), Some(b'=' | b':' | b' '))
            && score(&rest[..name]) <= if rest[name] == b'=' { 6 } else { -1 }
    };
    let ends = |at: usize| match text[at..] {
        [..=b' ', ..] | [b'<', b'/', ..] | [b']', b']', b'>', ..] | [b'&', b'&', b' ', ..] => true,
        [b'\\', b'n' | b'r' | b'"' | b'\'', ..] | [b'\\'] => true,
        [b'"' | b'\'' | b'`', ref rest @ ..] => {
            !rest.first().is_some_and(u8::is_ascii_alphanumeric)
        }
        [b'&' | b'#' | b'?', ..] if is_parameter => true,
        [b'&' | b';' | b',', ref rest @ ..] => begins_field(rest),
        _ => false,
    };
    let end = (start..text.len()).find(|&at| ends(at)).unwrap_or(text.len());
    end - text[start..end].iter().rev().take_while(|byte| b",;.)]}>".contains(byte)).count()
}

/// Whether it begins as an expression does: `user.token`, `argv[2]`, `read(fd`, `*out`.
fn is_code(value: &[u8]) -> bool {
    let start = run_end(value, 0, |byte| b"!&*([{$@+-~".contains(&byte));
    let end = run_end(value, start, |byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte));
    let is_followed = matches!(
        value[end..],
        [b'.' | b'(' | b'[' | b'<' | b',' | b';' | b')' | b'}', ..]
            | [b'?' | b'!', b'.', ..]
            | [b':', b':', ..]
            | [b'-' | b'=', b'>', ..]
            | [b'|', b'|', ..]
            | [b'&', b'&', ..]
    );
    (is_followed || (start > 0 && end == value.len())) && score(&value[start..end]) < 8
}

/// Whether it has what only code has, and minified code is full of.
fn has_operators(value: &[u8]) -> bool {
    matches!(value, [.., b'a'..=b'z', b'a'..=b'z', b'a'..=b'z', b'(' | b'['])
        || has_any(value, &["=>", "==", "()", "})", "){", "({", ");", "&&", "||", "this.", "=!"])
}

fn has_any(value: &[u8], marks: &[&str]) -> bool {
    let is_at = |at: usize| marks.iter().any(|mark| value[at..].starts_with(mark.as_bytes()));
    (0..value.len()).any(is_at)
}

/// Whether it has a part of a format string, a regular expression or a version.
fn is_pattern(value: &[u8]) -> bool {
    const MARKS: [&str; 16] = [
        "===", "{{", "{}", "%s", "%d", "%(", "a-z", "A-Z", "0-9", "(?", "[^", "\\d", "\\s", "\\w",
        "\\x", "\\u",
    ];
    let is_version =
        |part: &[u8]| matches!(part, [b'0'..=b'9', b'.', b'0'..=b'9', b'.', b'0'..=b'9']);
    has_any(value, &MARKS) || value.windows(5).any(is_version)
}

/// Whether it has a template's field, as in `${name}` or `{user.id}`.
fn has_field(value: &[u8]) -> bool {
    memchr::memchr_iter(b'{', value).any(|brace| {
        let end =
            run_end(value, brace + 1, |byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
        let is_shells = value[..brace].ends_with(b"$") && end > brace + 1;
        match value.get(end) {
            Some(b'}') => is_shells || score(&value[brace + 1..end]) < 6,
            Some(b':' | b'(' | b'[' | b'!') => {
                end > brace + 2 && (is_shells || score(&value[brace + 1..end]) < 0)
            }
            _ => false,
        }
    })
}

/// What surrounds a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bounds {
    Quotes,
    /// It has none, and nothing follows it on its line.
    LineEnd,
    Other,
}

/// Whether a value that is not known for one is a secret in this place.
pub(super) fn is_secret(value: &[u8], Slot { kind, binding, .. }: Slot, bounds: Bounds) -> bool {
    let value = &value[..value.len().min(JUDGED_BYTES)];
    // The surer the name and the tighter the binding, the less the value has to prove.
    let (mut length, mut bits) = match kind {
        NameKind::Password => (MIN_SECRET_CHARS, 3),
        NameKind::Token => (MIN_SECRET_CHARS + 2, 4),
        NameKind::Key => (12, 6),
        NameKind::Vague => (20, 14),
    };
    if binding <= Binding::Argument {
        (length, bits) = (length.max(12), bits + 4);
    }
    if value.len() < length || value.contains(&b' ') {
        return false;
    }
    let may_be_code = bounds != Bounds::Quotes && binding != Binding::Literal;
    let has_symbols = !value.iter().all(|&byte| is_in_token(byte) || b":%".contains(&byte));
    let has_digits = has(value, u8::is_ascii_digit);
    if !has_digits && (may_be_code || has_symbols) {
        bits += 5;
    }
    let score = score(value);
    // What a person or a password manager makes up can score low, and is no word either.
    let is_made_up = binding >= Binding::Assigned
        && has(value, u8::is_ascii_alphabetic)
        && match kind {
            NameKind::Password if has_symbols => has_digits || score > -10,
            NameKind::Password => has_digits && (!may_be_code || is_mixed(value)),
            NameKind::Token => has_digits && (score >= -2 || (!may_be_code && is_mixed(value))),
            _ => false,
        }
        && !is_plain(value);
    if score < bits && !is_made_up {
        return false;
    }

    let is_id = is_hex(value)
        && (kind == NameKind::Vague || (binding == Binding::Near && value.len() < 16));
    let is_number = !has(value, u8::is_ascii_alphabetic)
        && (value.contains(&b'.') || (kind != NameKind::Password && value.len() < 20));
    let alphanumerics = value.iter().filter(|byte| byte.is_ascii_alphanumeric()).count();
    // The quote before it closed a string, and another begins after it.
    let is_between_strings =
        matches!(value, [b'+' | b',' | b')' | b';', .., b'+' | b',' | b'(' | b':']);
    let is_query = binding == Binding::Argument && value.contains(&b'&') && value.contains(&b'=');
    let is_expression = may_be_code
        && match bounds {
            _ if !has_symbols => {
                score < 30 && (is_code(value) || names_a_secret(value) || value.ends_with(b":"))
            }
            Bounds::LineEnd
                if has(&value[1..], |byte| b"@#%^~".contains(byte)) && !value.contains(&b'"') =>
            {
                score < 5 && is_code(value)
            }
            Bounds::LineEnd => is_code(value) || has_operators(value),
            _ => {
                is_code(value)
                    || has_operators(value)
                    || has(value, |byte| b"()[]{};,?".contains(byte))
            }
        };
    !(is_id
        || is_number
        || is_expression
        || alphanumerics * 5 < value.len() * 2
        || (!value.is_ascii() && kind != NameKind::Password)
        || (has_symbols && (kind == NameKind::Vague || (binding == Binding::Near && score < 15)))
        || (binding == Binding::Near && kind == NameKind::Key && !has_digits)
        || (score < 30 && (is_pattern(value) || is_between_strings || is_query))
        || (score < 20 && !has_digits && names_a_secret(value))
        || memchr::memchr_iter(b'\\', value).count() * 8 > value.len().max(16)
        || has_field(value)
        || is_default(value)
        || is_placeholder(value)
        || is_location(value)
        || is_public(value))
}

/// Whether it has a word such as `Token`, as the name of a variable or a type may.
fn names_a_secret(value: &[u8]) -> bool {
    pieces(value).any(|word| word.len() > 2 && names::kind(word).is_some())
}

/// Whether digits are strewn among its letters, as they are not in `base64Password`.
fn is_mixed(value: &[u8]) -> bool {
    let numbers = pieces(value).filter(|piece| piece[0].is_ascii_digit()).count();
    numbers >= 2 && !value.contains(&b'_')
}
