//! The rules of the mode `normal`, and what each says when it refuses.

use std::path::Path;

use super::paths::UNKNOWN;
use crate::Error;

const ASK: &str = "ask the person to list it under sandbox.allow in okami.yaml";
const SHOWN_CHARS: usize = 200;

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
pub(super) struct Subject<'a> {
    pub written: &'a str,
    pub path: &'a Path,
    pub cwd: &'a Path,
}

impl Rule {
    pub(super) fn refuse(self, subject: &Subject) -> Error {
        self.refuse_with(
            subject,
            match self {
                Rule::EnvFile => "use .env.example, let the program load it itself",
                Rule::Ssh => "let ssh or git find its keys itself",
                Rule::Aws => "let the AWS tools find it themselves",
                Rule::Credentials | Rule::PrivateKey => "let the program load it itself",
                Rule::Protected => "leave it out",
            },
        )
    }

    pub(super) fn refuse_with(self, subject: &Subject, way_out: &str) -> Error {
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

pub(super) fn refuse_change(subject: &Subject, way_out: &str) -> Error {
    let message = format!(
        "the command would change Okami's own files through {} (rule okami_files); {way_out}",
        subject.describe()
    );
    Error::denied("okami_files", Some(Path::new(&subject.shown_path())), message)
}

impl Subject<'_> {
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
