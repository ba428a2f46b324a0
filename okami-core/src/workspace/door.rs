//! Who gets into a server on the loopback interface that acts as the person.

use std::collections::HashMap;
use std::net::SocketAddrV4;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::context::Context;
use super::gate::check_is_person;
use crate::model::Actor;
use crate::os::{self, TcpPeer};
use crate::{Error, ErrorCode, Result};

/// The codes and sessions of a server that acts as the person, from
/// [`Workspace::door`](crate::Workspace::door). They are kept only in memory.
///
/// A confined job can read a browser's arguments and files, so a secret alone proves nothing. The
/// kernel is also asked which process has the other end of each connection.
#[derive(Debug)]
pub struct Door(Mutex<Secrets>);

/// Each is kept as its hash, so the time that a comparison takes tells nothing of it.
#[derive(Debug, Default)]
struct Secrets {
    code: Option<(Hash, Exposure)>,
    sessions: HashMap<Hash, Exposure>,
}

type Hash = [u8; 32];

/// Who could come to know a code of a [`Door`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exposure {
    /// It is only shown on the person's terminal. It then also serves over a connection whose
    /// process the kernel hides, as it does `sshd`'s.
    Private,
    /// It goes to a file, a pipe or a program's arguments.
    Readable,
}

/// The other end of a TCP connection within this machine.
#[derive(Debug, Clone, Copy)]
pub struct Visitor(TcpPeer);

impl Visitor {
    /// Asks the kernel who has the connection from `client` to `server`. That can take a look at
    /// every process.
    pub fn of(client: SocketAddrV4, server: SocketAddrV4) -> Visitor {
        Visitor(os::tcp_peer(client, server))
    }

    fn check(self, exposure: Exposure) -> Result<()> {
        let cause = match (self.0, exposure) {
            (TcpPeer::User, _) | (TcpPeer::Hidden, Exposure::Private) => return Ok(()),
            (TcpPeer::Confined, _) => "a confined job cannot act as the person",
            (TcpPeer::OtherUser, _) => "this connection is another user's",
            (TcpPeer::Hidden, Exposure::Readable) => {
                "the kernel does not show whose connection this is, and a job could have read the link; for a forwarded port, run `okami web --no-open` at a terminal outside Okami"
            }
        };
        Err(Error::new(ErrorCode::NotOwner, cause))
    }
}

pub(crate) fn door(context: &Context) -> Result<Door> {
    check_is_person(context, "serve the workspace as the person")?;
    door_for(&context.actor)
}

/// The same where there is no workspace on this machine to ask.
pub(crate) fn door_for(actor: &Actor) -> Result<Door> {
    if *actor != Actor::Human {
        let message = format!("{:?} cannot serve the workspace as the person", actor.name());
        return Err(Error::new(ErrorCode::NotOwner, message));
    }
    // A job of another workspace, or one whose keeper has died, is known only by its mark.
    if os::is_confined() {
        let message = "a confined job cannot serve the workspace as the person; do that from a shell outside it";
        return Err(Error::new(ErrorCode::NotOwner, message));
    }
    Ok(Door(Mutex::default()))
}

impl Door {
    /// Makes a code that gives one session. An earlier one that is unused no longer does.
    ///
    /// # Errors
    ///
    /// `io` if the system has no random bytes.
    pub fn new_code(&self, exposure: Exposure) -> Result<String> {
        // Agents read what Okami's own jobs and terminals show.
        let is_recorded = std::env::var_os(os::tree::MARKER).is_some();
        let code = secret()?;
        let exposure = if is_recorded { Exposure::Readable } else { exposure };
        self.0.lock().code = Some((hash(&code), exposure));
        Ok(code)
    }

    /// Uses up a code, and returns the token of a new session. A refusal uses up nothing.
    ///
    /// # Errors
    ///
    /// `not_found` for a code that is wrong or used, and `not_owner` for anyone but the person.
    pub fn trade(&self, code: &str, visitor: Visitor) -> Result<String> {
        let mut secrets = self.0.lock();
        let (_, exposure) =
            secrets.code.filter(|known| known.0 == hash(code)).ok_or_else(|| {
                Error::new(ErrorCode::NotFound, "this link has been used, or is not this server's")
            })?;
        visitor.check(exposure)?;
        let token = secret()?;
        // A browser on this machine keeps its token in a file.
        let exposure = if visitor.0 == TcpPeer::Hidden { exposure } else { Exposure::Readable };
        secrets.sessions.insert(hash(&token), exposure);
        secrets.code = None;
        Ok(token)
    }

    /// Refuses a request that has no session, or is not the person's.
    ///
    /// # Errors
    ///
    /// `not_found` for an unknown token, and `not_owner` for anyone but the person.
    pub fn admit(&self, token: &str, visitor: Visitor) -> Result<()> {
        let exposure = self.0.lock().sessions.get(&hash(token)).copied();
        visitor.check(exposure.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "this browser has no session with this server")
        })?)
    }
}

fn hash(secret: &str) -> Hash {
    Sha256::digest(secret).into()
}

pub(crate) fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::io("get random bytes", error))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
