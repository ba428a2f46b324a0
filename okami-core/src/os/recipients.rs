//! Choosing whom in a process group a signal is for.
//!
//! USR1, USR2 and HUP are messages to a program that asked for them, and would kill the shells and
//! filters around it. So where there is such a program, only those that asked get them.

use std::path::{Path, PathBuf};

use nix::sys::signal::Signal as OsSignal;

use super::entry::ProcessEntry;

const SHELLS: [&str; 8] = ["bash", "sh", "dash", "zsh", "ksh", "mksh", "ash", "fish"];
/// Shells that have a handler for HUP whether or not the script set a trap.
const ALWAYS_CATCH_HUP: [&str; 4] = ["zsh", "ksh", "mksh", "fish"];

/// A living member of the group, and whether it handles the signal.
pub(super) struct Member {
    pub entry: ProcessEntry,
    pub program: Option<PathBuf>,
    pub catches: bool,
    /// The signal is blocked, as in a program that takes it from `sigwait` or a `signalfd`.
    pub blocks: bool,
}

pub(super) fn is_message(signal: OsSignal) -> bool {
    matches!(signal, OsSignal::SIGUSR1 | OsSignal::SIGUSR2 | OsSignal::SIGHUP)
}

/// The `members` that get a message signal, oldest first. `None` for the whole group.
pub(super) fn choose(members: &[Member], signal: OsSignal) -> Option<Vec<&ProcessEntry>> {
    let (shells, programs): (Vec<&Member>, Vec<&Member>) =
        members.iter().partition(|member| member.runs(&SHELLS));
    let mut chosen = programs.clone();
    chosen.retain(|program| program.catches || program.blocks);
    if !chosen.is_empty() {
        chosen.extend(shells.into_iter().filter(|shell| shell.has_trap(signal)));
    } else if signal == OsSignal::SIGHUP {
        return None;
    } else {
        let has_child = |pid| members.iter().any(|child| child.entry.parent == pid);
        chosen = programs;
        chosen.extend(shells.into_iter().filter(|s| s.catches || !has_child(s.entry.pid)));
    }
    chosen.sort_by_key(|member| (member.entry.start, member.entry.pid));
    Some(chosen.into_iter().map(|member| &member.entry).collect())
}

impl Member {
    fn runs(&self, names: &[&str]) -> bool {
        let is_named = |path: &Path| names.iter().any(|name| path.ends_with(name));
        self.program.as_deref().is_some_and(is_named)
    }

    /// Whether a shell's handler for `signal` is surely a trap, and not its way to die tidily.
    fn has_trap(&self, signal: OsSignal) -> bool {
        // For an EXIT trap bash catches every fatal signal, even one that no script would name.
        // That one has the same number on both systems.
        self.catches
            && !self.entry.caught.has(libc::SIGVTALRM)
            && !(signal == OsSignal::SIGHUP && self.runs(&ALWAYS_CATCH_HUP))
    }
}
