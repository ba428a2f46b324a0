//! One child on a terminal or pipes, as a state machine with no I/O, lock, thread or clock.
//!
//! A driver gives a [`Machine`] output, keys, requests and the time, and carries out the
//! [`Effect`]s that it returns. What it must ask or do at once goes through the driver's
//! [`Kernel`], so the same code runs on real processes and in a simulation.

mod attention;
mod caller;
mod chores;
mod console;
mod effect;
mod gate;
mod input;
mod kernel;
mod machine;
mod mouse;
mod notice;
mod operations;
mod output;
mod password;
mod person;
mod request;
mod shell;
#[cfg(test)]
mod simulation;
mod snapshot;
mod step;
mod typed_line;
mod viewers;

pub(crate) use caller::{Caller, Recipient};
pub(crate) use console::{check_running, not_interactive};
pub(crate) use effect::{Effect, Task};
pub use input::Input;
pub(crate) use kernel::Kernel;
pub(crate) use machine::{ChildChange, Machine};
pub(crate) use output::PIPE_READ_BYTES;
pub(crate) use request::{Request, Submission, Watch};
pub(crate) use shell::{Shell, ShellSetup};
pub(crate) use snapshot::Snapshot;
pub use viewers::Attach;
