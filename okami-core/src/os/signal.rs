//! Sending signals to a process group, and receiving them in a keeper.

use std::io;

pub(crate) use nix::sys::signal::Signal;
use nix::sys::signal::{SigSet, SigmaskHow, killpg};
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
    let chosen = match is_message(signal) {
        true => addressees(procfs::table()?, group, signal),
        false => None,
    };
    let Some(chosen) = chosen else { return Ok(killpg(Pid::from_raw(group), signal)?) };
    for member in chosen {
        if let Some(handle) = Handle::open(&member.identity())? {
            handle.send(signal)?;
        }
    }
    Ok(())
}

fn is_message(signal: Signal) -> bool {
    matches!(signal, Signal::SIGUSR1 | Signal::SIGUSR2 | Signal::SIGHUP)
}

/// The members of `group` that a message is for, oldest first. `None` for all of them.
fn addressees(mut members: Vec<Entry>, group: i32, signal: Signal) -> Option<Vec<Entry>> {
    members.retain(|entry| entry.group == group && !entry.zombie);
    let (shells, programs): (Vec<&Entry>, Vec<&Entry>) =
        members.iter().partition(|entry| runs(entry, &SHELLS));
    let mut chosen = programs.clone();
    chosen.retain(|program| program.has_handler_for(signal) || program.blocks(signal));
    if !chosen.is_empty() {
        chosen.extend(shells.into_iter().filter(|shell| has_trap(shell, signal)));
    } else if signal == Signal::SIGHUP {
        return None;
    } else {
        let has_child = |shell: &Entry| members.iter().any(|child| child.parent == shell.pid);
        chosen = programs;
        chosen.extend(shells.into_iter().filter(|s| s.has_handler_for(signal) || !has_child(s)));
    }
    chosen.sort_by_key(|entry| (entry.start, entry.pid));
    Some(chosen.into_iter().cloned().collect())
}

/// The processes in a container, by their numbers there.
pub(crate) struct ContainerTable {
    all: Vec<Entry>,
    /// The child of the container's init.
    leader: Entry,
}

impl ContainerTable {
    /// From each process's `stat`, one a line.
    pub(crate) fn parse(lines: &str) -> Option<ContainerTable> {
        let all: Vec<Entry> =
            lines.lines().filter_map(Entry::in_container).filter(|e| e.pid > 1).collect();
        let leader = all.iter().filter(|e| e.parent == 1).min_by_key(|e| (e.start, e.pid))?.clone();
        Some(ContainerTable { all, leader })
    }

    /// Whom [`send_to_group`] would signal, for the foreground group. A group is negative.
    pub(crate) fn targets(self, signal: Signal) -> Vec<i32> {
        let Some(group) =
            [self.leader.foreground, self.leader.group].into_iter().find(|&group| group > 1)
        else {
            return vec![self.leader.pid];
        };
        let chosen = is_message(signal).then(|| addressees(self.all, group, signal)).flatten();
        chosen.map_or(vec![-group], |chosen| chosen.iter().map(|entry| entry.pid).collect())
    }

    /// The leader and the foreground group, if that is another's.
    pub(crate) fn foreground_job(&self) -> Option<(i32, i32)> {
        let Entry { pid, group, foreground, .. } = self.leader;
        (foreground > 1 && foreground != group).then_some((pid, foreground))
    }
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

/// Starts a thread that takes no signal, so that each goes where the host expects it.
pub(crate) fn spawn_deaf(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    before.thread_set_mask()?;
    spawned.map(drop)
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
