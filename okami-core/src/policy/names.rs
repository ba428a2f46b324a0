//! The built-in rules: which files hold secrets or are Okami's own, by their names.

use std::fs::OpenOptions;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::refusal::Rule;
use super::wildcard;

/// How sure it is that a word means a file's content.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PathUse {
    /// Only the name or the existence of the file is used.
    Name,
    /// An argument with no slash, to a program that may mean anything by it.
    Word,
    /// An argument with a slash, to a program that may mean anything by it.
    Path,
    /// The file is opened.
    Content,
}

/// Okami's own folder in a workspace, and its two files of settings: the shared one, then the local.
pub(super) const STORE: &str = ".okami";
pub(crate) const SETTINGS: [&str; 2] = ["okami.yaml", "okami.local.yaml"];

/// A name with one of these between its dots is that of a file to copy and fill in.
const EXAMPLES: &str =
    "default defaults dist example examples j2 sample schema skel template tmpl tpl";

const CODE_AND_DOCS: &str = "adoc c cc cjs class clj cpp cr cs css cts cxx d dart erb erl ex exs \
    feature fs go groovy h hh hpp hs htm html java jl js jsx kt kts lua m map md mdx mjs ml mm \
    mts nim o php pl pm proto py pyc pyi pyx r rb rbi rbs rs rst scala scss snap so svelte svg \
    swift ts tsx vue zig";

const DATA: &str = "bak cfg conf csv db enc env ini json properties toml txt xml yaml yml";

const PUBLIC_WORDS: &[&str] = &["bundle", "cert", "chain", "crl", "crt", "csr", "dhparam", "root"];

/// Enough for a system's bundle of certificates with a key after it.
const PEM_BYTES: u64 = 1 << 20;

/// Whether a file of this name is `.env` or `.env.*`, and no example or template.
pub(crate) fn is_env_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    (name == ".env" || name.starts_with(".env.")) && !is_example(&name)
}

/// The protected name that a wildcard pattern mostly spells out, as `.en?` does and `.*` does not.
pub(super) fn spelled_by(pattern: &str) -> Option<&'static str> {
    let letters = pattern.chars().filter(|one| !"*?[]\\".contains(*one)).count();
    [".env", ".env.local", ".ssh", ".aws", ".netrc", ".git-credentials"].into_iter().find(|name| {
        letters >= name.len().div_ceil(2).max(3) && wildcard::matches_in_shell(pattern, name)
    })
}

/// The rule for a folder that `path` is, or is in.
pub(super) fn folder_rule(path: &Path) -> Option<Rule> {
    path.iter().find_map(|part| match part {
        _ if part.eq_ignore_ascii_case(".ssh") => Some(Rule::Ssh),
        _ if part.eq_ignore_ascii_case(".aws") => Some(Rule::Aws),
        _ => None,
    })
}

/// The rule for the file at `path`. A name that is also an ordinary word needs a stronger claim.
pub(super) fn file_rule(path: &Path, claim: PathUse) -> Option<Rule> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    if claim == PathUse::Name || is_example(&name) {
        return None;
    }
    let is_opened = claim == PathUse::Content;
    // A pattern that is still here has matched nothing.
    let is_pattern = name.contains(['*', '?']);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let (rule, applies) = match extension {
        _ if is_env_file(name.trim_end_matches('*')) => (Rule::EnvFile, true),
        _ if name == ".netrc" || name == ".git-credentials" => (Rule::Credentials, true),
        _ if name == "credentials" => {
            (Rule::Credentials, is_opened || claim == PathUse::Path && path.exists())
        }
        "key" => (Rule::PrivateKey, is_opened && !is_pattern || path.exists()),
        "pem" if path.exists() => (Rule::PrivateKey, may_hold_private_key(path)),
        "pem" => (Rule::PrivateKey, !is_pattern && sounds_private(&name, is_opened)),
        _ if name.starts_with("credentials.") && !is_listed(CODE_AND_DOCS, extension) => {
            (Rule::Credentials, is_opened || is_listed(DATA, extension) || path.exists())
        }
        _ => return None,
    };
    (applies && !path.is_dir()).then_some(rule)
}

/// Whether the name alone, of a file that is not on this machine, is a secret's.
pub(super) fn is_protected_name(path: &Path) -> bool {
    folder_rule(path).or_else(|| file_rule(path, PathUse::Content)).is_some()
}

/// Whether there is a `.pub` file at `path`, with no private key in it.
pub(super) fn is_public_key(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "pub")
        && file_rule(path, PathUse::Content).is_none()
        && !may_hold_private_key(path)
}

/// Whether `word` is one of the words of `list`.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|one| one == word)
}

fn is_example(name: &str) -> bool {
    // `.env.dist.local` holds what its example leaves blank, and `api.example.com.key` is a real key.
    let mut parts = name.rsplit('.').skip_while(|part| is_listed(DATA, part) || *part == "md");
    parts.next().is_some_and(|part| is_listed(EXAMPLES, part)) || name == ".env.d.ts"
}

/// For a `.pem` that is not there to be read.
fn sounds_private(name: &str, is_opened: bool) -> bool {
    if name.contains("pub") {
        return false;
    }
    let sounds_public = PUBLIC_WORDS.iter().any(|word| name.contains(word))
        || name.split(['.', '-', '_']).any(|word| word == "ca");
    name.contains("key") || name.contains("priv") || is_opened && !sounds_public
}

fn may_hold_private_key(path: &Path) -> bool {
    // Opening a FIFO or a device can have effects, and the flag covers a swap after the test.
    if !path.is_file() {
        return true;
    }
    let mut start = Vec::new();
    let opened = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    opened.and_then(|file| file.take(PEM_BYTES).read_to_end(&mut start)).is_err()
        || memchr::memmem::find(&start, b"PRIVATE KEY").is_some()
}
