//! Sending signals to a process group, and receiving them in a keeper.

use std::io;

pub(crate) use nix::sys::signal::Signal;
use nix::sys::signal::{SigSet, killpg};
use nix::unistd::Pid;

use super::native::procfs::{self, Entry};
use super::{Handle, Identity};

const SHELLS: [&str; 8] = ["bash", "sh", "dash", "zsh", "ksh", "mksh", "ash", "fish"];
/// These have a handler for HUP whether or not the script set a trap.
const ALWAYS_CATCH_HUP: [&str; 4] = ["zsh", "ksh", "mksh", "fish"];

/// Sends `signal` to one process, if it is still there and ours to signal.
pub(crate) fn send(process: &Identity, signal: Signal) {
    if let Ok(Some(handle)) = Handle::open(process) {
        let _ = handle.send(signal);
    }
}

/// Sends `signal` to a process group.
///
/// USR1, USR2 and HUP are messages to a program that asked for them, and would kill the shells and
/// filters around it. So where there is such a program, only those that asked get them.
pub(crate) fn send_to_group(group: i32, signal: Signal) -> io::Result<()> {
    // To the kernel, 0 is our own group and 1 is every process there is.
    if group <= 1 {
        return Err(io::Error::other("it has no process group"));
    }
    let send_to_all = || Ok(killpg(Pid::from_raw(group), signal)?);
    if !matches!(signal, Signal::SIGUSR1 | Signal::SIGUSR2 | Signal::SIGHUP) {
        return send_to_all();
    }
    let mut members = procfs::table()?;
    members.retain(|entry| entry.group == group && !entry.zombie);
    let (shells, programs): (Vec<&Entry>, Vec<&Entry>) =
        members.iter().partition(|entry| runs(entry, &SHELLS));
    let mut chosen = programs.clone();
    chosen.retain(|program| program.has_handler_for(signal) || program.blocks(signal));
    if !chosen.is_empty() {
        chosen.extend(shells.into_iter().filter(|shell| has_trap(shell, signal)));
    } else if signal == Signal::SIGHUP {
        return send_to_all();
    } else {
        let has_child = |shell: &Entry| members.iter().any(|child| child.parent == shell.pid);
        chosen = programs;
        chosen.extend(shells.into_iter().filter(|s| s.has_handler_for(signal) || !has_child(s)));
    }
    chosen.sort_by_key(|entry| (entry.start, entry.pid));
    for member in chosen {
        if let Some(handle) = Handle::open(&member.identity())? {
            handle.send(signal)?;
        }
    }
    Ok(())
}

fn runs(entry: &Entry, names: &[&str]) -> bool {
    entry.executable().is_some_and(|path| names.iter().any(|name| path.ends_with(name)))
}

/// Whether a shell's handler for `signal` is surely a trap, and not its way to die tidily.
fn has_trap(shell: &Entry, signal: Signal) -> bool {
    // For an EXIT trap bash catches every fatal signal, even one that no script would name.
    shell.has_handler_for(signal)
        && !shell.has_handler_for(Signal::SIGVTALRM)
        && !(signal == Signal::SIGHUP && runs(shell, &ALWAYS_CATCH_HUP))
}

/// A signal's name without `SIG`, or its number if it has no name.
pub(crate) fn name(number: i32) -> String {
    match Signal::try_from(number) {
        Ok(signal) => signal.as_str().trim_start_matches("SIG").to_owned(),
        Err(_) => number.to_string(),
    }
}

/// The signals that a keeper handles.
#[derive(Debug)]
pub(crate) struct Inbox(SigSet);

impl Inbox {
    /// Blocks them. Call it before any thread starts, and only in a process of our own.
    pub(crate) fn open() -> io::Result<Inbox> {
        use Signal::{SIGHUP, SIGINT, SIGIO, SIGPIPE, SIGTERM, SIGXFSZ};
        let handled = SigSet::from_iter([SIGTERM, SIGINT, SIGHUP, SIGIO]);
        // With these two blocked, the write that would have raised one fails instead.
        (handled | SIGPIPE | SIGXFSZ).thread_block()?;
        Ok(Inbox(handled))
    }

    pub(crate) fn next(&self) -> io::Result<Signal> {
        Ok(self.0.wait()?)
    }
}
