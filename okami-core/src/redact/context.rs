//! Secrets that have no shape of their own, and are told by where they stand.

use super::shapes::is_random;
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
            && url.get(digits).is_none_or(|byte| b"/?,;)".contains(byte) || url[digits..] == *b".");
        // People leave `/` and `@` in a password unescaped.
        let first_at = run_end(url, first, |byte| byte != b'@');
        let host_end = run_end(url, first_at, |byte| !b"/?#,;".contains(&byte));
        let at = url[first..host_end].iter().rposition(|&byte| byte == b'@').map(|at| first + at);
        match at {
            _ if is_port => {}
            // As in `ssh://git@host:owner/repository.git@v1`.
            Some(at) if url[start..colon].contains(&b'@') && url[first..at].contains(&b'/') => {}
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

/// Where the word from `start` ends.
fn word_end(text: &[u8], start: usize) -> usize {
    run_end(text, start, |byte| is_in_word(byte) && !b",;()".contains(&byte))
}

fn has_digit(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_digit)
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
    let first = run_end(text, name_end, |byte| b"\"'\\]:=>,[ \t".contains(&byte));
    let (between, first_end) = (&text[name_end..first], word_end(text, first));
    let is_option = text[..from].ends_with(b"--");
    let is_quoted = between.last().is_some_and(|last| b"\"'".contains(last));
    if !(is_quoted
        || between.iter().any(|byte| b":=".contains(byte))
        || (is_option && between == b" "))
    {
        return name_end;
    }

    // After a scheme such as `Bearer` come the credentials: one word, or a list of parameters.
    let scheme = &text[first..first_end];
    let second = run_end(text, first_end, |byte| b" \t".contains(&byte));
    let is_known = is_any(&SCHEMES, scheme);
    let could_be_scheme = scheme.len() <= 20 && scheme.first().is_some_and(u8::is_ascii_uppercase);
    let mut end = first_end;
    if second > first_end && (is_known || (could_be_scheme && *name == "authorization")) {
        let start = second + usize::from(text.get(second) == Some(&b'"'));
        end = word_end(text, start);
        let value = &text[start..end];
        let name_length = run_end(value, 0, |byte| byte.is_ascii_alphabetic() || byte == b'_');
        let is_list = value.get(name_length) == Some(&b'=')
            && (value.last() != Some(&b'=')
                || (text.get(end) == Some(&b'"')
                    && name_length + 1 == value.len()
                    && text.get(end + 1).is_some_and(u8::is_ascii_alphanumeric)));
        let sure = !is_placeholder(value)
            && !names::is_default(&String::from_utf8_lossy(value))
            && (is_list
                || (value.len() >= 8 && (is_known || has_digit(value) || is_random(value)))
                || (value.len() >= 4 && is_any(&["basic"], scheme)));
        if sure && is_list {
            end = run_end(text, start, |byte| byte != b'\n' && byte != b'\'');
        }
        if sure || end == text.len() {
            hits.push(Hit { from, secret: start..end, sure });
        }
        if sure || is_known {
            return end;
        }
    }

    let (value, after) = (scheme, text.get(first_end));
    let is_plain = value.iter().all(|&byte| is_base64(byte) || b"_-.~:".contains(&byte));
    let is_code =
        !is_quoted && (between == b" = " || after.is_some_and(|byte| b",;()".contains(byte)));
    let ends_field = after.is_none_or(|byte| b"\n\"'\\".contains(byte));
    let sure = is_plain
        && match value.len() {
            length if AWS_SECRET_NAMES.contains(name) => length == 40,
            length => {
                !is_code
                    && (is_random(value)
                        || (ends_field && (length >= 16 || (length >= 10 && has_digit(value)))))
            }
        };
    if sure || first_end == text.len() {
        hits.push(Hit { from, secret: first..first_end, sure });
    }
    end
}

/// The value in `NAME=value`, as `env` prints it, if the name is a secret's and the value is random.
/// A sample file's `your-key-here` stays. Returns how far it looked.
pub(super) fn assignment(text: &[u8], start: usize, hits: &mut Vec<Hit>) -> usize {
    let is_in_name =
        |byte: &&u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || **byte == b'_';
    let from = start - 1 - text[..start - 1].iter().rev().take(64).take_while(is_in_name).count();
    let first = start + usize::from(matches!(text.get(start), Some(b'"' | b'\'')));
    let end = word_end(text, first);
    let (name, value) = (String::from_utf8_lossy(&text[from..start - 1]), &text[first..end]);
    let is_secret = !names::held_by([(&name, String::from_utf8_lossy(value))]).is_empty();
    let sure =
        is_secret && is_random(value) && !is_placeholder(value) && text.get(end) != Some(&b'(');
    if sure || (end == text.len() && names::is_secret_name(&name)) {
        hits.push(Hit { from, secret: first..end, sure });
    }
    end
}
