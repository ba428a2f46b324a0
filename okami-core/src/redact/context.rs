//! Secrets that have no shape of their own, and are told by where they stand.

use super::{Hit, is_base64, names, run_end};

const QUERY_NAMES: [&str; 9] = [
    "password",
    "passwd",
    "token",
    "access_token",
    "private_token",
    "api_key",
    "apikey",
    "secret",
    "client_secret",
];
const FIELD_NAMES: [&str; 8] = [
    "authorization",
    "api-key",
    "api-token",
    "auth-token",
    "access-token",
    "private-token",
    "security-token",
    "vault-token",
];
const AWS_SECRET_NAMES: [&str; 2] = ["secret_access_key", "secretaccesskey"];
const SCHEMES: [&str; 7] = ["bearer", "basic", "token", "bot", "apikey", "key", "negotiate"];

fn is_any(names: &[&str], word: &[u8]) -> bool {
    names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word))
}

fn is_in_word(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'\'' | b'`' | b'<' | b'>' | b'\\')
}

/// Whether `value` only says where a secret goes, as `$TOKEN`, `{password}` and `***` do.
fn is_placeholder(value: &[u8]) -> bool {
    match value {
        [b'$', name @ ..] => {
            let is_all =
                |case: fn(&u8) -> bool| name.iter().all(|byte| case(byte) || *byte == b'_');
            matches!(name, [b'{' | b'(', ..])
                || is_all(u8::is_ascii_lowercase)
                || is_all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        }
        [b'{', .., b'}'] | [b'{', b'{', ..] | [b'#', b'{', ..] | [b'[', .., b']'] | b"%s" => true,
        _ => value.iter().all(|&byte| byte == b'*'),
    }
}

/// The password, and secret parameters, of the URL whose `://` ends at `start`.
pub(super) fn url(text: &[u8], start: usize, hits: &mut Vec<Hit>) {
    let in_url = |&at: &usize| is_in_word(text[at]) && !text[at..].starts_with(b"://");
    let end = start + (start..text.len()).take_while(in_url).count();
    let (url, from, is_open) = (&text[..end], start.saturating_sub(3), end == text.len());

    let colon = run_end(url, start, |byte| !b":/?#[".contains(&byte));
    if url.get(colon) == Some(&b':') {
        let first = colon + 1;
        let digits = run_end(url, first, |byte| byte.is_ascii_digit());
        let is_port = (1..=5).contains(&(digits - first))
            && url
                .get(digits)
                .is_none_or(|byte| b"/?#,;)".contains(byte) || url[digits..] == *b".");
        // People leave `/` and `@` in a password unescaped.
        let first_at = run_end(url, first, |byte| byte != b'@');
        let host_end = run_end(url, first_at, |byte| !b"/?#,;".contains(&byte));
        let at = url[first..host_end].iter().rposition(|&byte| byte == b'@').map(|at| first + at);
        match at {
            _ if is_port => {}
            Some(at) if is_placeholder(&url[first..at]) || url[at..].starts_with(b"@sha256:") => {}
            Some(at) => hits.push(Hit { from, secret: first..at, sure: true }),
            None if is_open => hits.push(Hit { from, secret: first..end, sure: false }),
            None => {}
        }
    }

    for mark in memchr::memchr2_iter(b'?', b'&', &url[start..]) {
        let name = start + mark + 1;
        let equals = run_end(url, name, |byte| byte.is_ascii_alphabetic() || byte == b'_');
        if url.get(equals) == Some(&b'=') && is_any(&QUERY_NAMES, &url[name..equals]) {
            let last = run_end(url, equals + 1, |byte| !b"?&#,;)".contains(&byte));
            let value = &url[equals + 1..last];
            let sure = value.len() >= super::LEAST_CHARS && !is_placeholder(value);
            if sure || last == text.len() {
                hits.push(Hit { from, secret: equals + 1..last, sure });
            }
        }
    }
}

/// The value of the header or setting whose name ends at `name_end`. Returns how far it looked.
pub(super) fn field(text: &[u8], name_end: usize, hits: &mut Vec<Hit>) -> usize {
    let name_start = |name: &str| {
        let start = name_end.checked_sub(name.len())?;
        is_any(&[name], &text[start..name_end]).then_some(start)
    };
    let mut known = FIELD_NAMES.iter().chain(&AWS_SECRET_NAMES);
    let Some((name, from)) = known.find_map(|name| Some((name, name_start(name)?))) else {
        return name_end;
    };
    let mut start = run_end(text, name_end, |byte| b"\"'\\]:=>,[ \t".contains(&byte));
    if start == name_end {
        return name_end;
    }
    let word_end = |start| run_end(text, start, |byte| is_in_word(byte) && !b",;)".contains(&byte));
    let (mut end, mut scheme) = (word_end(start), &[][..]);
    if is_any(&SCHEMES, &text[start..end]) && text.get(end) == Some(&b' ') {
        scheme = &text[start..end];
        start = run_end(text, end, |byte| byte == b' ');
        end = word_end(start);
    }
    let value = &text[start..end];
    let is_plain = value.iter().all(|&byte| is_base64(byte) || b"_-.~:".contains(&byte));
    let is_mixed =
        value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic);
    // Without a colon or an equals sign, this may be prose.
    let is_assigned = text[name_end..start].iter().any(|byte| b":=".contains(byte));
    let sure = match value.len() {
        length if AWS_SECRET_NAMES.contains(name) => length == 40 && is_plain,
        _ if is_placeholder(value) || names::is_default(&String::from_utf8_lossy(value)) => false,
        length if is_assigned && !scheme.is_empty() => {
            length >= 8 || (is_any(&["basic"], scheme) && length >= 4)
        }
        length => {
            is_plain
                && ((length >= 16 && is_mixed)
                    || (length >= 24 && value.iter().all(u8::is_ascii_alphanumeric)))
        }
    };
    if sure || (end == text.len() && (is_assigned || is_mixed)) {
        hits.push(Hit { from, secret: start..end, sure });
    }
    end
}
