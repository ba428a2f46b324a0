//! Shell integration: each shell's hooks, the scripts that run commands, and their marks. No I/O.
//!
//! Hooks come in after the user's own files, and print marks: OSC 133 sequences that end in a
//! nonce. A command is run by a script that Okami writes, between marks that carry its number.

mod entered;
mod hooks;
mod mark;
mod plain;
mod script;
mod startup;
mod subshell;

use std::path::Path;

pub(crate) use entered::{Entered, Source};
pub(crate) use hooks::{Hooks, export_again, share_line};
pub(crate) use mark::Mark;
pub(crate) use script::{Script, TargetShell};
pub(crate) use startup::Startup;

/// The private key, which is Ctrl-Alt-Shift-F11 to a terminal.
pub(crate) const KEY: &[u8] = b"\x1b[23;8~";

/// Whether the program of this name is a shell, or is known to lead to one.
pub(crate) fn leads_to_shell(name: &str) -> bool {
    const RELAYS: [&str; 9] =
        ["ssh", "docker", "podman", "nerdctl", "kubectl", "oc", "lxc", "sudo", "su"];
    RELAYS.contains(&name) || Dialect::of(name.as_ref()).is_some()
}

/// A family of shells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bash,
    Zsh,
    Fish,
    /// dash and its kin, and any shell that we did not start.
    Posix,
}

impl Dialect {
    /// `None` for a shell that we have no hooks for.
    pub(crate) fn of(shell: &Path) -> Option<Dialect> {
        match shell.file_name()?.to_str()?.split(['-', '.']).next()? {
            "bash" => Some(Dialect::Bash),
            "zsh" => Some(Dialect::Zsh),
            "fish" => Some(Dialect::Fish),
            "sh" | "dash" | "ash" => Some(Dialect::Posix),
            _ => None,
        }
    }

    /// The name of its best known shell.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Dialect::Bash => "bash",
            Dialect::Zsh => "zsh",
            Dialect::Fish => "fish",
            Dialect::Posix => "sh",
        }
    }

    /// The line that runs the script in the private file.
    pub(crate) fn run_line(self) -> &'static str {
        if self == Dialect::Fish { " source $__okami" } else { r#" \. "$__okami""# }
    }

    /// `text` as one word that stands for itself.
    fn quote(self, text: &str) -> String {
        match self {
            Dialect::Fish => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
            // Not '\'', since zsh can be set to read two quotes in a row as one.
            _ => format!("'{}'", text.replace('\'', r#"'"'"'"#)),
        }
    }
}
