//! Letting a host end a call that blocks.

use std::cell::{Cell, RefCell};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::os::Host;
use crate::os::poll::{self, Waker};
use crate::{Error, Result};

const INTERVAL: Duration = Duration::from_millis(20);

struct Scope {
    stop: Box<dyn FnMut() -> bool>,
    next_ask: Instant,
    stopped: bool,
    woken_by: WokenBy,
}

/// What wakes a blocked thread to ask again.
#[derive(Clone)]
enum WokenBy {
    Timer,
    Signal,
    Cancel(Arc<Waker>),
}

/// A token that ends waits from another thread or a signal handler. They sleep until it fires.
#[derive(Debug, Clone)]
pub struct Cancel {
    fired: Arc<AtomicBool>,
    /// `None` if there was no file descriptor to spare. Waits then look every 20 ms.
    waker: Option<Arc<Waker>>,
    /// The process that made it. A fork has its own `fired`, but would share the waker.
    host: Host,
}

impl Default for Cancel {
    fn default() -> Cancel {
        let waker = Waker::new().ok().map(Arc::new);
        Cancel { fired: Arc::default(), waker, host: Host::current() }
    }
}

impl Cancel {
    fn waker(&self) -> Option<&Arc<Waker>> {
        self.waker.as_ref().filter(|_| self.host.is_current())
    }

    /// Ends each wait under it, now and later. It is safe in a signal handler.
    pub fn fire(&self) {
        if !self.fired.swap(true, Ordering::SeqCst) {
            self.waker().iter().for_each(|waker| waker.wake());
        }
    }

    /// Runs `work` as [`interruptible`] does, until this fires.
    ///
    /// # Errors
    ///
    /// Those of `work`, and `interrupted` with nothing run if it has fired already.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let fired = Arc::clone(&self.fired);
        if fired.load(Ordering::SeqCst) {
            return Err(Error::interrupted());
        }
        let woken_by = self.waker().cloned().map_or(WokenBy::Timer, WokenBy::Cancel);
        scoped(woken_by, move || fired.load(Ordering::SeqCst), work)
    }
}

thread_local! {
    static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) };
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `work`. While a call in it waits on this thread, `stop` is asked every 20 ms, and once it
/// says yes that call and any later wait fail with `interrupted`.
///
/// Only the waiting ends. A process or command that has started goes on, and so does a kill. A
/// command that still waits for its prompt is withdrawn. A start is never cut short. Only
/// [`exec`](crate::Workspace::exec) kills its command.
/// A [`Viewer`](crate::Viewer) does not ask, and a [`Session`](crate::Session) only in `wait_for`:
/// wait on those in short steps.
///
/// ```standalone_crate
/// use std::sync::Arc;
/// use std::sync::atomic::{AtomicBool, Ordering};
/// use okami_core::{ErrorCode, Start, Wait, Workspace, interruptible};
///
/// # okami_core::init();
/// # let scratch = tempfile::tempdir().unwrap();
/// let workspace = Workspace::open(&scratch)?;
/// let server = workspace.start(Start::new("sleep 60").ephemeral(true))?;
///
/// let cancelled = Arc::new(AtomicBool::new(false));
/// let flag = Arc::clone(&cancelled);
/// std::thread::spawn(move || flag.store(true, Ordering::Relaxed));
///
/// let waited = interruptible(move || cancelled.load(Ordering::Relaxed), || server.wait(Wait::new()));
/// assert_eq!(waited.unwrap_err().code(), ErrorCode::Interrupted);
/// assert!(!server.info()?.state.has_ended());
/// # server.kill(std::time::Duration::ZERO)?;
/// # Ok::<(), okami_core::Error>(())
/// ```
pub fn interruptible<T>(stop: impl FnMut() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    scoped(WokenBy::Timer, stop, work)
}

/// As [`interruptible`], for a `stop` that changes only when this thread has handled a signal. A
/// wait asks it once, and then sleeps until the next signal.
pub fn interruptible_by_signals<T>(
    stop: impl FnMut() -> bool + 'static,
    work: impl FnOnce() -> T,
) -> T {
    scoped(WokenBy::Signal, stop, work)
}

