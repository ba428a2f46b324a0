//! Running many calls at once on a few threads.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Condvar, Mutex};

use super::poller::{Parked, Poller};
use super::steps::{Pending, Step};
use crate::os::Host;
use crate::os::signal::spawn_without_signals;
use crate::panic::catching;
use crate::{Error, Result, interrupt};

/// Steps are short, but some read the disk or start a program.
const MOST_WORKERS: usize = 8;

type Work<T> = Box<dyn FnOnce() -> Pending<T> + Send>;

/// One call of a [`Calls`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallId(pub u64);

/// Runs any number of calls at once, for a host with an event loop.
///
/// A call that waits holds no thread, and the calls that wait on one process share one connection
/// to it. The rest of their work is done on up to 8 threads. Dropping it cancels them all.
///
/// ```
/// use okami_core::{Calls, Pending};
///
/// let (sender, results) = std::sync::mpsc::channel();
/// let calls = Calls::new(move |id, result| _ = sender.send((id, result)))?;
/// let id = calls.submit(|| Pending::ready(Ok(42)));
/// assert_eq!(results.recv()?, (id, Ok(42)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Calls<T: Send + 'static> {
    shared: Arc<Shared<T>>,
    /// A fork of the host has none of the threads, and must leave their calls be.
    host: Host,
}

struct Shared<T> {
    poller: Arc<Poller>,
    queue: Mutex<Queue<T>>,
    has_work: Condvar,
    on_finish: Box<dyn Fn(CallId, Result<T>) + Send + Sync>,
}

struct Queue<T> {
    last_id: u64,
    /// The calls that are under way, each with a flag that is set when it is cancelled.
    calls: HashMap<u64, Arc<AtomicBool>>,
    work: VecDeque<(u64, Work<T>)>,
    workers: usize,
    idle_workers: usize,
    closed: bool,
}

impl<T: Send + 'static> Calls<T> {
    /// `on_finish` gets each call's result, on one of the threads. It should only pass that on.
    ///
    /// # Errors
    ///
    /// `io` if no thread or file descriptor can be had.
    pub fn new(on_finish: impl Fn(CallId, Result<T>) + Send + Sync + 'static) -> Result<Calls<T>> {
        let failed = |error| Error::io("start the threads for calls", error);
        let poller = Arc::new(Poller::new().map_err(failed)?);
        let (calls, work) = Default::default();
        let queue = Queue { last_id: 0, calls, work, workers: 1, idle_workers: 0, closed: false };
        let shared = Arc::new(Shared {
            poller: Arc::clone(&poller),
            queue: Mutex::new(queue),
            has_work: Condvar::new(),
            on_finish: Box::new(on_finish),
        });
        let calls = Calls { shared, host: Host::current() };
        spawn_without_signals("okami-poll", move || poller.run()).map_err(failed)?;
        calls.shared.spawn_worker().map_err(failed)?;
        Ok(calls)
    }

    /// Begins a call, and returns at once.
    pub fn submit(&self, begin: impl FnOnce() -> Pending<T> + Send + 'static) -> CallId {
        let mut queue = self.shared.queue.lock();
        queue.last_id += 1;
        let id = queue.last_id;
        queue.calls.insert(id, Arc::default());
        drop(queue);
        self.shared.schedule(id, Box::new(begin));
        CallId(id)
    }

    /// Ends a call's waiting, as [`interruptible`](crate::interruptible) does. Its result is
    /// dropped, unless it is being delivered already.
    pub fn cancel(&self, CallId(id): CallId) {
        if let Some(cancelled) = self.shared.queue.lock().calls.remove(&id) {
            cancelled.store(true, Ordering::SeqCst);
        }
        self.shared.poller.remove(id);
    }
}

impl<T: Send + 'static> Drop for Calls<T> {
    fn drop(&mut self) {
        if self.host.is_current() {
            let mut queue = self.shared.queue.lock();
            queue.closed = true;
            queue.calls.drain().for_each(|(_, cancelled)| cancelled.store(true, Ordering::SeqCst));
            drop(queue);
            self.shared.has_work.notify_all();
            self.shared.poller.close();
        }
    }
}

impl<T: Send + 'static> fmt::Debug for Calls<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} calls", self.shared.queue.lock().calls.len())
    }
}

