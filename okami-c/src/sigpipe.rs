//! Keeping SIGPIPE from a host that, unlike a Rust program, does not ignore it.

use std::{mem, ptr};

/// Blocks SIGPIPE on this thread, and on those it starts. Its drop discards one that was raised.
pub(crate) struct Held {
    was_blocked: bool,
    /// Then it is the host's own, and stays.
    was_pending: bool,
}

impl Held {
    pub(crate) fn new() -> Held {
        let mut before = only_sigpipe();
        // SAFETY: both sets are initialized.
        let was_blocked = unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, &only_sigpipe(), &mut before);
            libc::sigismember(&before, libc::SIGPIPE) == 1
        };
        Held { was_blocked, was_pending: was_blocked && is_pending() }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if !self.was_pending && is_pending() {
            discard();
        }
        if !self.was_blocked {
            // SAFETY: the set is initialized, and the old mask is optional.
            unsafe { libc::pthread_sigmask(libc::SIG_UNBLOCK, &only_sigpipe(), ptr::null_mut()) };
        }
    }
}

fn only_sigpipe() -> libc::sigset_t {
    // SAFETY: a set is plain integers, and `sigemptyset` initializes it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, libc::SIGPIPE);
        set
    }
}

fn is_pending() -> bool {
    let mut pending = only_sigpipe();
    // SAFETY: the set is initialized.
    unsafe {
        libc::sigpending(&mut pending) == 0 && libc::sigismember(&pending, libc::SIGPIPE) == 1
    }
}

#[cfg(target_os = "linux")]
fn discard() {
    let at_once = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the set and the time are initialized, and the signal's details are optional.
    unsafe { libc::sigtimedwait(&only_sigpipe(), ptr::null_mut(), &at_once) };
}

#[cfg(not(target_os = "linux"))]
fn discard() {
    // SAFETY: the set is initialized, and the number has somewhere to go.
    unsafe { libc::sigwait(&only_sigpipe(), &mut 0) };
}
