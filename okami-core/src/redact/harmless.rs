//! Values that are no secret though they stand in the place of one.

use super::random::{is_hex, pieces, score};
use super::text::{has, is_any, is_base64};

/// Values that everyone uses, and that ordinary output is full of. Case, `-`, `_` and a count such
/// as `123` at the end make no difference.
const DEFAULTS: &str = "admin administrator airflow anonymous bar baz changeit changeme database \
    default demo dev development disabled elastic empty enabled example false foo foobar grafana \
    guest keycloak local localhost mariadb minio minioadmin mongo mongodb mypass mypassword \
    mysecret mysecretpassword mysql nil none notsecret null optional oracle pass passwd password \
    placeholder postgres postgresql production pw pwd rabbitmq redacted redis required root \
    rootpassword secret secretkey staging string test testing testpass testpassword testtest todo \
    token true undefined unset user username wordpress xoauthbasic";

/// Words that a sample file has where a secret is to go.
const PLACEHOLDER_WORDS: &str = "change changeme dummy example fake goes here insert invalid mock \
    placeholder redacted replace sample todo xxx xxxx your yours";

pub(super) fn is_default(value: &[u8]) -> bool {
    let is_count = |digits: &[u8]| b"1234567890".starts_with(digits);
    let bare: Vec<u8> = value.iter().copied().filter(|byte| !b"-_".contains(byte)).collect();
    let digits = bare.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (word, count) = bare.split_at(bare.len() - digits);
    is_count(count) && (word.is_empty() || is_any(DEFAULTS, word))
}

/// Whether `value` only says where a secret goes, as `$TOKEN`, `{password}`, `***` and
/// `your-key-here` do.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.: ".contains(byte);
    let is_name = |name: &[u8]| name.iter().all(is_in_name) && score(name) < 10;
    let is_filler = |byte: &&u8| b"xX*.0#_-?".contains(byte);
    let is_template = match value {
        [b'$', b'{' | b'(', ..] | [b'{' | b'#' | b'%', b'{', ..] | [b'<' | b'{', b'%', ..] => {
            score(value) < 25
        }
        [b'{', .., b'}'] | [b'[', .., b']'] | [b'<', .., b'>'] => score(value) < 25,
        [b'<', rest @ ..] => {
            memchr::memchr(b'>', rest).is_some_and(|end| is_name(&rest[..end]) && end > 2)
        }
        [b'%', b's' | b'v' | b'q' | b'r' | b'@'] | [b'%', b'(', .., b')', b's'] => true,
        [b'%', name @ .., b'%'] | [b'@', name @ .., b'@'] | [b'_', b'_', name @ .., b'_', b'_'] => {
            is_name(name)
        }
        // `$ecret9` is a password.
        [b'$', name @ ..] => {
            is_name(name) && !(has(name, u8::is_ascii_digit) && has(name, u8::is_ascii_lowercase))
        }
        _ => false,
    };
    is_template
        || (value.iter().filter(is_filler).count() * 4 >= value.len() * 3 && value != b"x")
        || (value.first_chunk::<4>().is_some_and(|start| is_any("your", start))
            && !has(value, u8::is_ascii_digit))
        || value.ends_with(b"...")
        || value.ends_with("…".as_bytes())
        || (pieces(value).any(|word| is_any(PLACEHOLDER_WORDS, word)) && score(value) < 10)
}

/// Whether it is one word or identifier, which ordinary text could have too: `bookstore`,
/// `created_at`, `s3-backups`. Four words between hyphens are a passphrase.
pub(super) fn is_plain(value: &[u8]) -> bool {
    let is_word = |word: &[u8]| match word {
        [letters @ .., b'0'..=b'9'] | letters => letters.iter().all(u8::is_ascii_alphabetic),
    };
    value.split(|byte| b"_-.".contains(byte)).all(is_word)
        && value.iter().filter(|&&byte| byte == b'-').count() < 3
        && score(value) < 5
}

/// Whether it says where something is: a file, or a URL.
pub(super) fn is_location(value: &[u8]) -> bool {
    const ROOTS: &str = "app data dev etc home mnt opt private root run srv tmp users usr var";
    const ENDINGS: &str =
        "cer conf crt der gpg html jks jpg js json key p12 p8 pem pfx png pub py txt yaml yml";
    let is_words = || value.iter().all(|byte| byte.is_ascii_lowercase() || b"/-_.".contains(byte));
    let dot = memchr::memrchr(b'.', value);
    let Some(slash) = memchr::memchr(b'/', value) else {
        return dot.is_some_and(|dot| is_any(ENDINGS, &value[dot + 1..]));
    };
    match (&value[..slash], &value[slash + 1..]) {
        _ if dot.is_some_and(|dot| is_any(ENDINGS, &value[dot + 1..])) => true,
        (b"~" | b"." | b"..", _) | ([.., b':'], [b'/', ..]) => true,
        // A secret in base64 can begin with a slash too.
        (b"", rest) => {
            let folder = memchr::memchr(b'/', rest).map(|end| &rest[..end]);
            let is_unlike_base64 =
                !has(rest, u8::is_ascii_uppercase) || !rest.iter().copied().all(is_base64);
            is_words() || folder.is_some_and(|first| is_any(ROOTS, first) || is_unlike_base64)
        }
        _ => is_words(),
    }
}

/// Whether it looks random and is public: a digest that names its algorithm, an address on a
/// blockchain, a public key, or an alphabet.
pub(super) fn is_public(value: &[u8]) -> bool {
    const STARTS: [&str; 11] = [
        "sha1-",
        "sha256-",
        "sha384-",
        "sha512-",
        "sha256:",
        "SHA256:",
        "sha256=",
        "arn:",
        "pk_live_",
        "pk_test_",
        "AAAAB3Nza",
    ];
    const ALPHABETS: [&[u8]; 2] = [b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"abcdefghijklmnopqrstuvwxyz"];
    let is_alphabet = || ALPHABETS.iter().all(|one| memchr::memmem::find(value, one).is_some());
    STARTS.iter().any(|start| value.starts_with(start.as_bytes()))
        || value.strip_prefix(b"0x").is_some_and(|number| number.len() <= 40 && is_hex(number))
        || (value.len() >= 52 && is_alphabet())
}
