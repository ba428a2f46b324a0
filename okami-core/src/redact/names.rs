//! Telling from a variable's name and value whether it holds a secret.

use super::shapes::is_random;
use super::{LEAST_CHARS, context, is_base64};

/// A name is a secret's if one of its words is one of these,
const WORDS: [&str; 9] = ["KEYS", "PW", "PWD", "PAT", "AUTH", "SALT", "COOKIE", "JWT", "WEBHOOK"];
/// or ends in one of these, as `PGPASSWORD` does,
const ENDINGS: [&str; 11] = [
    "SECRET",
    "SECRETS",
    "TOKEN",
    "PASS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "KEY",
    "AUTHORIZATION",
];
/// but for these,
const HARMLESS: [&str; 7] =
    ["BYPASS", "COMPASS", "ASKPASS", "MONKEY", "HOTKEY", "TURKEY", "PUBKEY"];
/// and unless its last word says that it is only about one.
const ABOUT: [&str; 31] = [
    "FILE",
    "PATH",
    "DIR",
    "NAME",
    "USER",
    "USERNAME",
    "EMAIL",
    "HOST",
    "DOMAIN",
    "ENDPOINT",
    "URL",
    "URI",
    "TYPE",
    "MODE",
    "METHOD",
    "PROVIDER",
    "BACKEND",
    "ALGORITHM",
    "ISSUER",
    "AUDIENCE",
    "HEADER",
    "PREFIX",
    "ENABLED",
    "REQUIRED",
    "TTL",
    "TIMEOUT",
    "EXPIRY",
    "LIFETIME",
    "LIMIT",
    "LENGTH",
    "REGION",
];
/// Values that everyone uses, and that ordinary output is full of.
const DEFAULTS: [&str; 24] = [
    "postgres",
    "postgresql",
    "changeme",
    "changeit",
    "password",
    "password1",
    "password123",
    "12345678",
    "123456789",
    "administrator",
    "development",
    "production",
    "localhost",
    "required",
    "disabled",
    "undefined",
    "placeholder",
    "minioadmin",
    "rabbitmq",
    "wordpress",
    "keycloak",
    "database",
    "notsecret",
    "testtest",
];

/// Whether a variable of this name is one that holds or opens a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let upper = name.to_ascii_uppercase();
    let words: Vec<&str> =
        upper.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_secret = |word: &&str| {
        !HARMLESS.contains(word)
            && (WORDS.contains(word) || ENDINGS.iter().any(|end| word.ends_with(end)))
    };
    match words[..] {
        ["PWD"] | ["GIT", "CONFIG", "KEY"] => false,
        // Whoever knows a webhook's address can use it.
        [.., "WEBHOOK", "URL"] => true,
        [.., last] if ABOUT.contains(&last) => false,
        [.., "PUBLIC" | "PUBLISHABLE" | "PUB", "KEY"] => false,
        _ => words.iter().any(is_secret),
    }
}

pub(super) fn is_default(value: &str) -> bool {
    let bare = value.replace(['-', '_'], "");
    DEFAULTS.iter().any(|default| default.eq_ignore_ascii_case(&bare))
}

/// A secret in base64 can begin with a slash too.
fn is_path(value: &str) -> bool {
    const ROOTS: [&str; 12] = [
        "Users", "etc", "home", "mnt", "opt", "private", "root", "run", "srv", "tmp", "usr", "var",
    ];
    const ENDINGS: [&str; 9] =
        [".json", ".pem", ".key", ".crt", ".p12", ".pfx", ".txt", ".yaml", ".yml"];
    let is_words = value.chars().all(|c| c.is_ascii_lowercase() || "/-_.".contains(c));
    match value.split_once('/') {
        _ if ENDINGS.iter().any(|ending| value.ends_with(ending)) => true,
        Some(("~" | "." | "..", _)) => true,
        Some(("", rest)) => {
            let has_folder = rest.split_once('/').is_some_and(|(first, _)| ROOTS.contains(&first));
            let is_lower = !rest.contains(char::is_uppercase);
            is_words
                || has_folder
                || (rest.contains('/') && (is_lower || !rest.bytes().all(is_base64)))
        }
        Some(_) => is_words,
        None => false,
    }
}

/// The secrets in some variables: the values of those with a secret's name, and URLs' passwords.
pub(crate) fn held_by<N: AsRef<str>, V: AsRef<str>>(
    variables: impl IntoIterator<Item = (N, V)>,
) -> Vec<String> {
    let mut found = Vec::new();
    for (name, value) in variables {
        let (value, mut hits) = (value.as_ref().trim(), Vec::new());
        for (at, _) in value.match_indices("://") {
            context::url(value.as_bytes(), at + 3, &mut hits);
        }
        let in_urls =
            hits.into_iter().filter(|hit| hit.sure).filter_map(|hit| value.get(hit.secret));
        let whole = Some(value).filter(|_| is_secret_name(name.as_ref()) && !is_path(value));
        let worth_hiding = |one: &&str| one.chars().count() >= LEAST_CHARS && !is_default(one);
        found.extend(in_urls.chain(whole).filter(worth_hiding).map(str::to_owned));
    }
    found
}

/// The secrets that a command line gives to variables, as in `API_TOKEN=… make deploy`.
pub(crate) fn assigned_in(cmd: &str) -> Vec<String> {
    let assignments = cmd.match_indices('=').filter_map(|(at, _)| {
        let before = cmd[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let (name, rest) = (&cmd[before.len()..at], &cmd[at + 1..]);
        let begins_word =
            before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '&', '(', '\'', '"']);
        if !begins_word || !is_secret_name(name) {
            return None;
        }
        let bare = || rest.split(|c: char| c.is_whitespace() || ";&|()<>'\"\\".contains(c)).next();
        let (value, is_literal) = match rest.split_at_checked(1) {
            // In `grep 'TOKEN=' file`, the quote closes one.
            Some((quote @ ("'" | "\""), _)) if before.ends_with(quote) => return None,
            Some((quote @ ("'" | "\""), quoted)) => (quoted.split(quote).next()?, quote == "'"),
            _ => (bare()?, before.ends_with('\'')),
        };
        // In small letters it may be code, as `sorted(key=itemgetter)` is.
        let is_variable = !name.contains(char::is_lowercase)
            || (name.contains('_') && is_random(value.as_bytes()));
        (is_variable && (is_literal || !value.contains(['$', '`'])) && !value.starts_with('$'))
            .then_some((name, value))
    });
    held_by(assignments)
}
