//! What a client can say.

use serde::{Deserialize, Serialize};

use super::spawn_request::SpawnRequest;
use crate::model::{Actor, HistoryEntry, ProcessId};
use crate::policy::{Pins, SandboxPolicy};
use crate::session::{Request, Submission, Watch};
use crate::store::Progress;

/// The first seven begin a request. The rest are about the request whose number they have.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Message {
    Request(Request),
    /// With the settings at the moment when the command goes in, the `pins` give its policy.
    Run {
        submission: Box<Submission>,
        watch: Watch,
        pins: Box<Pins>,
    },
    /// Runs a schedule now, under the policy that the caller has pinned.
    Fire {
        schedule: String,
        pinned: Option<Box<SandboxPolicy>>,
    },
    /// From inside a confined job, which cannot make a record: starts another keeper. With the
    /// answer comes the connection to that.
    Start(Box<SpawnRequest>),
    /// From there too: removes the records of these processes. The answer is those that it did.
    Remove(Vec<ProcessId>),
    /// And from there: stores how far this actor has got in the output of that process.
    SaveProgress(ProcessId, Actor, Progress),
    /// And from there: adds a refusal to the history.
    Refused(Box<HistoryEntry>),
    /// The last snapshot that was pushed has been taken, so another may follow.
    More,
    /// The end of the command has been seen, and so needs no event.
    Confirm,
    Cancel,
    /// The viewer has this many columns and rows now.
    Resize(u16, u16),
}

impl Message {
    /// Whether more than one frame may answer it.
    pub(crate) fn is_stream(&self) -> bool {
        matches!(
            self,
            Message::Run { .. } | Message::Request(Request::Watch(_) | Request::Attach(_))
        )
    }
}
