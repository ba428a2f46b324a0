//! Sending signals to a process group, and receiving them in a keeper.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

pub(crate) use nix::sys::signal::Signal as OsSignal;
use nix::sys::signal::killpg;
use nix::unistd::Pid;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;

use super::entry::ProcessEntry;
use super::native::table;
use super::recipients::{self, Member};
use super::system::log_failure;
pub(crate) use super::system::spawn_without_signals;
use super::{Identity, ProcessHandle};

/// Sends `signal` to one process, if it is still there and ours to signal.
pub(crate) fn send(process: &Identity, signal: OsSignal) {
    log_failure("signal a process", try_send(process, signal));
}

fn try_send(process: &Identity, signal: OsSignal) -> io::Result<()> {
    ProcessHandle::open(process)?.map_or(Ok(()), |handle| handle.send(signal))
}

/// Sends `signal` to a process group or, if it is a message, to the [`recipients`] in that.
pub(crate) fn send_to_group(group: i32, signal: OsSignal) -> io::Result<()> {
    // To the kernel, 0 is our own group and 1 is every process there is.
    if group <= 1 {
        return Err(io::Error::other("it has no process group"));
    }
    let member = |entry: ProcessEntry| Member {
        program: table::executable(entry.pid),
        catches: entry.caught.has(signal as i32),
        blocks: table::blocks(entry.pid, signal),
        entry,
    };
    if recipients::is_message(signal) {
        let living = table::group(group)?.into_iter().filter(|e| !e.zombie);
        let members: Vec<Member> = living.map(member).collect();
        if let Some(chosen) = recipients::choose(&members, signal) {
            return chosen.into_iter().try_for_each(|entry| try_send(&entry.into(), signal));
        }
    }
    Ok(killpg(Pid::from_raw(group), signal)?)
}

/// A signal's name without `SIG`, or its number if it has no name.
pub(crate) fn name(number: i32) -> String {
    match OsSignal::try_from(number) {
        Ok(signal) => signal.as_str().trim_start_matches("SIG").to_owned(),
        Err(_) => number.to_string(),
    }
}

/// The signals that a keeper handles. It is readable while one has come.
pub(crate) struct SignalReceiver(SignalDelivery<UnixStream, SignalOnly>);

impl SignalReceiver {
    /// Call it before any thread starts, and only in a process of our own.
    pub(crate) fn open() -> io::Result<SignalReceiver> {
        use libc::{SIGCHLD, SIGHUP, SIGINT, SIGIO, SIGTERM};
        // With these two blocked, the write that would have raised one fails instead.
        (OsSignal::SIGPIPE | OsSignal::SIGXFSZ).thread_set_mask()?;
        let (reader, writer) = UnixStream::pair()?;
        SignalDelivery::with_pipe(
            reader,
            writer,
            SignalOnly,
            [SIGTERM, SIGINT, SIGHUP, SIGIO, SIGCHLD],
        )
        .map(SignalReceiver)
    }

    pub(crate) fn take(&mut self) -> Vec<OsSignal> {
        self.0.pending().filter_map(|number| number.try_into().ok()).collect()
    }
}

impl AsFd for SignalReceiver {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.get_read().as_fd()
    }
}
