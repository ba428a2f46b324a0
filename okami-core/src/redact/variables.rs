//! The secrets that variables hold, and that a command line gives.

use std::collections::BTreeSet;

use memchr::{memchr2, memchr2_iter};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::harmless::{is_default, is_location, is_placeholder, is_plain, is_public};
use super::names::{self, NameKind};
use super::random::{is_hex, is_random, score};
use super::scan::Scan;
use super::values::MIN_SECRET_CHARS;
use super::{headers, shapes, shell_word};

/// A shorter value is not worth hiding even beside its name.
const MIN_NAMED_LEN: usize = 4;

/// The secrets in some variables: the values of those with a secret's name, and what stands in a
/// secret's place inside any value, as the password of a URL does.
pub(crate) fn held_by<N: AsRef<str>, V: AsRef<str>>(
    variables: impl IntoIterator<Item = (N, V)>,
) -> Vec<String> {
    let mut found = Vec::new();
    for (name, value) in variables {
        add(name.as_ref(), value.as_ref().trim(), &mut found);
    }
    found
}

fn add(name: &str, value: &str, found: &mut Vec<String>) {
    if value.starts_with(['{', '['])
        && let Ok(json) = serde_json::from_str(value)
    {
        return add_json(name, &json, found);
    }
    // Most of an environment is paths and words, which need no search.
    let bytes = value.as_bytes();
    let is_address =
        |at: usize| bytes[at..].starts_with(b"://") || bytes[at..].starts_with(b"@tcp(");
    if memchr2(b' ', b';', bytes).is_some() || memchr2_iter(b':', b'@', bytes).any(is_address) {
        found.extend(placed_in(value));
    }
    if !names::is_secret_name(name) {
        return;
    }
    let doubtful = Some(NameKind::Vague).filter(|_| !is_hex(bytes));
    let Some(kind) = names::kind(name.as_bytes()).or(doubtful) else { return };
    let is_webhook = || {
        name.to_ascii_lowercase().contains("webhook")
            && value.split('/').skip(3).any(|part| is_random(part.as_bytes()))
    };
    let is_secret = match kind {
        _ if value.len() < MIN_NAMED_LEN || is_default(bytes) || is_placeholder(bytes) => false,
        _ if is_location(bytes) || is_public(bytes) => is_webhook(),
        // Such as a lifetime or a limit.
        _ if kind < NameKind::Password && value.len() < 12 && value.parse::<f64>().is_ok() => false,
        NameKind::Vague => is_random(bytes) && !value.contains(' '),
        NameKind::Key => {
            value.len() >= MIN_SECRET_CHARS
                && (score(bytes) > 0 || !value.contains([' ', ':', '/', ',']))
        }
        NameKind::Token | NameKind::Password => true,
    };
    if is_secret {
        found.push(value.to_owned());
        // As Docker and npm keep a password.
        let password = headers::basic(bytes).filter(|_| name.ends_with("auth"));
        found.extend(
            password.filter(|one| one.len() >= MIN_NAMED_LEN && !is_default(one.as_bytes())),
        );
    }
}

/// A list's items go by the list's name.
pub(super) fn add_json(name: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => add(name, text.trim(), found),
        Value::Array(items) => items.iter().for_each(|item| add_json(name, item, found)),
        Value::Object(fields) => {
            for (field, value) in fields {
                // As Composer has it: `"github-oauth": {"github.com": "…"}`.
                let is_host =
                    field.contains('.') && value.is_string() && !names::is_secret_name(field);
                add_json(if is_host { name } else { field }, value, found);
            }
        }
        _ => {}
    }
}

/// The secrets in `text` that are known by their context.
pub(super) fn placed_in(text: &str) -> Vec<String> {
    // At the end of a text, a secret could still be growing.
    let text = format!("{text}\n");
    let mut scan = Scan { text: text.as_bytes(), words: &BTreeSet::new(), hits: Vec::new() };
    shapes::find(&mut scan, &mut None);
    let values =
        scan.hits.into_iter().filter(|hit| hit.sure).filter_map(|hit| text.get(hit.secret));
    let readings =
        values.flat_map(|value| [value.into(), percent_decode_str(value).decode_utf8_lossy()]);
    let mut found =
        Vec::from_iter(readings.filter(|value| value.len() >= MIN_NAMED_LEN).map(String::from));
    found.dedup();
    found
}

/// The secrets that a command line has in variables and options, as in `API_TOKEN=… make deploy`.
pub(crate) fn assigned_in(cmd: &str) -> Vec<String> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut read_to = 0;
    let assignments = cmd.match_indices('=').filter_map(|(at, _)| {
        let before = cmd[..at].trim_end_matches(is_in_name);
        let (name, rest) = (&cmd[before.len()..at], &cmd[at + 1..]);
        let begins_word =
            before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '&', '(', '\'', '"']);
        // In small letters it may be code, as `connect(password=given)` is.
        let is_variable = !name.contains(char::is_lowercase) || name.starts_with("--");
        let kind =
            names::kind(name.as_bytes()).filter(|_| begins_word && is_variable && at >= read_to)?;
        let value = match before.chars().next_back() {
            // The quotes are around the name too, and may hold more of a command.
            Some(quote @ ('\'' | '"')) if !rest.starts_with(['\'', '"']) => {
                let value = rest.split([quote, ' ', '\t', '\n', ';']).next()?;
                read_to = at + value.len();
                Some(value.to_owned()).filter(|_| quote == '\'' || !value.contains(['$', '`']))?
            }
            // In `grep 'TOKEN=' file`, the quote closes one.
            Some(quote @ ('\'' | '"')) if rest.starts_with(quote) => return None,
            _ => {
                let word = shell_word::read(rest, &mut |_| None);
                read_to = at + word.length;
                Some(word.text).filter(|_| word.is_whole)?
            }
        };
        // `--key=name` and `--auth=basic` choose something.
        (kind == NameKind::Password || !name.starts_with('-') || !is_plain(value.as_bytes()))
            .then_some((name, value))
    });
    let mut found = held_by(assignments);
    let placed = placed_in(cmd).into_iter();
    // What the shell expands is not what the program gets.
    let placed = Vec::from_iter(
        placed.filter(|value| !value.contains(['$', '`']) && !found.contains(value)),
    );
    found.extend(placed);
    found
}
