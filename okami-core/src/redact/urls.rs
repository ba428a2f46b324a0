//! Passwords and tokens in addresses.

use std::ops::Range;

use super::harmless::{is_default, is_placeholder};
use super::random::{is_random, score};
use super::scan::Scan;
use super::text::{is_any, is_in_token, run_end};

/// A user's name is no longer, with its password, where no `://` says where it begins.
const DSN_BYTES: usize = 256;

fn is_in_url(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'\'' | b'`' | b'<' | b'>' | b'\\')
}

fn ends_user(byte: u8) -> bool {
    matches!(byte, b':' | b'/' | b'?' | b'#' | b'[')
}

/// Whether `value`, which stands where only a password can, is one.
pub(super) fn is_password(value: &[u8]) -> bool {
    !is_placeholder(value) && !is_default(value)
}

/// Whether what stands in the place of a user's name is a token.
fn is_token(user: &[u8]) -> bool {
    let bits = if user.len() < 16 || user.contains(&b'.') { 16 } else { 6 };
    user.len() >= 12 && score(user) >= bits && !is_placeholder(user) && !user.contains(&b'{')
}

/// Hides the password or the token in the URL whose `://` ends at `start`, and the signature
/// that opens a file in the cloud. Other parameters are found by their names.
pub(super) fn url(scan: &mut Scan, start: usize) -> usize {
    let text = scan.text;
    let mut end = start;
    loop {
        end = run_end(text, end, |byte| is_in_url(byte) && byte != b':');
        match text[end..] {
            [b':', b'/', b'/', ..] => break,
            [b':', ..] => end += 1,
            _ => break,
        }
    }
    let (url, from, is_open) = (&text[..end], start.saturating_sub(3), end == text.len());

    let user = start..run_end(url, start, |byte| !ends_user(byte) && byte != b'@');
    let is_token = || is_token(&url[user.clone()]);
    match password(url, start) {
        Some(password) if is_password(&url[password.clone()]) => scan.hide(from, password),
        Some(_) if is_token() => scan.hide(from, user),
        None if url.get(user.end) == Some(&b'@') && is_token() => scan.hide(from, user),
        None if is_open => {
            let colon = run_end(url, start, |byte| !ends_user(byte));
            let so_far = &url[user.clone()];
            if is_token() && url.get(user.end).is_none_or(|&next| next == b':')
                || user.end == end
                    && so_far.len() >= 6
                    && !so_far.contains(&b'.')
                    && score(so_far) > 0
            {
                scan.hold(from, start);
            } else if url.get(colon) == Some(&b':')
                && !is_port(url, colon + 1)
                && !url[colon..].contains(&b'@')
            {
                scan.hold(from, colon + 1);
            }
        }
        _ => {}
    }

    for mark in memchr::memchr2_iter(b'?', b'&', &url[start..]) {
        let name = start + mark + 1;
        let equals = run_end(url, name, |byte| byte.is_ascii_alphabetic() || byte == b'-');
        if url.get(equals) == Some(&b'=')
            && is_any("sig x-amz-signature x-goog-signature", &url[name..equals])
        {
            let last = run_end(url, equals + 1, |byte| is_in_token(byte) || byte == b'%');
            if is_random(&url[equals + 1..last]) {
                scan.hide(from, equals + 1..last);
            } else if last == text.len() {
                scan.hold(from, equals + 1);
            }
        }
    }
    start
}

/// Hides the password in `user:password@tcp(host)`, whose `@` is at `end`.
pub(super) fn dsn(scan: &mut Scan, end: usize) -> usize {
    let before = scan.text[..end].iter().rev().take(DSN_BYTES);
    let from = end - before.take_while(|&&byte| is_in_url(byte)).count();
    let is_colon = |&at: &usize| scan.text[at] == b':' && scan.text[at + 1] != b'/';
    if let Some(colon) = (from..end).find(is_colon)
        && is_password(&scan.text[colon + 1..end])
    {
        scan.hide(from, colon + 1..end);
    }
    end
}

fn is_port(url: &[u8], first: usize) -> bool {
    let digits = run_end(url, first, |byte| byte.is_ascii_digit());
    (1..=5).contains(&(digits - first))
        && url.get(digits).is_none_or(|byte| b"/?,;)".contains(byte) || url[digits..] == *b".")
}

/// Where a password stands in the URL whose `://` ends at `start`.
fn password(url: &[u8], start: usize) -> Option<Range<usize>> {
    let colon = run_end(url, start, |byte| !ends_user(byte));
    let first =
        Some(colon + 1).filter(|&first| url.get(colon) == Some(&b':') && !is_port(url, first))?;
    // People leave `/` and `@` in a password unescaped.
    let first_at = run_end(url, first, |byte| byte != b'@');
    let host_end = run_end(url, first_at, |byte| !b"/?#,;".contains(&byte));
    let at = first + url[first..host_end].iter().rposition(|&byte| byte == b'@')?;
    // As in `ssh://git@host:owner/repository.git@v1`, and `docker://alpine:3@sha256:…`.
    let is_path = url[start..colon].contains(&b'@') && url[first..at].contains(&b'/');
    (!is_path && !url[at..].starts_with(b"@sha256:")).then_some(first..at)
}
