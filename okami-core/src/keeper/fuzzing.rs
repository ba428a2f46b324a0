//! The protocol, for the fuzz targets. Messages are read and written, and never acted on.

use std::io::{self, BufRead};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{self, Order, Request};
use super::remote_viewer::Gesture;
use crate::Result;
use crate::model::ProcessId;
use crate::session::Snapshot;

/// Receives a message and gives the bytes that sending it makes, or `None` if it is not understood.
pub type Relay = fn(&mut dyn BufRead) -> io::Result<Option<Vec<u8>>>;

/// One for each type of message, to a keeper and from it.
pub const RELAYS: [Relay; 5] = [
    relay::<Order>,
    relay::<Result<ProcessId>>,
    relay::<Request>,
    relay::<Result<Snapshot>>,
    relay::<Gesture>,
];

fn relay<T: Serialize + DeserializeOwned>(
    mut from: &mut dyn BufRead,
) -> io::Result<Option<Vec<u8>>> {
    Ok(protocol::receive::<T>(&mut from)?.ok().map(|message| {
        let mut sent = Vec::new();
        protocol::send(&mut sent, &message).expect("what was received can be sent");
        sent
    }))
}
