//! The requests that take more than one step, each as a small state machine.

mod attach;
mod end;
mod inspect;
mod interrupt;
mod operation;
mod pty_writer;
mod share;
mod submit;
mod watch;
mod write;

pub(super) use attach::Attach;
pub(super) use end::{Kill, SendSignal};
pub(super) use inspect::Inspect;
pub(super) use interrupt::Interrupt;
pub(super) use operation::{Context, Lane, Mailbox, Operation, Progress};
pub(super) use share::Share;
pub(super) use submit::Submit;
pub(super) use watch::{Look, Watch};
pub(super) use write::Write;
