//! The host's side of a workspace on another machine, which `server` offers there.

mod address;
pub(crate) mod channel;
mod handle;
mod install;
mod items;
mod link;
pub(crate) mod message;
mod scripts;
mod transport;
mod viewer;

pub(crate) use handle::{Remote, Side, address_in};
pub use install::install;
pub(crate) use items::Items;
pub(crate) use viewer::attach;
