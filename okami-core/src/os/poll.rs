//! Blocking on file descriptors until a deadline.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags};

/// The moment `timeout` from now. Any duration will do: a century stands for ever.
pub(crate) fn deadline(timeout: Duration) -> Instant {
    Instant::now() + timeout.min(Duration::from_secs(100 * 365 * 86_400))
}

/// The index of the first of `fds` that can be read or has closed; `None` at the deadline.
pub(crate) fn readable(fds: &[BorrowedFd], until: Option<Instant>) -> io::Result<Option<usize>> {
    let mut polled = Vec::from_iter(fds.iter().map(|&fd| PollFd::new(fd, PollFlags::POLLIN)));
    wait(&mut polled, until)?;
    Ok(polled.iter().position(|fd| fd.any().unwrap_or(true)))
}

/// As [`readable`], but also `None` once this thread has handled a signal.
pub(crate) fn readable_or_signalled(
    fds: &[BorrowedFd],
    until: Option<Instant>,
) -> io::Result<Option<usize>> {
    let mut polled = Vec::from_iter(fds.iter().map(|&fd| PollFd::new(fd, PollFlags::POLLIN)));
    match poll(&mut polled, until.map(|until| until.saturating_duration_since(Instant::now()))) {
        Ok(0) | Err(Errno::EINTR) => Ok(None),
        Ok(_) => Ok(polled.iter().position(|fd| fd.any().unwrap_or(true))),
        Err(errno) => Err(errno.into()),
    }
}

/// Whether `fd` had room before the deadline.
pub(crate) fn writable(fd: BorrowedFd, until: Instant) -> io::Result<bool> {
    wait(&mut [PollFd::new(fd, PollFlags::POLLOUT)], Some(until))
}

/// Returns whether any was ready before the deadline.
fn wait(polled: &mut [PollFd], until: Option<Instant>) -> io::Result<bool> {
    loop {
        match poll(polled, until.map(|until| until.saturating_duration_since(Instant::now()))) {
            Ok(0) if until.is_some_and(|until| Instant::now() >= until) => return Ok(false),
            Ok(0) | Err(Errno::EINTR) => {}
            Ok(_) => return Ok(true),
            Err(errno) => return Err(errno.into()),
        }
    }
}

#[cfg(target_os = "linux")]
fn poll(polled: &mut [PollFd], timeout: Option<Duration>) -> nix::Result<i32> {
    nix::poll::ppoll(polled, timeout.map(Into::into), None)
}

#[cfg(target_os = "macos")]
fn poll(polled: &mut [PollFd], timeout: Option<Duration>) -> nix::Result<i32> {
    use nix::poll::PollTimeout;
    let milliseconds = |timeout: Duration| timeout.as_nanos().div_ceil(1_000_000);
    let timeout = timeout.map(|it| milliseconds(it).try_into().unwrap_or(PollTimeout::MAX));
    nix::poll::poll(polled, timeout.unwrap_or(PollTimeout::NONE))
}

/// The file descriptors for one turn of a loop.
#[derive(Default)]
pub(crate) struct PollSet<'a>(Vec<PollFd<'a>>);

/// What each of a [`PollSet`] is ready for.
pub(crate) struct Readiness(Vec<PollFlags>);

impl<'a> PollSet<'a> {
    /// Returns its index.
    pub(crate) fn add(&mut self, fd: BorrowedFd<'a>, read: bool, write: bool) -> usize {
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::POLLIN, read);
        flags.set(PollFlags::POLLOUT, write);
        self.0.push(PollFd::new(fd, flags));
        self.0.len() - 1
    }

    /// Blocks until any is ready, or the deadline.
    pub(crate) fn wait(mut self, until: Option<Instant>) -> Readiness {
        if let Err(error) = wait(&mut self.0, until) {
            // The kernel refuses more descriptors than the process may have, also if that limit
            // has just been lowered. All count as ready then, since none of them blocks.
            log::debug!("cannot poll: {error}");
            std::thread::sleep(Duration::from_millis(10));
            return Readiness(self.0.iter().map(PollFd::events).collect());
        }
        Readiness(self.0.iter().map(|fd| fd.revents().unwrap_or(PollFlags::POLLERR)).collect())
    }
}

impl Readiness {
    /// Whether it can be read, or has closed.
    pub(crate) fn is_readable(&self, index: usize) -> bool {
        self.0.get(index).is_some_and(|flags| !(*flags - PollFlags::POLLOUT).is_empty())
    }
}

/// Lets one thread end another's poll.
#[derive(Debug)]
pub(crate) struct Waker(PipeReader, PipeWriter);

impl Waker {
    pub(crate) fn new() -> io::Result<Waker> {
        let (reader, writer) = io::pipe()?;
        set_nonblocking(reader.as_fd())?;
        set_nonblocking(writer.as_fd())?;
        Ok(Waker(reader, writer))
    }

    /// Makes it readable until [`Waker::clear`].
    pub(crate) fn wake(&self) {
        // If the pipe is full, it is readable already.
        let _ = (&self.1).write(&[0]);
    }

    pub(crate) fn clear(&self) {
        while matches!((&self.0).read(&mut [0; 256]), Ok(256)) {}
    }
}

impl AsFd for Waker {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Makes reads and writes on `fd` fail instead of blocking.
pub(crate) fn set_nonblocking(fd: BorrowedFd) -> io::Result<()> {
    use nix::fcntl::{FcntlArg, OFlag, fcntl};
    let flags = OFlag::from_bits_retain(fcntl(fd, FcntlArg::F_GETFL)?);
    fcntl(fd, FcntlArg::F_SETFL(flags | OFlag::O_NONBLOCK))?;
    Ok(())
}
