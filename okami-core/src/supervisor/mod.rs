//! Driving a session with a real child, real connections and the clock.
//!
//! A keeper and a [`Session`](crate::Session) are each a loop around one [`Supervisor`]. It never
//! touches the disk: it hands on the effects that might.

mod child;
mod driver;
mod ending;
mod mailbox;
mod peer;
mod shell_files;

pub(crate) use child::Child;
pub(crate) use driver::Supervisor;
pub(crate) use mailbox::{Mailbox, Sender};
pub(crate) use peer::Peer;
pub(crate) use shell_files::ShellFiles;
