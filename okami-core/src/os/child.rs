//! Starting a child process with clean state, and waiting for it to stop, continue or exit.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::SigSet;

use super::signal::OsSignal;
use super::system::log_failure;
use super::{Identity, ProcessHandle, native, poll};

/// How often a stopped child is looked at, where the kernel does not announce that it continues.
const WHILE_STOPPED: Duration = Duration::from_millis(100);

/// Makes `command` start in a session of its own, with default signals and none of our
/// file descriptors. With `on_terminal`, its stdin becomes its controlling terminal.
pub(crate) fn isolate(command: &mut Command, on_terminal: bool) {
    let prepare = move || {
        nix::unistd::setsid()?;
        if on_terminal {
            // SAFETY: this request takes an integer.
            Errno::result(unsafe { libc::ioctl(0, libc::TIOCSCTTY as _, 0) })?;
        }
        native::reset_signal_actions();
        SigSet::empty().thread_set_mask()?;
        native::close_extra_descriptors_on_exec()
    };
    // SAFETY: `prepare` makes only system calls. It neither allocates nor takes a lock.
    unsafe { command.pre_exec(prepare) };
}

/// Ends this process, which has one thread, and goes on in its child. That has a session of its
/// own, the signals of a new Rust program, and no inherited descriptor above standard error.
pub(crate) fn detach() -> io::Result<()> {
    // SAFETY: with one thread, no lock is held and nothing is half changed.
    if unsafe { nix::unistd::fork() }?.is_parent() {
        // SAFETY: it takes only an integer. The child has all that exit handlers would clean up.
        unsafe { libc::_exit(0) };
    }
    nix::unistd::setsid()?;
    native::reset_signal_actions();
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    SigSet::empty().thread_set_mask()?;
    let names = std::fs::read_dir("/dev/fd")?.flatten().map(|entry| entry.file_name());
    for fd in names.filter_map(|name| name.to_str()?.parse().ok()).filter(|&fd| fd > 2) {
        // SAFETY: one that stays open across `exec` was inherited, so nothing here owns it.
        unsafe { (libc::fcntl(fd, libc::F_GETFD) == 0).then(|| libc::close(fd)) };
    }
    Ok(())
}

/// Goes on in a child of this process, which has one thread. The parent stays to reap all that is
/// orphaned below it, as the first process of a container often does not.
pub(crate) fn go_on_under_reaper(name: &str) -> io::Result<()> {
    native::become_subreaper(name)?;
    // SAFETY: with one thread, no lock is held and nothing is half changed.
    if unsafe { nix::unistd::fork() }?.is_child() {
        return Ok(());
    }
    drop((take_stdin(), nix::unistd::chdir("/")));
    while waitid(None, libc::WEXITED).is_some() {}
    // SAFETY: it takes only an integer. The child had all that exit handlers would clean up.
    unsafe { libc::_exit(0) }
}

/// Gives the only copy of stdin, which is empty from now on.
pub(crate) fn take_stdin() -> io::Result<OwnedFd> {
    let taken = io::stdin().as_fd().try_clone_to_owned()?;
    nix::unistd::dup2_stdin(File::open("/dev/null")?)?;
    Ok(taken)
}

/// Lets `command` inherit `file`, under the number that it has here. Call it after [`isolate`].
pub(crate) fn pass_on(command: &mut Command, file: File) {
    let keep = move || Ok(fcntl(&file, FcntlArg::F_SETFD(FdFlag::empty())).map(drop)?);
    // SAFETY: `keep` makes one system call, and allocates nothing.
    unsafe { command.pre_exec(keep) };
}

