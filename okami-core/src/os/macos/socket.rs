//! Reaching a socket by a long path, knowing its peer, and keeping it from raising SIGPIPE.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;

use nix::errno::Errno;

unsafe extern "C" {
    /// Gives the calling thread a working folder of its own. No header declares it, but libSystem
    /// has had it since 10.12.
    safe fn pthread_fchdir_np(folder: c_int) -> c_int;
}

/// Calls `act` with a path to `name` in `folder` that fits in an address, which holds 104 bytes.
pub(in crate::os) fn by_short_path<T: Send>(
    folder: &Path,
    name: &str,
    act: impl FnOnce(&Path) -> io::Result<T> + Send,
) -> io::Result<T> {
    let whole = folder.join(name);
    if SocketAddr::from_pathname(&whole).is_ok() {
        return act(&whole);
    }
    let folder = File::open(folder)?;
    let from_inside = || {
        Errno::result(pthread_fchdir_np(folder.as_raw_fd()))?;
        act(Path::new(name))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, from_inside)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub(in crate::os) fn peer_uid(stream: &UnixStream) -> io::Result<u32> {
    Ok(nix::unistd::getpeereid(stream)?.0.as_raw())
}

/// SIGPIPE goes to the whole process here, so a host is not safe for blocking it in the thread that
/// writes. The standard library asks for none on the sockets that it connects, but not on a pair.
pub(in crate::os) fn pair() -> io::Result<(UnixStream, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    for end in [&ours, &theirs] {
        // SAFETY: the file descriptor is open, and this command takes an integer.
        Errno::result(unsafe { libc::fcntl(end.as_raw_fd(), libc::F_SETNOSIGPIPE, 1) })?;
    }
    Ok((ours, theirs))
}

/// In the user's temporary folder, which the system cleans.
pub(in crate::os) fn named(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_pathname(std::env::temp_dir().join(name))
}
