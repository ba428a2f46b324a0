//! What can be asked of a session.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::input::Input;
use super::viewers::Attach;
use crate::Result;
use crate::model::{Actor, CommandId, KilledBy, Signal};
use crate::policy::PolicyContext;

/// Each is answered with one snapshot or error, unless it says otherwise.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// With `probe`, the kernel is asked whether the job waits for input.
    Look {
        probe: bool,
        command: Option<CommandId>,
    },
    /// The snapshot has a picture of the screen.
    Picture,
    /// Snapshots are pushed until it is cancelled, or no more can happen.
    Watch(Watch),
    /// Runs a command in a terminal, and then goes on as that watch does. Its end gives an event,
    /// unless the caller confirms having seen it.
    #[serde(skip)]
    Run(Box<Submission>, Watch),
    /// Types at the job or, in a terminal, at the command of this `actor`.
    Write {
        input: Input,
        context: Option<Box<PolicyContext>>,
        actor: Option<Actor>,
    },
    /// The snapshot has the terminal's status, for which a prompt gets `timeout` to appear.
    Inspect {
        actor: Actor,
        timeout: Duration,
    },
    /// Ends a terminal's command.
    Interrupt {
        actor: Actor,
        command: CommandId,
        /// The person has set its time, so an answer that they have left unfinished does not save it.
        #[serde(skip)]
        is_overdue: bool,
    },
    /// Adds marks, with this nonce, to the shell that the person has in the foreground.
    Share {
        nonce: String,
    },
    Signal {
        actor: Actor,
        signal: Signal,
    },
    Kill {
        actor: Actor,
        grace: Duration,
        by: KilledBy,
    },
    /// Output is pushed, and keys are taken, until it is cancelled. The answer comes at the end.
    Attach(Attach),
    #[serde(skip)]
    Resize {
        cols: u16,
        rows: u16,
    },
    /// Secret values to redact from now on.
    Register(Vec<String>),
    /// Something elsewhere in the workspace needs the person. Each such number rings once.
    Ring(u64),
    /// Whatever waits is told, so that it can see whether it is still allowed to.
    GraphChanged,
}

/// What is worth a snapshot, besides the end of the job or the command.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Watch {
    pub command: Option<CommandId>,
    /// If nothing else is, the first is pushed after this long.
    pub first_after: Duration,
    /// New output is, and then its pause.
    pub output: bool,
    /// That the job waits for input is.
    pub input: bool,
    /// Each snapshot says whether it does.
    pub probe: bool,
}

/// Gives the policy that holds now for a command, or refuses it. It may read the disk.
pub(crate) type Recheck = Arc<dyn Fn() -> Result<PolicyContext> + Send + Sync>;

/// A command to run in a terminal.
#[derive(Serialize, Deserialize)]
pub(crate) struct Submission {
    pub owner: Actor,
    pub cmd: String,
    /// The folder for this command alone. It is absolute, and has no link in it.
    pub cwd: Option<String>,
    pub wait_for_prompt: Duration,
    /// The policy by which the caller has judged it, and the folder in which it did.
    pub judged: Option<(PolicyContext, OsString)>,
    /// For a command that has had to wait.
    #[serde(skip)]
    pub recheck: Option<Recheck>,
    /// While the person has shared another shell, it waits instead of running there.
    #[serde(skip)]
    pub own_shell_only: bool,
}
