//! Letting the person overrule confinement or a refusal, for one call.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::context::Context;
use super::gate::check_is_person;
use crate::model::{Actor, Approval, Decision, Kind, ProcessId};
use crate::os::log_failure;
use crate::policy::DESTRUCTIVE;
use crate::store::Approvals;
use crate::{Error, ErrorCode, Result, client, limits};

/// All of a call that the person sees, and that a repeat of it must have the same.
pub(super) struct Call<'a> {
    pub cmd: &'a str,
    pub cwd: &'a Path,
    pub starts: Option<Kind>,
    pub terminal: Option<&'a str>,
    pub env: &'a [(String, String)],
    pub interactive: bool,
}

/// What keeps a call from going ahead.
pub(super) enum Obstacle {
    Confinement,
    Refusal(Error),
    /// The agent would rather ask first.
    Caution,
}

/// An approval that a call has used up.
pub(super) struct Used(Approvals, ProcessId);

impl Used {
    /// For a call that has run nothing.
    pub(super) fn give_back(&self) {
        log_failure("give an approval back", self.0.give_back(&self.1));
    }
}

/// Succeeds if the person has approved of `call`. Else it asks them, if they can.
pub(super) fn obtain(
    context: &Context,
    call: &Call,
    obstacle: Obstacle,
    reason: Option<&str>,
) -> Result<Used> {
    let cause = cause(context, call, obstacle)?;
    let texts = call.env.iter().flat_map(|(name, value)| [&**name, value]).chain([call.cmd]);
    let size = texts.chain(reason).map(str::len).sum();
    limits::check("what the person would have to read", size, limits::APPROVAL_BYTES, "bytes")?;

    let Call { cmd, cwd, starts, terminal, env, interactive } = *call;
    let exact = (&context.actor, cmd, cwd.as_os_str(), starts, terminal, env, interactive);
    let exact =
        serde_json::to_vec(&exact).map_err(|error| Error::io("describe the call", error))?;
    let hash = Sha256::digest(exact).iter().map(|byte| format!("{byte:02x}")).collect();

    let redactor = context.redactor_for(cmd, env);
    let redact = |text: &str| redactor.redact(text).into_owned();
    let request = Approval {
        id: String::new(),
        agent: context.actor.clone(),
        cmd: redact(cmd),
        cwd: redact(&cwd.to_string_lossy()),
        starts,
        terminal: terminal.map(redact),
        env: BTreeMap::from_iter(env.iter().map(|(name, value)| (redact(name), redact(value)))),
        interactive,
        cause: redact(&cause),
        reason: reason.map(redact),
        asked_at: Timestamp::now(),
        expires_at: Timestamp::MIN,
    };
    let approvals = context.store.approvals(true)?;
    match approvals.claim(hash, request)? {
        (id, Some(Decision::Approved)) => Ok(Used(approvals, id)),
        (id, Some(Decision::Denied)) => {
            let message =
                format!("the person has denied this call, as {id} (rule denied); do without it");
            Err(Error::denied("denied", None, message))
        }
        (id, None) => {
            client::ring(&context.store, (&id, 0));
            let message = format!(
                "nothing has run, since {cause}; tell the person to run `okami approve {id}`, wait for the approval event, and repeat this very call"
            );
            Err(Error::approval_required(&id, message))
        }
    }
}

/// Puts `obstacle` in words for the person, or refuses if it is not for them to lift.
fn cause(context: &Context, call: &Call, obstacle: Obstacle) -> Result<String> {
    let overrules = match &obstacle {
        Obstacle::Refusal(error) if error.code() != ErrorCode::PolicyDenied => Err(error.clone())?,
        Obstacle::Refusal(error) if error.rule() == Some("read_only") => Err(error.clone())?,
        Obstacle::Refusal(error) => error.rule() != Some(DESTRUCTIVE),
        Obstacle::Confinement => true,
        Obstacle::Caution => false,
    };
    if overrules && context.pins.is_pinned() {
        let message =
            "the host has pinned the policy, which no approval overrules (rule pinned); do without";
        return Err(Error::denied("pinned", None, message));
    }
    if context.enclosing.is_some() {
        let message = "a confined job cannot ask for approval (rule confined); have the agent itself make this call";
        return Err(Error::denied("confined", None, message));
    }
    Ok(match obstacle {
        Obstacle::Confinement => "it would run unconfined".into(),
        Obstacle::Caution => "it would run unconfined, in the person's terminal".into(),
        Obstacle::Refusal(error) => {
            let what = error.message().rsplit_once(" (rule ").map_or(error.message(), |it| it.0);
            format!(
                "{}{what}",
                if call.starts.is_some() { "it would run unconfined, and " } else { "" }
            )
        }
    })
}

/// The person sees all that wait, and an agent its own.
pub(crate) fn waiting(context: &Context) -> Result<Vec<Approval>> {
    let mut all = context.store.approvals(false)?.waiting()?;
    all.retain(|one| context.actor == Actor::Human || context.actor == one.agent);
    Ok(all)
}

pub(crate) fn decide(context: &Context, id: &str, decision: Decision) -> Result<Approval> {
    check_is_person(context, "approve or deny a call")?;
    context.redacting(|| context.store.approvals(false)?.decide(id, decision))
}
