//! What is said to a keeper and back: one line of JSON for each message.
//!
//! An upgrade leaves old keepers running. So a request carries a version, and a client must go on
//! speaking every version that was ever released.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Actor, CommandId, Kind, ProcessId, Signal};
use crate::os::Identity;
use crate::policy::{Pins, SandboxPolicy};
use crate::session::{Input, Job, Submission, Terms};
use crate::{Error, Result};

const VERSION: u32 = 1;
/// An [`Order`] has a version of its own. A keeper that knows only 1 must refuse it, since it would
/// run the job without isolation or redaction.
const ORDER_VERSION: u32 = 2;
/// More than the largest command, environment or write comes to as JSON.
const LONGEST_MESSAGE: u64 = 32 << 20;

/// The first and only message to a new keeper. It answers with the process's id.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    pub workspace: OsString,
    pub kind: Kind,
    /// For a terminal, its command is the path of a shell.
    pub job: Job,
    /// The terminal whose history this one goes on with.
    pub earlier: Option<ProcessId>,
    pub name: Option<String>,
    pub owner: Actor,
    pub notify: bool,
    pub watch: Vec<String>,
    pub max_runtime: Option<Duration>,
    pub max_log_bytes: u64,
    /// The host that an ephemeral job ends with.
    pub host: Option<Identity>,
    /// Those that the host knows of.
    #[serde(default)]
    pub secrets: Vec<String>,
    /// For a terminal: its path variables, why it lacks others, and the policy that its host pinned.
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    #[serde(default)]
    pub warnings: Vec<String>,
    #[serde(default)]
    pub pinned: Option<SandboxPolicy>,
    /// For a terminal: its shell is to read none of the user's rc files.
    #[serde(default)]
    pub no_rc: bool,
}

/// A message to a running keeper. It answers each with a snapshot.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// The snapshot has this `command`, and its end counts as [`Wake::Ended`].
    Observe {
        wake: Wake,
        patience: Duration,
        probe: bool,
        command: Option<CommandId>,
    },
    Write {
        #[serde(flatten)]
        input: Input,
        #[serde(default)]
        terms: Option<Terms>,
    },
    Signal {
        actor: Actor,
        signal: Signal,
    },
    Kill {
        actor: Actor,
        grace: Duration,
    },
    /// After the answer, the connection is a viewer's.
    Attach {
        size: (u16, u16),
        read_only: bool,
        #[serde(default)]
        redacted: bool,
    },
    /// The snapshot has the terminal's desk.
    Inspect {
        actor: Actor,
        patience: Duration,
    },
    /// Answered when the command ends, or `patience` after its start. Until [`Request::Release`] or
    /// the end of the connection, the caller counts as waiting for it.
    Run {
        submission: Submission,
        patience: Duration,
        /// With the settings at the moment when the command goes in, these give its policy.
        #[serde(default)]
        pins: Box<Pins>,
    },
    Release(CommandId),
    Cancel {
        actor: Actor,
        command: CommandId,
    },
    WriteToCommand {
        actor: Actor,
        input: Input,
        #[serde(default)]
        terms: Option<Terms>,
    },
    Share,
    /// Values to hide from now on.
    Learn(Vec<String>),
    /// The terminal's schedules have changed.
    Plan,
    /// Runs a schedule now, under the policy that the caller has pinned.
    Fire {
        schedule: String,
        pinned: Option<SandboxPolicy>,
    },
}

impl Request {
    /// Whether it would have the job do something, or show its output unredacted.
    pub(super) fn reaches_in(&self) -> bool {
        use Request::{Attach, Fire, Run, Share, Write, WriteToCommand};
        matches!(self, Write { .. } | Run { .. } | WriteToCommand { .. } | Share | Fire { .. })
            || matches!(self, Attach { read_only, redacted, .. } if !(*read_only && *redacted))
    }
}

/// What ends an observation before its patience does.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wake {
    /// Any change after the snapshot with this version.
    After(u64),
    Ended,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    protocol: u32,
    #[serde(default = "Option::default")]
    body: Option<T>,
}

pub(super) fn send(to: impl Write, body: &impl Serialize) -> io::Result<()> {
    send_as(VERSION, to, body)
}

pub(super) fn send_order(to: impl Write, order: &Order) -> io::Result<()> {
    send_as(ORDER_VERSION, to, order)
}

fn send_as(protocol: u32, mut to: impl Write, body: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Versioned { protocol, body: Some(body) })?;
    line.push(b'\n');
    to.write_all(&line)
}

/// The outer error is the connection's; the inner one is a message that cannot be understood.
pub(super) fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<Result<T>> {
    let mut line = Vec::new();
    from.take(LONGEST_MESSAGE).read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(match serde_json::from_slice(&line) {
        Ok(Versioned { protocol: VERSION..=ORDER_VERSION, body: Some(body) }) => Ok(body),
        _ => Err(Error::io(
            "understand a message between Okami and a keeper",
            format_args!(
                "it is not protocol {VERSION} or {ORDER_VERSION}; use the same release of Okami for both"
            ),
        )),
    })
}
