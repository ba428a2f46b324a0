//! Reaching a keeper whose record is damaged.

use std::io;
use std::time::Duration;

use super::connection::{Connection, LATE, first_answer};
use crate::model::{Actor, KilledBy};
use crate::os::tree::KILL_TIMEOUT;
use crate::protocol::Message;
use crate::session::{Request, Snapshot};
use crate::store::Folder;
use crate::{Error, Result};

/// The outer error is the connection's.
fn ask(folder: &Folder, request: Request, timeout: Duration) -> io::Result<Result<Snapshot>> {
    let call = || Connection::to(folder.path(), None)?.call(&Message::Request(request));
    first_answer(call, timeout, None)
        .wait()
        .map_or_else(|error| Ok(Err(error)), |answer| Ok(answer?.1))
}

/// Asks the keeper in `folder` to end its job. The outer error is the connection's.
pub(crate) fn kill_unrecorded(folder: &Folder, grace: Duration) -> io::Result<Result<Snapshot>> {
    let request = Request::Kill { actor: Actor::Human, grace, by: KilledBy::Request };
    ask(folder, request, grace.saturating_add(KILL_TIMEOUT + LATE))
}

/// Has the keeper in `folder` hide `secrets`, if there still is one.
pub(crate) fn register_unrecorded(folder: &Folder, secrets: &[String]) -> Result<()> {
    match ask(folder, Request::Register(secrets.to_vec()), LATE) {
        Ok(answer) => answer.map(drop),
        Err(_) if !folder.is_kept().unwrap_or(false) => Ok(()),
        Err(error) => Err(Error::io("reach its keeper", error)),
    }
}
