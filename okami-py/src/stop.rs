//! Ending a wait for Ctrl-C or for a cancelled task.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::failure::{Failure, Result, catching};

const SLICE: Duration = Duration::from_millis(20);

/// Once set, from any thread, it ends the waits that were given it.
#[pyclass(frozen, module = "okami._native")]
pub(crate) struct Flag(Arc<AtomicBool>);

#[pymethods]
impl Flag {
    #[new]
    fn new() -> Flag {
        Flag(Arc::default())
    }

    /// Sets it for good.
    fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Clone)]
pub(crate) struct Stop {
    cancelled: Option<Arc<AtomicBool>>,
    /// Only the main thread runs signal handlers. Any other stays out of the interpreter while it
    /// waits, so it costs no other thread the GIL, and can outlive the interpreter.
    main_thread: bool,
    raised: Arc<OnceLock<PyErr>>,
}

impl Stop {
    pub(crate) fn new(flag: Option<&Flag>, main_thread: bool) -> Stop {
        let cancelled = flag.map(|flag| Arc::clone(&flag.0));
        Stop { cancelled, main_thread, raised: Arc::default() }
    }

    pub(crate) fn is_due(&self) -> bool {
        if self.main_thread
            && self.raised.get().is_none()
            && let Some(Err(error)) = Python::try_attach(|py| py.check_signals())
        {
            self.raised.get_or_init(|| error);
        }
        self.raised.get().is_some() || self.cancelled.iter().any(|one| one.load(Ordering::Relaxed))
    }

    /// What a signal handler raised.
    pub(crate) fn raised(&self, py: Python<'_>) -> Option<PyErr> {
        self.raised.get().map(|error| error.clone_ref(py))
    }

    /// For a wait that `interruptible` does not reach: repeats a short one until it gives something.
    pub(crate) fn in_slices<T>(
        &self,
        timeout: Duration,
        mut wait: impl FnMut(Duration) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let start = Instant::now();
        loop {
            let left = timeout.saturating_sub(start.elapsed());
            let found = wait(left.min(SLICE))?;
            if found.is_some() || left <= SLICE {
                return Ok(found);
            }
            if self.is_due() {
                let message = "the wait was interrupted; what has started goes on";
                return Err(Failure::new("interrupted", message));
            }
        }
    }

    /// For work that can block and takes no timeout: it finishes on a thread of its own.
    pub(crate) fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> okami_core::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new()
            .spawn(move || sender.send(catching(|| Ok(work()?))).is_ok())
            .map_err(|error| Failure::new("io", format!("cannot start a thread: {error}")))?;
        let done = self.in_slices(Duration::MAX, |slice| match receiver.recv_timeout(slice) {
            Ok(result) => result.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::bug("a thread gave no answer")),
        })?;
        done.ok_or_else(|| Failure::bug("a wait with no end ended"))
    }
}
