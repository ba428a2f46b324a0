//! What a client and a keeper say to each other.
//!
//! Each side begins with a greeting that has the version, and goes on in [`Frame`]s. A client
//! numbers its requests, and each frame names the one that it belongs to, so any number can be
//! under way on one connection. The keeper answers with a `Result<Snapshot>`.

mod frame;
mod message;
pub(crate) mod spawn_request;
pub(crate) mod streams;

pub(crate) use frame::{Frame, FrameKind, FrameReader, GREETING, encode, encode_message};
pub(crate) use message::Message;
pub(crate) use spawn_request::SpawnRequest;