fn scoped<T>(
    woken_by: WokenBy,
    stop: impl FnMut() -> bool + 'static,
    work: impl FnOnce() -> T,
) -> T {
    struct Restore(Option<Scope>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SCOPE.set(self.0.take());
        }
    }
    let scope = Scope {
        stop: Box::new(stop),
        next_ask: Instant::now() + INTERVAL,
        stopped: false,
        woken_by,
    };
    let _outer = Restore(SCOPE.replace(Some(scope)));
    work()
}

/// Runs `work`, in which each timeout that goes through [`capped`] ends within `limit` from now.
/// A limit that holds already is never put off.
pub(crate) fn within<T>(limit: Duration, work: impl FnOnce() -> T) -> T {
    limited(Instant::now().checked_add(limit).into_iter().chain(time_limit()).min(), work)
}

/// When the time that [`within`] has given runs out.
pub(crate) fn time_limit() -> Option<Instant> {
    DEADLINE.get()
}

/// As [`within`], for a [`time_limit`] that is carried over from another thread.
pub(crate) fn limited<T>(limit: Option<Instant>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Instant>);
    impl Drop for Restore {
        fn drop(&mut self) {
            DEADLINE.set(self.0);
        }
    }
    let _outer = Restore(DEADLINE.replace(limit));
    work()
}

/// `timeout`, or the time that [`within`] leaves if that is less.
pub(crate) fn capped(timeout: Duration) -> Duration {
    DEADLINE.get().map_or(timeout, |end| timeout.min(end.saturating_duration_since(Instant::now())))
}

/// Fails if the host wants this thread's wait to end. Else returns when to ask again, if ever.
pub(crate) fn check() -> Result<Option<Instant>> {
    // Taken out meanwhile, since `stop` may itself call Okami, as a Python signal handler can.
    let Some(mut scope) = SCOPE.try_with(RefCell::take).ok().flatten() else { return Ok(None) };
    if Instant::now() >= scope.next_ask {
        scope.stopped = scope.stopped || (scope.stop)();
        scope.next_ask = Instant::now() + INTERVAL;
    }
    let (stopped, next_ask) = (scope.stopped, scope.next_ask);
    SCOPE.set(Some(scope));
    if stopped {
        return Err(Error::interrupted());
    }
    Ok(Some(next_ask))
}

/// As [`poll::readable`], for a caller's thread. The outer error is an interruption.
pub(crate) fn readable(
    fds: &[BorrowedFd],
    until: Option<Instant>,
) -> Result<io::Result<Option<usize>>> {
    let woken_by = SCOPE.try_with(|scope| Some(scope.borrow().as_ref()?.woken_by.clone()));
    let (woken_by, mut polled) = (woken_by.ok().flatten(), fds.to_vec());
    if let Some(WokenBy::Cancel(waker)) = &woken_by {
        polled.push(waker.as_fd());
    }
    loop {
        let before = Instant::now();
        let ask_again = check()?.filter(|&next_ask| match woken_by {
            Some(WokenBy::Cancel(_)) => false,
            // Unless it has just been asked, a signal may have come since.
            Some(WokenBy::Signal) => next_ask < before + INTERVAL,
            _ => true,
        });
        match poll::readable_or_signalled(&polled, ask_again.into_iter().chain(until).min()) {
            Ok(Some(index)) if index == fds.len() => {
                SCOPE.with_borrow_mut(|scope| scope.iter_mut().for_each(|it| it.stopped = true));
            }
            Ok(None) if until.is_none_or(|until| Instant::now() < until) => {}
            ready => return Ok(ready),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_that_a_fork_fires_ends_only_the_waits_of_that_fork() {
        let hosts = Cancel::default();
        let forks = Cancel { fired: Arc::default(), host: Host::inherited(), ..hosts.clone() };
        let wait = |timeout| readable(&[], Some(poll::deadline(timeout))).map(drop);
        let ended = forks.run(|| {
            forks.fire();
            wait(Duration::from_secs(60))
        });
        assert_eq!(ended.unwrap_err().code(), crate::ErrorCode::Interrupted);
        hosts.run(|| wait(Duration::ZERO)).unwrap();
    }
}
