//! The items of a stream or a viewer on the far side.
//!
//! More are asked for only when someone waits, so a slow reader holds up the source as it does
//! locally. That request outlives a wait that is cancelled, so no item is lost.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::handle::Remote;
use super::link::{Ticket, refuse_fork};
use super::message::{Item, Request, Target, in_doubt, not_understood};
use crate::os::Host;
use crate::pending::{Pending, Sender, oneshot};
use crate::{Error, ErrorCode, Result};

pub(crate) struct Items {
    shared: Arc<Shared>,
    host: Host,
}

struct Shared {
    state: Mutex<State>,
    arrived: Condvar,
}

#[derive(Default)]
struct State {
    /// Until it has ended.
    source: Option<Remote>,
    asked: Option<Ticket>,
    items: VecDeque<Item>,
    failure: Option<Error>,
    waits: Vec<Sender<()>>,
}

impl State {
    fn is_ready(&self) -> bool {
        !self.items.is_empty() || self.failure.is_some() || self.source.is_none()
    }
}

impl Items {
    pub(crate) fn new(source: Remote) -> Items {
        let host = source.link.host;
        let state = Mutex::new(State { source: Some(source), ..State::default() });
        Items { shared: Arc::new(Shared { state, arrived: Condvar::new() }), host }
    }

    fn lock(&self) -> Result<MutexGuard<'_, State>> {
        refuse_fork(self.host).map(|()| self.shared.state.lock())
    }

    fn ask_for_more(&self, state: &mut State) -> Result<()> {
        let Some(source) = state.source.as_ref().filter(|_| state.asked.is_none()) else {
            return Ok(());
        };
        let Target::Object(object) = source.on else { return Err(not_understood()) };
        let (ticket, shared) = (source.link.ticket()?, Arc::downgrade(&self.shared));
        let done = Box::new(move |answer: Result<Vec<Item>>| {
            let Some(shared) = shared.upgrade() else { return };
            let mut state = shared.state.lock();
            let Some(mut ticket) = state.asked.take() else { return };
            ticket.is_spent = true;
            match answer {
                Ok(items) => state.items.extend(items),
                Err(error) if error.code() == ErrorCode::Disconnected => {
                    state.failure = Some(in_doubt(error))
                }
                Err(error) => state.failure = Some(error),
            }
            if state.items.pop_back_if(|last| matches!(last, Item::End)).is_some() {
                state.source = None;
            }
            state.waits.clear();
            shared.arrived.notify_all();
        });
        source.link.ask(&ticket, Request::Pull { number: ticket.number, object }, b"", done)?;
        state.asked = Some(ticket);
        Ok(())
    }

    /// Finishes once there is something to take, or at `until`.
    pub(crate) fn arrival(&self, until: Instant) -> Pending<()> {
        Pending::begin(|| {
            let mut state = self.lock()?;
            if state.is_ready() {
                return Ok(Pending::ready(Ok(())));
            }
            self.ask_for_more(&mut state)?;
            let (wait, woken) = oneshot(until)?;
            state.waits.retain(Sender::is_wanted);
            state.waits.push(wait);
            Ok(woken.map(|_| Ok(())))
        })
    }

    /// Blocks for the same, and cannot be interrupted.
    pub(super) fn block(&self, until: Instant) -> Result<()> {
        let mut state = self.lock()?;
        while !state.is_ready() {
            self.ask_for_more(&mut state)?;
            if self.shared.arrived.wait_until(&mut state, until).timed_out() {
                break;
            }
        }
        Ok(())
    }

    /// The next item that has come, which is [`Item::End`] once there are no more.
    pub(crate) fn take(&self) -> Result<Option<Item>> {
        let mut state = self.lock()?;
        match state.items.pop_front() {
            Some(item) => Ok(Some(item)),
            None if let Some(error) = state.failure.take() => Err(error),
            None => Ok(state.source.is_none().then_some(Item::End)),
        }
    }

    /// The far side's object, until it has ended.
    pub(super) fn source(&self) -> Option<Remote> {
        self.lock().ok()?.source.clone()
    }

    /// Ends it here and there.
    pub(crate) fn close(&self) {
        if self.lock().map(|mut state| *state = State::default()).is_ok() {
            self.shared.arrived.notify_all();
        }
    }
}

impl Drop for Items {
    fn drop(&mut self) {
        // Its waits have locks too.
        if !self.host.is_current() {
            std::mem::forget(Arc::clone(&self.shared));
        }
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Items").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fork_never_waits_for_a_lock_that_was_held_when_it_was_made() {
        let shared = Arc::new(Shared { state: Mutex::default(), arrived: Condvar::new() });
        let items = Items { shared: Arc::clone(&shared), host: Host::inherited() };
        let (_held, (done, is_done)) = (shared.state.lock(), crossbeam_channel::bounded(1));
        std::thread::spawn(move || {
            let now = Instant::now();
            let failures = [items.take().map(drop), items.block(now), items.arrival(now).wait()];
            assert!(items.source().is_none());
            items.close();
            drop(items);
            done.send(failures.map(|it| it.unwrap_err().code())).unwrap();
        });
        let codes = is_done.recv_timeout(std::time::Duration::from_secs(60));
        assert_eq!(codes, Ok([ErrorCode::Disconnected; 3]));
    }
}
