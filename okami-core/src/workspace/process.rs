//! Describing, typing at, signalling and killing one process.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::gate::{Intent, admit, admit_loaded, admits_blind_kill};
use super::info::ProcessInfo;
use super::refusals::Attempt;
use super::sandbox::policy_context;
use super::text::MAX_CHARS;
use super::wait::{Wait, Waited, Waiting};
use crate::client::Viewer;
use crate::client::{Link, kill_unrecorded};
use crate::model::{Actor, Kind, ProcessId, Signal};
use crate::pending::Pending;
use crate::protocol::Message;
use crate::session::{Attach, Input, Request, Snapshot, not_interactive};
use crate::{Error, Result};

/// The usual time between TERM and KILL.
pub(crate) const GRACE: Duration = Duration::from_secs(5);

/// The result of [`Process::write`](crate::Process::write).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Written {
    /// The process just after the write.
    #[serde(flatten)]
    pub process: ProcessInfo,
    /// The line on which the program's answer begins.
    pub next_offset: u64,
}

fn describe((link, snapshot): (Link, Snapshot)) -> Result<ProcessInfo> {
    Ok(ProcessInfo::new(&link.stored.record, &snapshot, MAX_CHARS))
}

pub(crate) fn info(context: &Context, id: &ProcessId) -> Pending<ProcessInfo> {
    Pending::begin(|| Ok(admit(context, id, Intent::Read)?.look(true).map(describe)))
}

pub(crate) fn write(context: &Arc<Context>, id: &ProcessId, input: Input) -> Pending<Written> {
    type_at(context, id, input).map(|(link, snapshot)| {
        let next_offset =
            snapshot.tail.last_write.as_ref().unwrap_or(&snapshot.tail.live.cursor).line;
        Ok(Written { process: describe((link, snapshot))?, next_offset })
    })
}

pub(crate) fn write_and_wait(
    context: &Arc<Context>,
    id: &ProcessId,
    input: Input,
    wait: Wait,
) -> Pending<Waited> {
    Pending::begin(|| {
        let (waiting, written) = (Waiting::new(context, wait)?, type_at(context, id, input));
        Ok(written.then(|(link, snapshot)| Ok(waiting.after_write(&snapshot).for_process(link))))
    })
}

fn type_at(context: &Arc<Context>, id: &ProcessId, input: Input) -> Pending<(Link, Snapshot)> {
    Pending::begin(|| {
        let link = admit(context, id, Intent::Write)?;
        context.redacting(|| context.policy()?.check_may_run())?;
        link.stored.record.size.ok_or_else(not_interactive)?;
        if link.stored.record.kind == Kind::Terminal {
            return Err(Error::invalid(
                "this is a terminal, where the person comes first; run a command in it, or write to your own",
            ));
        }
        Ok(send_input(context, link, input, None))
    })
}

/// Types at a job or, in a terminal, at the command of this `actor`.
pub(super) fn send_input(
    context: &Arc<Context>,
    link: Link,
    input: Input,
    actor: Option<Actor>,
) -> Pending<(Link, Snapshot)> {
    let (record, text) = (&link.stored.record, input.text_alone());
    let (kind, place) = (record.kind.into(), record.label().to_owned());
    let sent = Pending::begin(|| {
        input.check()?;
        let policy = policy_context(context, &link.stored.record)?;
        link.stored.record.check_use(&policy.policy, &context.actor)?;
        let context = Some(Box::new(policy));
        // A write may take any time, as long as the program goes on reading.
        Ok(link.order(&Message::Request(Request::Write { input, context, actor }), Duration::MAX))
    });
    let context = Arc::clone(context);
    sent.map_err(move |error| {
        // A write that no rule has read, as in the mode read-only, may be a password.
        let cmd = if matches!(error.rule(), Some("read_only" | "not_isolated")) {
            "a write"
        } else {
            &text
        };
        Attempt { kind, place: Some(&place), cmd, env: &[] }.note(&context, &error);
        context.redact_error(error)
    })
}

pub(crate) fn attach(context: &Context, id: &ProcessId, attach: Attach) -> Result<Viewer> {
    let link = admit(context, id, Intent::Read)?;
    if std::env::var_os(crate::os::tree::MARKER)
        .is_some_and(|marker| marker == *link.stored.record.marker)
    {
        return Err(Error::invalid(
            "this runs inside that terminal, which would show itself without end; attach from another",
        ));
    }
    let link =
        if attach.read_only { link } else { admit_loaded(context, link.stored, Intent::Type)? };
    link.attach(Attach { redacted: context.actor != Actor::Human, ..attach })
}

pub(crate) fn signal(context: &Context, id: &ProcessId, signal: Signal) -> Pending<ProcessInfo> {
    Pending::begin(|| {
        Ok(admit(context, id, Intent::Signal)?.signal(context.actor.clone(), signal).map(describe))
    })
}

pub(crate) fn kill(context: &Context, id: &ProcessId, grace: Duration) -> Pending<ProcessInfo> {
    Pending::begin(|| {
        kill_if_damaged(context, id, grace)?;
        Ok(admit(context, id, Intent::Kill)?.kill(context.actor.clone(), grace).map(describe))
    })
}

/// Fails if it has had to, since there is then nothing to describe.
fn kill_if_damaged(context: &Context, id: &ProcessId, grace: Duration) -> Result<()> {
    if admits_blind_kill(context, id) {
        let folder = context.store.folder(id);
        let state = match (kill_unrecorded(&folder, grace), folder.remains()) {
            (Ok(answer), _) => Some(answer?.status.state),
            (Err(_), Some(remains)) => {
                remains.end(grace).map_err(|error| Error::io("end the process", error))?;
                Some(crate::State::Lost)
            }
            (Err(_), None) => None,
        };
        if let Some(state) = state {
            return Err(Error::io(
                format_args!("describe process {id}"),
                format_args!("its record is damaged; it has been ended all the same ({state})"),
            ));
        }
    }
    Ok(())
}
