//! What a workspace does: takes an actor's request through the gate, to the records or a keeper.
//!
//! These are plain functions of a [`context::Context`]. The public handles are in `api`.

pub(crate) mod approvals;
pub(crate) mod clean;
pub(crate) mod context;
pub(crate) mod doctor;
pub(crate) mod door;
pub(crate) mod events;
pub(crate) mod excerpt;
pub(crate) mod exec;
pub(crate) mod files;
pub(crate) mod follow;
mod gate;
pub(crate) mod graph;
mod hint;
pub(crate) mod history;
pub(crate) mod info;
mod lines;
pub(crate) mod list;
pub(crate) mod locate;
pub(crate) mod lookup;
pub(crate) mod page;
pub(crate) mod process;
mod reading;
mod refusals;
pub(crate) mod sandbox;
pub(crate) mod screen;
pub(crate) mod secrets;
pub(crate) mod since;
pub(crate) mod start;
pub(crate) mod terminal;
pub(crate) mod text;
pub(crate) mod unseen;
pub(crate) mod usage;
pub(crate) mod wait;
