//! Sending signals to a process group, and receiving them in a keeper.

use std::io;

pub(crate) use nix::sys::signal::Signal;
use nix::sys::signal::{SigSet, killpg};
use nix::unistd::Pid;

use super::Handle;
use super::native::procfs::{self, Entry};

const SHELLS: [&str; 8] = ["bash", "sh", "dash", "zsh", "ksh", "mksh", "ash", "fish"];

/// Sends `signal` to a process group.
///
/// USR1 and USR2 mean something only to a program that asked for them, and would kill each shell
/// that waits for that program. Those shells are passed over, unless they set a trap.
pub(crate) fn send_to_group(group: i32, signal: Signal) -> io::Result<()> {
    // To the kernel, 0 is our own group and 1 is every process there is.
    if group <= 1 {
        return Err(io::Error::other("it has no process group"));
    }
    if !matches!(signal, Signal::SIGUSR1 | Signal::SIGUSR2) {
        return Ok(killpg(Pid::from_raw(group), signal)?);
    }
    let mut members = procfs::table()?;
    members.retain(|entry| entry.group == group);
    let is_wrapper = |entry: &Entry| {
        members.iter().any(|child| child.parent == entry.pid)
            && !entry.has_handler_for(signal)
            && entry.executable().is_some_and(|path| SHELLS.iter().any(|name| path.ends_with(name)))
    };
    for member in members.iter().filter(|entry| !is_wrapper(entry)) {
        if let Some(handle) = Handle::open(&member.identity())? {
            handle.send(signal)?;
        }
    }
    Ok(())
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
