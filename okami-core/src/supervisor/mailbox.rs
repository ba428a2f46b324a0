//! How other threads hand work to a loop.

use std::io;
use std::sync::Arc;

use crate::os::poll::Waker;

type Work<T> = Box<dyn FnOnce(&mut T) + Send>;

/// The loop's end. It polls the sender's waker.
pub(crate) struct Mailbox<T> {
    pub sender: Sender<T>,
    receiver: crossbeam_channel::Receiver<Work<T>>,
}

pub(crate) struct Sender<T> {
    pub waker: Arc<Waker>,
    channel: crossbeam_channel::Sender<Work<T>>,
}

impl<T> Mailbox<T> {
    pub(crate) fn new() -> io::Result<Mailbox<T>> {
        let (channel, receiver) = crossbeam_channel::unbounded();
        Ok(Mailbox { sender: Sender { waker: Arc::new(Waker::new()?), channel }, receiver })
    }

    pub(crate) fn take(&self) -> Vec<Work<T>> {
        self.sender.waker.clear();
        self.receiver.try_iter().collect()
    }
}

impl<T> Sender<T> {
    /// Has the loop do `work`, unless it has ended.
    pub(crate) fn post(&self, work: impl FnOnce(&mut T) + Send + 'static) {
        if self.channel.send(Box::new(work)).is_ok() {
            self.waker.wake();
        }
    }
}

impl<T> Clone for Sender<T> {
    fn clone(&self) -> Sender<T> {
        Sender { waker: Arc::clone(&self.waker), channel: self.channel.clone() }
    }
}