impl<T: Send + 'static> Shared<T> {
    fn spawn_worker(self: &Arc<Self>) -> std::io::Result<()> {
        let shared = Arc::clone(self);
        spawn_without_signals("okami-worker", move || {
            shared.poller.adopt_thread();
            while let Some((id, cancelled, work)) = shared.next_work() {
                shared.take_step(id, &cancelled, work);
            }
        })
    }

    fn schedule(self: &Arc<Self>, id: u64, work: Work<T>) {
        let mut queue = self.queue.lock();
        queue.work.push_back((id, work));
        if queue.work.len() > queue.idle_workers && queue.workers < MOST_WORKERS {
            // Without another, those that there are do the work.
            queue.workers += usize::from(self.spawn_worker().is_ok());
        }
        self.has_work.notify_one();
    }

    fn next_work(&self) -> Option<(u64, Arc<AtomicBool>, Work<T>)> {
        let mut queue = self.queue.lock();
        while !queue.closed {
            let Some((id, work)) = queue.work.pop_front() else {
                queue.idle_workers += 1;
                self.has_work.wait(&mut queue);
                queue.idle_workers -= 1;
                continue;
            };
            if let Some(cancelled) = queue.calls.get(&id) {
                return Some((id, Arc::clone(cancelled), work));
            }
        }
        None
    }

    fn take_step(self: &Arc<Self>, id: u64, cancelled: &Arc<AtomicBool>, work: Work<T>) {
        let flag = Arc::clone(cancelled);
        let step = || Ok(interrupt::interruptible(move || flag.load(Ordering::SeqCst), work).0);
        let step = catching(step).unwrap_or_else(|error| Step::Done(Err(error)));
        match step {
            Step::Done(result) => {
                let is_wanted = self.queue.lock().calls.remove(&id).is_some();
                if is_wanted {
                    (self.on_finish)(CallId(id), result);
                }
            }
            Step::Blocked(blocker, resume) => {
                let shared = Arc::clone(self);
                let wake = Box::new(move || shared.schedule(id, Box::new(|| resume(Ok(())))));
                self.poller.park(Parked { call: Some(id), blocker, wake });
                // A cancel that came during the step found nothing parked.
                if cancelled.load(Ordering::SeqCst) {
                    self.poller.remove(id);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{PipeReader, Read, Write};
    use std::os::fd::{AsFd, BorrowedFd};
    use std::time::Duration;

    use super::*;
    use crate::os::poll::deadline;
    use crate::pending::{Source, shared};

    struct Bell(PipeReader, AtomicBool);

    impl AsFd for Bell {
        fn as_fd(&self) -> BorrowedFd<'_> {
            self.0.as_fd()
        }
    }

    impl Source for Bell {
        fn take_in(&self) {
            self.1.store((&self.0).read(&mut [0]).is_ok(), Ordering::SeqCst);
        }
    }

    #[test]
    fn blocked_calls_share_a_source_and_a_cancelled_one_never_finishes() {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let (sender, results) = crossbeam_channel::unbounded();
        let (began, have_begun) = crossbeam_channel::unbounded();
        let calls = Calls::new(move |id, result| sender.send((id, result)).unwrap()).unwrap();
        // The pipe can be taken once, so every other call must find the first one's source.
        let (reader, keep) = (Arc::new(Mutex::new(Some(reader))), Arc::new(Mutex::new(None)));
        let submit = |number: usize| {
            let (reader, keep, began) = (Arc::clone(&reader), Arc::clone(&keep), began.clone());
            calls.submit(move || {
                let make = || Ok(Arc::new(Bell(reader.lock().take().unwrap(), false.into())));
                let bell = shared("bell", |_| true, make).unwrap();
                *keep.lock() = Some(Arc::clone(&bell));
                began.send(()).unwrap();
                let (source, never) = (Arc::clone(&bell), deadline(Duration::MAX));
                Pending::blocked(Some(source), never, move || bell.1.load(Ordering::SeqCst))
                    .map(move |()| Ok(number))
            })
        };
        let ids = Vec::from_iter((0..1000).map(submit));
        let soon = || deadline(Duration::from_secs(30));
        ids.iter().for_each(|_| have_begun.recv_deadline(soon()).unwrap());
        calls.cancel(ids[7]);
        writer.write_all(b"x").unwrap();

        let mut finished =
            Vec::from_iter((1..1000).map(|_| results.recv_deadline(soon()).unwrap()));
        finished.sort_by_key(|(id, _)| *id);
        let expected = ids.into_iter().zip((0..).map(Ok)).filter(|(_, number)| *number != Ok(7));
        assert_eq!(finished, Vec::from_iter(expected));
        drop(calls);
        assert!(results.recv_deadline(soon()).is_err_and(|error| error.is_disconnected()));
    }
}
