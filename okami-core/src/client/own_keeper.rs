//! Having the keeper of this process's own confined job change the store, which the job cannot.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::os::{self, poll};
use crate::protocol::{self, FrameReader, GREETING, Message};
use crate::store::{Folder, SOCKET};
use crate::{Error, Result};

/// The answer of the keeper of the record in `own`, and the connection, which is of no other use.
pub(crate) fn ask_own_keeper<T: DeserializeOwned>(
    own: &Folder,
    message: &Message,
    timeout: Duration,
) -> Result<(T, UnixStream)> {
    let ask = || {
        let mut socket = os::socket::connect(own.path(), SOCKET)?;
        socket.set_write_timeout(Some(timeout))?;
        socket.write_all(&[GREETING, &protocol::encode_message(1, message)].concat())?;
        let (mut reader, mut frames) = (FrameReader::default(), Vec::new());
        let until = poll::deadline(timeout);
        loop {
            poll::readable(&[socket.as_fd()], Some(until))?.ok_or(io::ErrorKind::TimedOut)?;
            reader.read(&socket, &mut frames)?;
            if let Some(answer) = frames.pop() {
                return io::Result::Ok((answer, socket));
            }
        }
    };
    let (answer, socket) =
        ask().map_err(|error| Error::io("reach this job's own keeper", error))?;
    Ok((answer.parse::<Result<T>>()??, socket))
}
