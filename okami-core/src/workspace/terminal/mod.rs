//! Terminals: named shells that a person and agents share.

mod clearance;
pub(crate) mod command;
pub(crate) mod control;
pub(crate) mod find;
pub(crate) mod info;
pub(crate) mod open;
pub(crate) mod read;
pub(crate) mod reference;
