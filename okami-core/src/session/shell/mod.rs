//! A session whose child is a shell that a person and agents share.
//!
//! `state` has what is known of the shell. `marks` keeps up with it, `follow` finds its successor,
//! and `refusal` says why it takes no command.

mod echo;
mod exports;
pub(super) mod follow;
pub(super) mod marks;
pub(super) mod refusal;
mod state;
mod turn;

pub(super) use echo::{Echo, banner};
pub(super) use state::Grant;
pub(crate) use state::{Shell, ShellSetup};
pub(super) use turn::{Purpose, TurnEnd};
