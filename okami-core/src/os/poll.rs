//! Blocking on descriptors until a deadline.

use std::io;
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// The moment `timeout` from now. Any duration will do: a century stands for ever.
pub(crate) fn deadline(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(Duration::from_secs(100 * 365 * 86_400))
}

/// The index of the first of `fds` that can be read or has closed; `None` at the deadline.
pub(crate) fn readable(fds: &[BorrowedFd], until: Option<Instant>) -> io::Result<Option<usize>> {
    ready(fds, PollFlags::POLLIN, until)
}

/// Whether `fd` had room before the deadline.
pub(crate) fn writable(fd: BorrowedFd, until: Instant) -> io::Result<bool> {
    Ok(ready(&[fd], PollFlags::POLLOUT, Some(until))?.is_some())
}

fn ready(fds: &[BorrowedFd], on: PollFlags, until: Option<Instant>) -> io::Result<Option<usize>> {
    let mut polled: Vec<PollFd> = fds.iter().map(|&fd| PollFd::new(fd, on)).collect();
    loop {
        let timeout = until.map_or(PollTimeout::NONE, |until| {
            let left = until.saturating_duration_since(Instant::now());
            PollTimeout::try_from(left.as_nanos().div_ceil(1_000_000)).unwrap_or(PollTimeout::MAX)
        });
        match poll(&mut polled, timeout) {
            Ok(0) if until.is_some_and(|until| Instant::now() >= until) => return Ok(None),
            Ok(0) | Err(Errno::EINTR) => {}
            Ok(_) => return Ok(polled.iter().position(|fd| fd.any().unwrap_or(true))),
            Err(errno) => return Err(errno.into()),
        }
    }
}

/// Makes reads and writes on `fd` fail instead of blocking.
pub(crate) fn set_nonblocking(fd: BorrowedFd) -> io::Result<()> {
    use nix::fcntl::{FcntlArg, OFlag, fcntl};
    let flags = OFlag::from_bits_retain(fcntl(fd, FcntlArg::F_GETFL)?);
    fcntl(fd, FcntlArg::F_SETFL(flags | OFlag::O_NONBLOCK))?;
    Ok(())
}
