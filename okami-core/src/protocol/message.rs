//! What a client can say.

use serde::{Deserialize, Serialize};

use crate::policy::{Pins, SandboxPolicy};
use crate::session::{Request, Submission, Watch};

/// The first three begin a request. The rest are about the request whose number they have.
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
    /// The last snapshot that was pushed has been taken, so another may follow.
    More,
    /// The end of the command has been seen, and so needs no event.
    Confirm,
    Cancel,
    /// The viewer has this many columns and rows now.
    Resize(u16, u16),
}

impl Message {
    /// Whether it would have the job do something, or show its output unredacted.
    pub(crate) fn reaches_in(&self) -> bool {
        match self {
            Message::Request(Request::Attach(attach)) => !(attach.read_only && attach.redacted),
            Message::Request(request) => {
                matches!(request, Request::Write { .. } | Request::Share { .. })
            }
            other => matches!(other, Message::Run { .. } | Message::Fire { .. }),
        }
    }

    /// Whether more than one frame may answer it.
    pub(crate) fn is_stream(&self) -> bool {
        matches!(
            self,
            Message::Run { .. } | Message::Request(Request::Watch(_) | Request::Attach(_))
        )
    }
}
