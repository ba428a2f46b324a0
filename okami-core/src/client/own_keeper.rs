//! Having the keeper of this process's own confined job change the store, which the job cannot.

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::os::{self, poll};
use crate::protocol::{self, FrameReader, GREETING, Message};
use crate::store::{Folder, SOCKET};
use crate::{Error, Result};

/// The answer of the keeper of the record in `own`, and any file descriptor that came with it.
pub(crate) fn ask_own_keeper<T: DeserializeOwned>(
    own: &Folder,
    message: &Message,
    timeout: Duration,
) -> Result<(T, Option<OwnedFd>)> {
    let ask = || {
        let mut socket = os::socket::connect(own.path(), SOCKET)?;
        socket.set_write_timeout(Some(timeout))?;
        socket.write_all(&[GREETING, &protocol::encode_message(1, message)].concat())?;
        let (mut reader, mut frames) = (FrameReader::default(), Vec::new());
        let (until, mut from) = (poll::deadline(timeout), os::socket::FdReader(&socket, None));
        loop {
            poll::readable(&[socket.as_fd()], Some(until))?.ok_or(io::ErrorKind::TimedOut)?;
            reader.read(&mut from, &mut frames)?;
            if let Some(answer) = frames.pop() {
                return io::Result::Ok((answer, from.1));
            }
        }
    };
    let (answer, fd) = ask().map_err(|error| Error::io("reach this job's own keeper", error))?;
    Ok((answer.parse::<Result<T>>()??, fd))
}
