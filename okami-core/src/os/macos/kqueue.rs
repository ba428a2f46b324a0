//! A queue of kernel events, as a descriptor that is readable while it holds one.

use std::os::fd::{AsFd, BorrowedFd};

use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};

/// No child inherits it.
#[derive(Debug)]
pub(super) struct Queue(Kqueue);

impl Queue {
    pub(super) fn new() -> nix::Result<Queue> {
        Kqueue::new().map(Queue)
    }

    /// Asks for the events `notes` of `subject`. Each is queued until it is taken.
    pub(super) fn add(
        &self,
        filter: EventFilter,
        subject: usize,
        notes: u32,
        data: isize,
    ) -> nix::Result<()> {
        let (flags, notes) =
            (EvFlags::EV_ADD | EvFlags::EV_CLEAR, FilterFlag::from_bits_retain(notes));
        self.change(KEvent::new(subject, filter, flags, notes, data, 0))
    }

    /// Undoes [`Queue::add`], and drops the event if it is queued.
    pub(super) fn remove(&self, filter: EventFilter, subject: usize) -> nix::Result<()> {
        self.change(KEvent::new(subject, filter, EvFlags::EV_DELETE, FilterFlag::empty(), 0, 0))
    }

    fn change(&self, change: KEvent) -> nix::Result<()> {
        // With no room for events, the call returns at once, and with the change's own error.
        self.0.kevent(&[change], &mut [], None).map(drop)
    }

    /// Takes one event, if there is any, and returns its notes.
    pub(super) fn take(&self) -> Option<u32> {
        let (filter, flags) = (EventFilter::EVFILT_VNODE, EvFlags::empty());
        let mut event = [KEvent::new(0, filter, flags, FilterFlag::empty(), 0, 0)];
        let at_once = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        (self.0.kevent(&[], &mut event, Some(at_once)) == Ok(1)).then(|| event[0].fflags().bits())
    }
}

impl AsFd for Queue {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
