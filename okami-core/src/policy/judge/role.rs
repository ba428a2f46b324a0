//! What a program does with an argument.

use crate::policy::names::is_listed;

/// In the name of an option or a variable: that its file is written, that it is sent somewhere or
/// shown, and that it is loaded. The first two are whole words.
const WRITTEN: &str = "dest keyout out outfile output save write";
const SENT: &str = "attach body data dump export from in input no post print show upload";
const LOADED: &str =
    "account auth cert conf cred env identit key netrc pass pem secret ssl tls token";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Never a path.
    Text,
    /// Text that takes the place of the first operand, as after `grep -e`.
    Pattern,
    /// A file that does the same, as after `grep -f`.
    PatternFile,
    /// Only its name or existence is used.
    Look,
    /// Only its name is used, by a program such as `ls` that cannot open what is in it.
    List,
    /// A program loads it, and prints none of it.
    Use,
    /// Loaded as an environment file. A file of any other kind would show in error messages.
    Load,
    /// What a container is given of this machine's files.
    Mount,
    /// Put into git, which is nothing new for a file that git tracks.
    Stage,
    /// It may be a path, or hold some.
    Mention,
    /// A URL, which names a file only with `file://`.
    Address,
    Open,
    /// Opened and printed, so that `*` reveals each file that it matches.
    Show,
    /// Made as a folder.
    Make,
    /// Its mode, owner or times are set, or it is written only if it is not there.
    Adjust,
    /// Made, or else overwritten.
    Write,
    Change,
    /// Changed with all that is below it.
    Remove,
    /// The folder that the program moves to.
    Folder,
    /// A shell's script.
    Shell,
    /// Code in another language.
    Code,
}

impl Role {
    /// Whether the file is written, or its entry in its folder is.
    pub(super) fn changes(self) -> bool {
        matches!(self, Role::Make | Role::Adjust | Role::Write | Role::Change | Role::Remove)
    }

    /// Whether a secret in the file is neither shown, copied nor lost.
    pub(super) fn is_harmless(self) -> bool {
        matches!(self, Role::List | Role::Use | Role::Make | Role::Adjust)
    }
}

/// What an unfamiliar program does with the file in an option or a variable of this name.
pub(super) fn role_by_name(name: &str) -> Option<Role> {
    let name = name.to_ascii_lowercase();
    let has_word = |list| name.split(['-', '_', '.']).any(|word| is_listed(list, word));
    if has_word(WRITTEN) {
        Some(Role::Write)
    } else if has_word(SENT) {
        None
    } else {
        LOADED.split(' ').any(|part| name.contains(part)).then_some(Role::Use)
    }
}
