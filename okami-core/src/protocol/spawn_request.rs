//! What a host and a new keeper say to each other: one line of JSON each way.
//!
//! The job's stdin follows the host's line, and the streams of an exact job follow the keeper's.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::job::Job;
use crate::model::{Actor, Kind, ProcessId};
use crate::os::Identity;
use crate::policy::SandboxPolicy;
use crate::{Error, Result};

/// The keeper may be another release's program.
const VERSION: u32 = 3;
/// More than the largest command or environment comes to as JSON.
const LONGEST_MESSAGE: u64 = 64 << 20;

/// The keeper answers with the process's id.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SpawnRequest {
    pub workspace: OsString,
    pub kind: Kind,
    /// For a terminal, its command is the path of a shell.
    pub job: Job,
    pub stdin_bytes: usize,
    /// The terminal whose history this one goes on with.
    pub earlier: Option<ProcessId>,
    pub name: Option<String>,
    pub owner: Actor,
    /// Whom an `okami` inside the job acts as, if the job is confined.
    pub actor: Actor,
    /// The person has let it run unconfined.
    pub approved: bool,
    pub one_shot: bool,
    pub notify: bool,
    pub watch: Vec<String>,
    pub max_runtime: Option<Duration>,
    pub max_log_bytes: u64,
    /// The host that an ephemeral job ends with.
    pub host: Option<Identity>,
    /// Those that the host knows of.
    pub secrets: Vec<String>,
    /// For a terminal: its path variables, why it lacks others, and the policy that its host pinned.
    pub variables: BTreeMap<String, String>,
    pub warnings: Vec<String>,
    pub pinned: Option<SandboxPolicy>,
    /// For a terminal: its shell is to read none of the user's rc files.
    pub no_rc: bool,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    protocol: u32,
    #[serde(default = "Option::default")]
    body: Option<T>,
}

pub(crate) fn send(mut to: impl Write, body: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Versioned { protocol: VERSION, body: Some(body) })?;
    line.push(b'\n');
    to.write_all(&line)
}

/// The outer error is the connection's; the inner one is a message that cannot be understood.
pub(crate) fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<Result<T>> {
    let mut line = Vec::new();
    from.take(LONGEST_MESSAGE).read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(match serde_json::from_slice(&line) {
        Ok(Versioned { protocol: VERSION, body: Some(body) }) => Ok(body),
        _ => Err(Error::io(
            "understand a message between Okami and a keeper",
            format_args!("it is not protocol {VERSION}; use the same release of Okami for both"),
        )),
    })
}
