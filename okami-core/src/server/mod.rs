//! The far side of a remote workspace.
//!
//! `okami serve` lasts for one connection, and only carries its bytes to a session. That is a process
//! of its own, which makes the calls and outlives a connection that drops.

mod dispatch;
mod meeting;
mod relay;
mod session;

pub use relay::serve;
pub(crate) use session::{SESSION, run as run_session};
