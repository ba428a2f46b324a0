//! What a host and `okami serve` say to each other.
//!
//! A connection begins with three lines: the far side's greeting, the host's [`Hello`] and a
//! [`Welcome`]. Then it carries a [`Channel`](super::channel::Channel). The first part of each
//! message is JSON, and the others are the bytes that it speaks of.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::channel::Parts;
use crate::model::{Actor, ProcessId};
use crate::policy::Pins;
use crate::{Error, ErrorCode, Result};

pub(crate) const GREETING: &str = "okami serve ";
/// It ends the greeting. Both sides must have the same, as arguments go in the form of their structs.
pub(crate) const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (protocol 1)");
const LINE_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub version: String,
    pub folder: String,
    /// How long a new session is to wait for a host that has been cut off.
    pub linger: Duration,
    pub resume: Option<Progress>,
}

/// How far one side has got in a session.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The session's secret.
    pub token: String,
    pub received: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome {
    /// With another token than the host's, the session is a new one.
    pub progress: Progress,
    pub root: String,
    pub actor: Actor,
}

/// Who asks, and under which policy.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub actor: Actor,
    pub pins: Pins,
    pub keeper: Option<PathBuf>,
    pub allows_ephemeral: bool,
}

/// What a call is made on. All but an object can be found again by a new session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Target {
    Workspace,
    Process(ProcessId),
    Terminal {
        name: String,
        id: ProcessId,
    },
    /// The first call on it makes it, as the object of that number.
    Toolbox {
        number: u64,
        tools: String,
    },
    /// The stream or viewer that the request of this number has made.
    Object(u64),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Call {
    pub scope: Scope,
    pub on: Target,
    pub operation: String,
    /// As serde writes the parameters' types.
    pub arguments: Value,
    /// No wait in it goes on for longer.
    pub limit: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Call(u64, Call),
    /// A call that an earlier session may have got. It is made only if it changes nothing.
    Repeat(u64, Call),
    /// A call with no answer.
    Notice(Call),
    /// Waits for the next items of a stream or a viewer.
    Pull {
        number: u64,
        object: u64,
    },
    /// Cancels the request of this number, and drops what it has made.
    Forget(u64),
}

/// The answer to the request `number`: one item for a call, and any number for a pull.
#[derive(Serialize, Deserialize)]
pub(crate) struct Response {
    pub number: u64,
    pub items: Result<Vec<Item>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Item {
    /// JSON text, and the fields that it leaves empty since they hold bytes.
    Json(Blob, Vec<(String, Blob)>),
    Bytes(Blob),
    Process(ProcessId),
    Terminal {
        name: String,
        id: ProcessId,
    },
    /// With the process of an `exec_stream`.
    Stream(Option<ProcessId>),
    Viewer,
    /// A stream has no more.
    End,
}

/// Bytes that go as a part of their own.
#[derive(Serialize, Deserialize)]
pub(crate) struct Blob {
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Response {
    fn blobs(&mut self) -> impl Iterator<Item = &mut Vec<u8>> {
        let blobs = self.items.iter_mut().flatten().flat_map(|item| match item {
            Item::Json(text, fields) => {
                [text].into_iter().chain(fields.iter_mut().map(|it| &mut it.1)).collect()
            }
            Item::Bytes(bytes) => vec![bytes],
            _ => Vec::new(),
        });
        blobs.map(|blob| &mut blob.bytes)
    }

    pub(crate) fn into_parts(mut self) -> Parts {
        let header = serde_json::to_vec(&self).unwrap_or_default();
        [header].into_iter().chain(self.blobs().map(std::mem::take)).collect()
    }

    pub(crate) fn from_parts(parts: Parts) -> Result<Response> {
        let mut parts = parts.into_iter();
        let mut response: Response = parse(&parts.next().unwrap_or_default())?;
        response.blobs().zip(parts).for_each(|(blob, part)| *blob = part);
        Ok(response)
    }
}

impl Item {
    /// Its JSON, with any bytes left empty.
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let Item::Json(text, _) = self else { return Err(not_understood()) };
        parse(&text.bytes)
    }

    /// Takes out the bytes of one of its fields.
    pub(crate) fn take(&mut self, name: &str) -> Option<Vec<u8>> {
        let Item::Json(_, fields) = self else { return None };
        fields.iter_mut().find(|field| field.0 == name).map(|it| std::mem::take(&mut it.1.bytes))
    }
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    // The parser's own words could repeat a secret.
    serde_json::from_slice(json).map_err(|_| not_understood())
}

/// That of a call whose arguments cannot be read.
pub(crate) fn number_of_call(json: &[u8]) -> Option<u64> {
    let request: BTreeMap<String, (u64, IgnoredAny)> = parse(json).ok()?;
    request.into_values().next().map(|(number, _)| number)
}

pub(crate) fn not_understood() -> Error {
    let cause = "it is nested too deeply, or the two are different builds; for that, run okami install with the workspace's address";
    Error::io("understand a message between Okami and okami serve", cause)
}

/// For a call, a stream or a viewer that went with its session.
pub(crate) fn session_ended() -> Error {
    let message = "the far side's session has ended, as when a container restarts";
    in_doubt(Error::new(ErrorCode::Disconnected, message))
}

/// The failure of a call that the far side may have got.
pub(super) fn in_doubt(error: Error) -> Error {
    let error = Error::new(ErrorCode::Disconnected, error.message());
    error.with_note("The call was under way, and may or may not have been done")
}

pub(crate) fn write_line(mut to: impl Write, body: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(body)?;
    line.push(b'\n');
    to.write_all(&line)
}

/// A host sends nothing after it until it is welcomed, but for its goodbye.
pub(crate) fn read_hello(from: impl Read) -> Result<Hello> {
    let mut line = Vec::new();
    let read = BufReader::new(from.take(LINE_BYTES)).read_until(b'\n', &mut line);
    read.map_err(|error| Error::io("read the host's hello", error))?;
    parse(&line).ok().filter(|hello: &Hello| hello.version == VERSION).ok_or_else(|| {
        Error::invalid(format!(
            "okami serve speaks only to Okami {VERSION}, which starts it; give that an address, as in okami -w ssh://HOST/PATH ps"
        ))
    })
}
