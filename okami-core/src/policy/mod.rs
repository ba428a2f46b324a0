//! What may run. It reads the file system to resolve paths, and has no threads and no clock.
//!
//! `syntax` turns a command into a tree, `judge` walks that as a shell would and finds the paths,
//! and `protection` says which of them are protected.

mod backend;
mod budget;
mod command_env;
mod context;
mod git_index;
mod judge;
mod mode;
mod names;
mod paths;
mod pins;
mod protection;
mod refusal;
mod sandbox;
mod syntax;
pub(crate) mod trust;
mod wildcard;

pub use backend::Backend;
pub(crate) use backend::Grants;
pub(crate) use command_env::CommandEnv;
pub(crate) use context::{DESTRUCTIVE, PolicyContext};
pub use mode::SandboxMode;
pub(crate) use names::SETTINGS;
pub(crate) use pins::{Inherited, Pins};
pub(crate) use protection::Protection;
pub(crate) use sandbox::DEFAULT_MEMORY_MB;
pub use sandbox::SandboxPolicy;
pub(crate) use syntax::{LastCommand, is_unfinished, last_command, simple_commands};
