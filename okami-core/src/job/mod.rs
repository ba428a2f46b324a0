//! A command line with all that it needs to run, and the backends that run it.

mod channel;
mod description;
mod docker;
mod editors;
mod program;
mod runner;
mod spawn;
mod wrapper;

pub(crate) use channel::{Channel, Pipes, Streams};
pub(crate) use description::{DEFAULT_SIZE, Job};
pub use program::shell_line;
pub(crate) use program::{Program, check_command};
pub(crate) use runner::Runner;
pub(crate) use spawn::{Started, spawn, spawn_on};
