//! Describing, typing at, signalling and killing one process.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::gate::{Intent, admit, admits_blind_kill};
use super::info::ProcessInfo;
use super::sandbox::terms_for;
use super::text::MAX_CHARS;
use crate::keeper::{Link, kill_unrecorded};
use crate::model::{Actor, Kind, ProcessId, Signal};
use crate::session::{Attach, Input, Snapshot, Viewer, not_interactive};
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

fn describe(
    context: &Context,
    id: &ProcessId,
    intent: Intent,
    act: impl FnOnce(&mut Link) -> Result<Snapshot>,
) -> Result<ProcessInfo> {
    let mut link = admit(context, id, intent)?;
    let snapshot = act(&mut link)?;
    Ok(ProcessInfo::new(&link.stored.record, &snapshot, MAX_CHARS))
}

pub(crate) fn info(context: &Context, id: &ProcessId) -> Result<ProcessInfo> {
    describe(context, id, Intent::Read, |link| link.look(true))
}

pub(crate) fn write(context: &Context, id: &ProcessId, input: Input) -> Result<Written> {
    let mut link = admit(context, id, Intent::Write)?;
    context.policy()?.check_may_run()?;
    if link.stored.record.size.is_none() {
        return Err(not_interactive());
    }
    if link.stored.record.kind == Kind::Terminal {
        return Err(Error::invalid(
            "this is a terminal, where the person comes first; run a command in it, or write to your own",
        ));
    }
    let snapshot = context.redacting(|| {
        input.check()?;
        link.write(input, terms_for(context, &link.stored.record)?)
    })?;
    let next_offset = snapshot.tail.last_write.as_ref().unwrap_or(&snapshot.tail.live.cursor).line;
    Ok(Written {
        process: ProcessInfo::new(&link.stored.record, &snapshot, MAX_CHARS),
        next_offset,
    })
}

pub(crate) fn attach(context: &Context, id: &ProcessId, attach: Attach) -> Result<Viewer> {
    let mut link = admit(context, id, if attach.read_only { Intent::Read } else { Intent::Type })?;
    if std::env::var_os(crate::os::tree::MARKER)
        .is_some_and(|marker| marker == *link.stored.record.marker)
    {
        return Err(Error::invalid(
            "this runs inside that terminal, which would show itself without end; attach from another",
        ));
    }
    link.attach(Attach { redacted: context.actor != Actor::Human, ..attach })
}

pub(crate) fn signal(context: &Context, id: &ProcessId, signal: Signal) -> Result<ProcessInfo> {
    describe(context, id, Intent::Signal, |link| link.signal(&context.actor, signal))
}

pub(crate) fn kill(context: &Context, id: &ProcessId, grace: Duration) -> Result<ProcessInfo> {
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
    describe(context, id, Intent::Kill, |link| link.kill(&context.actor, grace))
}
