//! A session inside the host: no files, no second process.

mod recent;
mod session;
mod shared;

pub use session::{Session, SessionBuilder};