/// Runs a helper program, and returns its stdout. If it fails, the error is its stderr.
pub(crate) fn output(command: &mut Command, timeout: Duration) -> io::Result<Vec<u8>> {
    let child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let handle = Identity::of(child.id()).and_then(|helper| ProcessHandle::open(&helper));
    let done = std::thread::scope(|scope| {
        let timer = std::thread::Builder::new().spawn_scoped(scope, || {
            if let Ok(Some(handle)) = &handle
                && matches!(
                    poll::readable(&[handle.as_fd()], Some(poll::deadline(timeout))),
                    Ok(None)
                )
            {
                log_failure("kill a helper", handle.send(OsSignal::SIGKILL));
            }
        });
        log_failure("time a helper", timer);
        child.wait_with_output()
    })?;
    match done.status.code() {
        Some(0) => Ok(done.stdout),
        Some(_) => Err(io::Error::other(String::from_utf8_lossy(&done.stderr).trim().to_owned())),
        None => Err(io::ErrorKind::TimedOut.into()),
    }
}

/// What happened to a child.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Stopped,
    Continued,
    Exited(i32),
    Killed(i32),
}

const PAUSES: i32 = libc::WSTOPPED | libc::WCONTINUED;
const ANY: i32 = libc::WEXITED | PAUSES | libc::WNOWAIT;

/// Blocks until child `pid` changes. `None` when there is no such child.
///
/// A child that has ended stays a zombie until [`reap`], so that its pid is not yet reused.
pub(crate) fn next_change(pid: i32) -> Option<Change> {
    let is_stopped = || native::table::entry(pid).is_ok_and(|e| e.is_some_and(|e| e.stopped));
    while !native::WAIT_WAKES_ON_CONTINUE
        && is_stopped()
        && wait(Some(pid), ANY | libc::WNOHANG).is_none()
    {
        std::thread::sleep(WHILE_STOPPED);
    }
    wait(Some(pid), ANY).map(|report| take(report).1)
}

/// The same for any child, and `None` if none has changed.
pub(crate) fn any_change() -> Option<(i32, Change)> {
    wait(None, ANY | libc::WNOHANG).map(take)
}

/// Taking the report of a pause may find a newer one, and that one is then the truth.
fn take((pid, change): (i32, Change)) -> (i32, Change) {
    let is_pause = matches!(change, Change::Stopped | Change::Continued);
    is_pause.then(|| wait(Some(pid), PAUSES | libc::WNOHANG)).flatten().unwrap_or((pid, change))
}

/// Whether this process has any child, be it a zombie.
pub(crate) fn has_children() -> bool {
    waitid(None, ANY | libc::WNOHANG).is_some()
}

/// Releases a child that has ended.
pub(crate) fn reap(pid: i32) {
    wait(Some(pid), libc::WEXITED | libc::WNOHANG);
}

// The wrapper in `nix` fails on a child that a real-time signal killed.
fn waitid(pid: Option<i32>, flags: i32) -> Option<libc::siginfo_t> {
    let (kind, id) = pid.map_or((libc::P_ALL, 0), |pid| (libc::P_PID, pid.cast_unsigned()));
    // SAFETY: `siginfo_t` is plain data, for which all zeros is valid.
    let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
    // SAFETY: `info` is ours to write.
    while let Err(errno) = Errno::result(unsafe { libc::waitid(kind, id, &mut info, flags) }) {
        if errno != Errno::EINTR {
            return None;
        }
    }
    Some(info)
}

fn wait(pid: Option<i32>, flags: i32) -> Option<(i32, Change)> {
    let info = waitid(pid, flags)?;
    // SAFETY: `waitid` fills in these fields of the union, or leaves them zero.
    let (named, status) = unsafe { (info.si_pid(), info.si_status()) };
    let change = match info.si_code {
        // macOS gives all 32 bits that were passed to `exit`.
        libc::CLD_EXITED => Change::Exited(status & 0xff),
        libc::CLD_KILLED | libc::CLD_DUMPED => Change::Killed(status),
        libc::CLD_STOPPED | libc::CLD_TRAPPED => Change::Stopped,
        libc::CLD_CONTINUED => Change::Continued,
        _ => return None,
    };
    // For a child that has continued, macOS may name whoever sent the signal, or nobody.
    Some((pid.unwrap_or(named), change))
}
