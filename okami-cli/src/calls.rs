//! The calls under way, as futures.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use okami_core::{CallId, Calls, Error, Pending, Result};
use tokio::sync::oneshot;

/// A call that waits holds no thread.
pub(crate) struct AsyncCalls<T: Send + 'static>(Mutex<Option<Open<T>>>);

struct Open<T: Send + 'static> {
    calls: Calls<T>,
    waiting: HashMap<CallId, oneshot::Sender<Result<T>>>,
}

/// Withdraws a call when its future is dropped.
struct Withdraw<'a, T: Send + 'static>(&'a AsyncCalls<T>, CallId);

impl<T: Send + 'static> Drop for Withdraw<'_, T> {
    fn drop(&mut self) {
        if let Some(open) = self.0.lock().as_mut()
            && open.waiting.remove(&self.1).is_some()
        {
            open.calls.cancel(self.1);
        }
    }
}

impl<T: Send + 'static> AsyncCalls<T> {
    pub(crate) fn new() -> Result<Arc<AsyncCalls<T>>> {
        let all = Arc::new(AsyncCalls(Mutex::new(None)));
        let weak = Arc::downgrade(&all);
        let calls = Calls::new(move |id, result| {
            let sender =
                Weak::upgrade(&weak).and_then(|all| all.lock().as_mut()?.waiting.remove(&id));
            // Its future may have just been dropped.
            sender.map(|sender| sender.send(result));
        })?;
        *all.lock() = Some(Open { calls, waiting: HashMap::new() });
        Ok(all)
    }

    pub(crate) async fn run(
        &self,
        begin: impl FnOnce() -> Pending<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, result) = oneshot::channel();
        let submitted = self.lock().as_mut().map(|open| {
            let id = open.calls.submit(begin);
            open.waiting.insert(id, sender);
            id
        });
        let _withdraw = Withdraw(self, submitted.ok_or_else(Error::interrupted)?);
        result.await.unwrap_or_else(|_| Err(Error::interrupted()))
    }

    /// Cancels every call, and refuses later ones.
    pub(crate) fn close(&self) {
        let open = self.lock().take();
        drop(open);
    }

    fn lock(&self) -> MutexGuard<'_, Option<Open<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
