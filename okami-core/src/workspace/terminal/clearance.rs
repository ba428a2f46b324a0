//! Judging a command for a terminal, and asking the person where that is due.

use std::path::PathBuf;

use crate::model::Actor;
use crate::policy::{DESTRUCTIVE, PolicyContext};
use crate::store::Stored;
use crate::workspace::approvals::{self, Call, Obstacle, Used};
use crate::workspace::context::Context;
use crate::workspace::sandbox::policy_context;
use crate::{Error, Result, os};

/// The policy that lets `cmd` go into the shell of `stored`, the folder in which it does, and the
/// approval that this has used up. That folder is `cwd`, or else the shell's.
pub(super) fn clear(
    context: &Context,
    Stored { record, status, .. }: &Stored,
    cmd: &str,
    cwd: Option<&str>,
    escalate: bool,
    reason: Option<&str>,
) -> Result<(PolicyContext, PathBuf, Option<Used>)> {
    let (mut policy, shell) = (policy_context(context, record)?, status.leader.pid);
    let cwd = policy.folder(cwd.map(PathBuf::from).or_else(|| os::working_folder(shell)));
    let escalate = escalate && context.actor != Actor::Human;
    let verdict = record.check_use(&policy.policy, &context.actor);
    let obstacle = match verdict.and_then(|()| policy.judge(cmd, shell, &cwd, false)) {
        Err(refusal) if escalate || refusal.rule() == Some(DESTRUCTIVE) => {
            Obstacle::Refusal(refusal)
        }
        Err(refusal) => return Err(refusal),
        Ok(()) if escalate && !record.backend.is_local() => {
            return Err(Error::invalid(format!(
                "this terminal is on the backend {}, which no command in it can leave; escalate with run_shell, or with terminal_open for another terminal",
                record.backend
            )));
        }
        // In a shell that the person has shared, the keeper can see damage that we cannot.
        Ok(()) if escalate && policy.is_guarded => Obstacle::Caution,
        Ok(()) => return Ok((policy, cwd, None)),
    };
    let terminal = record.name.as_deref();
    let call = Call { cmd, cwd: &cwd, starts: None, terminal, env: &[], interactive: false };
    let approval = approvals::obtain(context, &call, obstacle, reason)?;
    policy.approved_in = Some(cwd.clone().into());
    Ok((policy, cwd, Some(approval)))
}
