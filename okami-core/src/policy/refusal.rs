//! The rules of the mode `normal`, and what each says when it refuses.

use std::path::Path;

use super::paths::UNKNOWN;
use crate::Error;

const ASK: &str = "ask the person, who can approve a call with escalate or list the file under sandbox.allow in okami.yaml";
const SHOWN_CHARS: usize = 200;
/// With `grep -o`, this prints the names in an environment file and none of the values.
const NAMES_PATTERN: &str = "^[A-Z_][A-Z0-9_]*=";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    EnvFile,
    Ssh,
    Aws,
    Credentials,
    PrivateKey,
    Protected,
}

/// A path in a message.
pub(super) struct RefusedPath<'a> {
    pub written: &'a str,
    pub path: &'a Path,
    pub cwd: &'a Path,
    /// Whether `cwd` is where the command starts.
    pub is_at_start: bool,
}

impl Rule {
    /// For a command that would show the file or copy it out.
    pub(super) fn refuse(self, subject: &RefusedPath) -> Error {
        let way_out = match (self, subject.for_shell()) {
            (Rule::EnvFile, Some(file)) if subject.path.is_file() => format!(
                "in a POSIX shell load it with `set -a; . {file}; set +a` before the command that needs it, list its names with `grep -o '{NAMES_PATTERN}' {file}`"
            ),
            (Rule::EnvFile | Rule::Credentials, _) => "let the program load it itself".into(),
            (Rule::Ssh, _) => "let ssh or git find its keys itself or name one with -i".into(),
            (Rule::Aws, _) => "let the AWS tools find it themselves".into(),
            (Rule::PrivateKey, _) => "give its path to the program that uses it".into(),
            (Rule::Protected, _) => "leave it out".into(),
        };
        self.refuse_with(subject, &way_out)
    }

    /// For a command that would overwrite, change or remove it.
    pub(super) fn refuse_loss(self, subject: &RefusedPath) -> Error {
        self.refuse_with(subject, "what it holds could be lost, so leave it out, use another name")
    }

    pub(super) fn refuse_with(self, subject: &RefusedPath, way_out: &str) -> Error {
        let (rule, what) = match self {
            Rule::EnvFile => ("env_file", "is an environment file, which may hold secrets"),
            Rule::Ssh => ("ssh", "is in or at a .ssh folder"),
            Rule::Aws => ("aws", "is in or at a .aws folder"),
            Rule::Credentials => ("credentials", "is a credentials file"),
            Rule::PrivateKey => ("private_key", "may hold a private key"),
            Rule::Protected => ("protected", "matches sandbox.protect"),
        };
        let message = format!("{} {what} (rule {rule}); {way_out}, or {ASK}", subject.describe());
        Error::denied(rule, Some(Path::new(&subject.shown_path())), message)
    }
}

pub(super) fn refuse_change(subject: &RefusedPath, way_out: &str) -> Error {
    let message = format!(
        "the command would change Okami's own files through {} (rule okami_files); {way_out}",
        subject.describe()
    );
    Error::denied("okami_files", Some(Path::new(&subject.shown_path())), message)
}

pub(super) fn refuse_home(subject: &RefusedPath) -> Error {
    let message = format!(
        "the command would remove the home folder, or all in it, through {} (rule home); name only what should go",
        subject.describe()
    );
    Error::denied("home", Some(Path::new(&subject.shown_path())), message)
}

/// `text` as one word of a command that a message suggests, if it can stand there.
pub(super) fn quoted(text: &str) -> Option<String> {
    let is_shown =
        text.len() <= SHOWN_CHARS && !text.contains(|one: char| one.is_control() || one == '`');
    let is_plain = text.chars().all(|one| one.is_alphanumeric() || "._-/".contains(one));
    is_shown
        .then(|| if is_plain { text.into() } else { format!("'{}'", text.replace('\'', "'\\''")) })
}

impl RefusedPath<'_> {
    /// A path that leads to it from where the command starts. `.` looks on `PATH` for a bare name.
    fn for_shell(&self) -> Option<String> {
        match self.path.strip_prefix(self.cwd) {
            Ok(below) if self.is_at_start => quoted(&format!("./{}", below.to_str()?)),
            _ => quoted(self.path.to_str()?),
        }
    }

    fn shown_path(&self) -> String {
        let path = self.path.to_string_lossy();
        path.rsplit_once("/\0/").map_or(&*path, |(_, known)| known).replace(UNKNOWN, "*")
    }

    fn describe(&self) -> String {
        let written: String =
            self.written.replace(UNKNOWN, "*").chars().take(SHOWN_CHARS).collect();
        let path = self.shown_path();
        if self.cwd.join(&written) == self.path || path == written {
            format!("{written:?}")
        } else {
            format!("{written:?} ({path:?})")
        }
    }
}
