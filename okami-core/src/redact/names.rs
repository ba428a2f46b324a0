//! Telling from a name whether its value is a secret.

use super::random::pieces;
use super::text::is_any;

/// How surely a name is a secret's, from the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameKind {
    /// `key` alone, or `AUTH_SERVER`. Most values are no secret.
    Vague,
    /// `STRIPE_KEY`, `salt` or `PASSWORD_ADMIN`. Some are not.
    Key,
    /// A token, an API key or the like, which a machine has made.
    Token,
    /// A person may have made it up.
    Password,
}

/// What can run into `pass` in a password's name, unlike the start of `bypass`.
const BEFORE_PASS: &str = "admin app auth bind db ftp key mail mysql pg proxy redis require root \
    smtp ssh store user";
/// What makes a key a secret beyond doubt.
const SECRET_KEYS: &str = "access account admin api app application auth client consumer \
    decryption deploy encryption hmac license master priv private secret service shared signing \
    subscription";
/// What makes a token a place in a list, or a guard against doing something twice.
const OTHER_TOKENS: &str = "change continuation idempotency lock next page pagination request \
    sequence starting update";
/// What makes a key no secret.
const OTHER_KEYS: &str = "cache column composite config continuation dedup dedupe field foreign \
    gpg group host idempotence idempotency index item lock lookup map meta next object page \
    pagination partition primary prop property pub public publishable query range record recv \
    routing row shard site sort tag translation unique";
/// Last words that change nothing, as in `SECRET_KEY_BASE`.
const NEUTRAL: &str = "b base bytes data dev hex live local new old plain prod production raw \
    staging str string test text v val value";
/// Last words that say that it is only about a secret.
const ABOUT: &str = "address algorithm arn audience backend checksum class commit count digest \
    dir domain email enabled endpoint error etag expiry field file fingerprint format hash header \
    host id ids issuer label length lifetime limit message method mode name names nonce path pattern \
    policy prefix provider ref regex region required sha size timeout timestamp ttl type uri url user \
    username uuid version";

fn kind_of_word(word: &[u8]) -> Option<NameKind> {
    // Its end in small letters, which is longer than any word below.
    let (end, mut buffer) = (&word[word.len().saturating_sub(16)..], [0; 16]);
    buffer.iter_mut().zip(end).for_each(|(small, letter)| *small = letter.to_ascii_lowercase());
    let word = &buffer[..end.len()];
    let ends_in = |ends: &[&str]| ends.iter().any(|end| word.ends_with(end.as_bytes()));
    Some(match word {
        b"pass" | b"pw" => NameKind::Password,
        [start @ .., b'p', b'a', b's', b's'] if is_any(BEFORE_PASS, start) => NameKind::Password,
        b"bearer" | b"credentials" | b"creds" | b"jwt" | b"pat" | b"psk" | b"secrets" => {
            NameKind::Token
        }
        b"cookie" | b"keys" | b"passwords" | b"pepper" | b"salt" | b"tokens" | b"webhook" => {
            NameKind::Key
        }
        // These only end in the same letters as those below.
        b"donkey" | b"hockey" | b"hotkey" | b"monkey" | b"oldpwd" | b"pubkey" | b"publickey"
        | b"turkey" => return None,
        // As `PGPASSWORD` does.
        _ if ends_in(&["password", "passwd", "passphrase", "passcode", "pwd"]) => {
            NameKind::Password
        }
        _ if ends_in(&["secret", "token", "credential", "authorization"]) => NameKind::Token,
        _ if ends_in(&["apikey", "accesskey", "secretkey", "privatekey"]) => NameKind::Token,
        _ if ends_in(&["key", "auth"]) => NameKind::Key,
        _ => return None,
    })
}

/// The words of `name`, if one of them has a kind. Most names are ruled out here.
fn words_if_secret(name: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
    let words = || pieces(name).filter(|piece| piece[0].is_ascii_alphabetic());
    words().any(|word| kind_of_word(word).is_some()).then(words)
}

/// The kind of a name in any style, such as `DB_PASSWORD`, `apiKey` or `X-Auth-Token`.
pub(super) fn kind(name: &[u8]) -> Option<NameKind> {
    // From the end: the last word that counts, and the two before it.
    let (mut words, mut elsewhere, mut count): ([&[u8]; 3], _, _) = ([b""; 3], None, 0);
    for word in words_if_secret(name)? {
        // `SubjectFromToken` is a subject.
        if is_any("from", word) && is_any("id name subject user", words[0]) {
            return None;
        }
        if count == 0 || !is_any(NEUTRAL, word) {
            elsewhere = elsewhere.max(last_word(words));
            words = [word, words[0], words[1]];
        }
        count += 1;
    }
    let [last, before, _] = words;
    match last_word(words) {
        Some(_) if name == b"PWD" => None,
        Some(NameKind::Key) if count == 1 && is_any("key keys", last) => Some(NameKind::Vague),
        Some(kind) => Some(kind),
        // Whoever knows a webhook's address can use it, and Vault calls a password so.
        None if is_any("webhook", before) && is_any("url", last) => Some(NameKind::Key),
        None if is_any("secret", before) && is_any("id", last) => Some(NameKind::Key),
        None if is_any(ABOUT, last) || is_any("key token", last) => None,
        None => elsewhere
            .map(|kind| if kind >= NameKind::Token { NameKind::Key } else { NameKind::Vague }),
    }
}

/// The kind of a name that ends in these words, given from the last.
fn last_word([last, before, earlier]: [&[u8]; 3]) -> Option<NameKind> {
    match kind_of_word(last)? {
        NameKind::Key | NameKind::Token if is_any("key keys token", last) => match before {
            _ if is_any("public", earlier) && is_any("key", before) => None,
            _ if is_any("token", last) => {
                (!is_any(OTHER_TOKENS, before)).then_some(NameKind::Token)
            }
            _ if is_any(OTHER_KEYS, before) => None,
            _ if is_any(SECRET_KEYS, before) => Some(NameKind::Token),
            _ => Some(NameKind::Key),
        },
        kind => Some(kind),
    }
}

/// Whether a variable of this name may hold or open a secret. That takes in more than has a kind,
/// since a `GPG_KEY` can be a key's id or the key itself.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let Some(words) = words_if_secret(name.as_bytes()) else { return false };
    kind(name.as_bytes()).is_some()
        || match Vec::from_iter(words)[..] {
            [.., before, last] if is_any("key", last) => {
                !is_any("config pub public publishable", before)
            }
            [.., before, last] if is_any("id", last) => kind_of_word(before).is_some(),
            _ => false,
        }
}
