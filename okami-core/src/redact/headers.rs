//! Credentials in HTTP's headers: after a scheme such as `Bearer`, and in cookies.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::beside::{Bounds, bare_end, is_secret};
use super::names::{self, NameKind};
use super::random::{JUDGED_BYTES, is_random};
use super::scan::{Binding, Scan, Slot};
use super::text::{is_any, is_in_token, run_end};

pub(super) const SCHEMES: &str = "apikey basic bearer bot digest key negotiate oauth token";

/// The `user:password` that `Basic` and Docker have in base64.
pub(super) fn basic(encoded: &[u8]) -> Option<String> {
    let decoded = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    Some(decoded.split_once(':')?.1.to_owned())
}

/// If `slot` begins with a scheme, hides what follows that, and returns how far it has looked.
pub(super) fn credentials(scan: &mut Scan, slot: Slot, name: &[u8]) -> Option<usize> {
    let (text, first) = (scan.text, slot.start);
    let near = &text[..text.len().min(first + JUDGED_BYTES)];
    let first_end = run_end(near, first, |byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let second = run_end(near, first_end, |byte| matches!(byte, b' ' | b'\t'));
    let scheme = &text[first..first_end];
    let is_header = name.last_chunk::<9>().is_some_and(|end| is_any("orization", end));
    let could_be_scheme = matches!(scheme, [b'A'..=b'Z', ..]) && scheme.len() <= 20;
    let is_known = is_any(SCHEMES, scheme) && slot.binding > Binding::Near;
    if second == first_end || !(is_known || (is_header && could_be_scheme && !is_random(scheme))) {
        return None;
    }

    let start = second + usize::from(text.get(second) == Some(&b'"'));
    let near = &text[..text.len().min(start + JUDGED_BYTES)];
    let word = &text[start..bare_end(near, start, false)];
    let name_end = run_end(near, start, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_list = is_header
        && name_end > start
        && matches!(text[name_end..], [b'=', b'"', next, ..] | [b'=', next, ..] if next.is_ascii_alphanumeric());
    let binding =
        if is_header || is_any("bearer", scheme) { Binding::Literal } else { Binding::Argument };
    let slot = Slot { start, kind: NameKind::Token, binding, ..slot };
    let end = if is_list {
        run_end(text, start, |byte| byte >= b' ' && byte != b'\'')
    } else if scan.is_known(word)
        || is_secret(word, slot, Bounds::Other)
        || (is_any("basic", scheme) && basic(word).is_some())
    {
        bare_end(text, start, false)
    } else {
        if start + word.len() == text.len() {
            scan.hold(slot.from, start);
        }
        return Some(second);
    };
    scan.hide(slot.from, start..end);
    Some(end)
}

/// Hides the sessions and tokens among the cookies from `start` on.
pub(super) fn cookies(scan: &mut Scan, from: usize, start: usize) -> usize {
    let text = scan.text;
    let mut at = start;
    loop {
        let name = run_end(text, at, |byte| matches!(byte, b' ' | b';'));
        let equals = run_end(text, name, |byte| is_in_token(byte) && byte != b'=');
        if text.get(equals) != Some(&b'=') {
            return equals;
        }
        at = run_end(text, equals + 1, |byte| is_in_token(byte) || b"%:|".contains(&byte));
        let name = text[name..equals].to_ascii_lowercase();
        let is_session = name.ends_with(b"sid") || memchr::memmem::find(&name, b"sess").is_some();
        if is_session || names::kind(&name).is_some() {
            let slot =
                Slot { from, start: equals + 1, kind: NameKind::Token, binding: Binding::Literal };
            if is_secret(&text[slot.start..at], slot, Bounds::Quotes) {
                scan.hide(from, slot.start..at);
            } else if at == text.len() {
                scan.hold(from, slot.start);
            }
        }
    }
}
