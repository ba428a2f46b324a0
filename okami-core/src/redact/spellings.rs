//! How programs print a value that has special characters.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// `value` as it is, and as it stands in a string of JSON, Python, a shell or XML, or in a URL.
pub(super) fn spellings(value: &str) -> BTreeSet<String> {
    let mut all = BTreeSet::from([value.to_owned()]);
    let in_url = utf8_percent_encode(value, IN_URL).to_string();
    if in_url == value {
        return all;
    }
    all.extend([in_url.replace("%20", "+"), in_url.replace("%2F", "/"), in_url]);
    all.insert(value.replace('/', "\\/"));
    if value.bytes().all(super::text::is_in_token) {
        return all;
    }
    let json = escaped(value, "\\\"");
    all.extend([
        // Python's JSON, Go's, and JSON inside JSON.
        as_utf16(&json, |c| !c.is_ascii()),
        as_utf16(&json, |c| "<>&".contains(c)),
        escaped(&json, "\\\""),
        json,
        // Python's `repr`, in either quotes.
        escaped(value, "\\"),
        escaped(value, "\\'"),
        // `export -p`, `set -x` and `printf %q`.
        escaped(value, "\\\"$`"),
        value.replace('\'', r"'\''"),
        value.replace('\'', r#"'"'"'"#),
        escaped(value, " !\"$&'()*,;<>?[\\]^`{|}"),
        // YAML and SQL, then Compose and make.
        value.replace('\'', "''"),
        value.replace('$', "$$"),
        value
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace('"', "&quot;"),
    ]);
    all
}

/// With a backslash before each of `special`.
fn escaped(value: &str, special: &str) -> String {
    value.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn as_utf16(value: &str, is_special: fn(char) -> bool) -> String {
    let spell = |c: char| match is_special(c) {
        true => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => c.to_string(),
    };
    value.chars().map(spell).collect()
}
