//! The calls under way, as futures.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use okami_core::{CallId, Calls, Error, Pending, Result};
use serde_json::Value;
use tokio::sync::oneshot;

/// A call that waits holds no thread.
pub(super) struct ToolCalls(Mutex<Option<Open>>);

struct Open {
    calls: Calls<Value>,
    waiting: HashMap<CallId, oneshot::Sender<Result<Value>>>,
}

/// Withdraws a call when its future is dropped.
struct Withdraw<'a>(&'a ToolCalls, CallId);

impl Drop for Withdraw<'_> {
    fn drop(&mut self) {
        if let Some(open) = self.0.lock().as_mut()
            && open.waiting.remove(&self.1).is_some()
        {
            open.calls.cancel(self.1);
        }
    }
}

impl ToolCalls {
    pub(super) fn new() -> Result<Arc<ToolCalls>> {
        let all = Arc::new(ToolCalls(Mutex::new(None)));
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

    pub(super) async fn run(
        &self,
        begin: impl FnOnce() -> Pending<Value> + Send + 'static,
    ) -> Result<Value> {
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
    pub(super) fn close(&self) {
        let open = self.lock().take();
        drop(open);
    }

    fn lock(&self) -> MutexGuard<'_, Option<Open>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
