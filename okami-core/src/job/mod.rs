//! A command line with all that it needs to run, and the backends that run it.

mod description;
mod docker;
mod editors;
mod runner;
mod spawn;
mod wrapper;

pub use description::shell_line;
pub(crate) use description::{DEFAULT_SIZE, Job, check_command};
pub(crate) use runner::Runner;
pub(crate) use spawn::{Channel, Started, spawn, spawn_on};
