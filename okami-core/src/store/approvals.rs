//! Asking for, deciding and using approvals, one change at a time.

use std::io;

use jiff::{SignedDuration, Timestamp};

use super::approval_file::{self, ApprovalFile};
use super::history::{self, HistoryLine};
use super::journal::Topic;
use super::layout::Layout;
use super::{documents, events, files};
use crate::model::{Approval, Decision, HistoryEntry, Outcome, ProcessId};
use crate::os::log_failure;
use crate::{Error, ErrorCode, Result, limits};

/// How long a request waits for the person, how long their decision holds, and how long after
/// that its event is kept.
const WAITS_FOR: SignedDuration = SignedDuration::from_hours(1);
const HOLDS_FOR: SignedDuration = SignedDuration::from_mins(10);
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);

/// Those of one store.
#[derive(Debug)]
pub(crate) struct Approvals(pub(super) Layout);

fn failed(error: io::Error) -> Error {
    Error::io("use the store's approvals", error)
}

fn from_now(time: SignedDuration) -> Timestamp {
    Timestamp::now().checked_add(time).unwrap_or(Timestamp::MIN)
}

impl Approvals {
    fn locked<T>(&self, act: impl FnOnce() -> Result<T>) -> Result<T> {
        documents::locked(&self.0.root().join("approvals.lock"), act)
    }

    /// Oldest first.
    pub(crate) fn waiting(&self) -> Result<Vec<Approval>> {
        let mut waiting = self.undecided()?;
        waiting.retain(|one| Timestamp::now() < one.expires_at);
        Ok(waiting)
    }

    /// Those, and the ones that have lately lapsed.
    pub(crate) fn undecided(&self) -> Result<Vec<Approval>> {
        let all = ApprovalFile::all(&self.0).map_err(failed)?.into_iter();
        let mut undecided =
            Vec::from_iter(all.filter(|it| it.decision.is_none()).map(|it| it.approval));
        undecided.sort_by_key(|one| one.expires_at);
        Ok(undecided)
    }

    /// The id and the decision for the call with this hash. An approval is used up by that. If the
    /// person has not been asked, this asks them, and gives `request` its id and its time.
    pub(crate) fn claim(
        &self,
        call: String,
        request: Approval,
    ) -> Result<(ProcessId, Option<Decision>)> {
        self.locked(|| {
            let mut all = ApprovalFile::all(&self.0).map_err(failed)?;
            if let Some(known) = all.iter_mut().find(|one| one.call == call && one.is_current()) {
                let decision = known.decision.map(|(decision, ..)| decision);
                if decision == Some(Decision::Approved) {
                    known.is_used = true;
                    known.write(&self.0).map_err(failed)?;
                } else if known.is_waiting() && known.approval.reason.is_none() {
                    known.approval.reason = request.reason;
                    known.write(&self.0).map_err(failed)?;
                }
                return Ok((known.id.clone(), decision));
            }
            let waiting = all.iter().filter(|one| one.is_waiting()).count();
            limits::check(
                "what waits for the person",
                waiting + 1,
                limits::APPROVALS,
                "approvals",
            )?;
            for old in all.iter().filter(|one| one.approval.expires_at < from_now(-KEPT_FOR)) {
                files::remove(&approval_file::folder(&self.0).join(&*old.id)).map_err(failed)?;
            }
            let id = ProcessId::random()?;
            let approval =
                Approval { id: id.to_string(), expires_at: from_now(WAITS_FOR), ..request };
            let file = ApprovalFile { id, approval, call, decision: None, is_used: false };
            file.write(&self.0).map(|()| (file.id, None)).map_err(failed)
        })
    }

    /// Undoes a claim whose call has run nothing.
    pub(crate) fn give_back(&self, id: &ProcessId) -> Result<()> {
        self.locked(|| {
            let used = ApprovalFile::read(&self.0, id).map_err(failed)?;
            let unused = used.map(|file| ApprovalFile { is_used: false, ..file });
            unused.map_or(Ok(()), |file| file.write(&self.0)).map_err(failed)
        })
    }

    /// Stores the decision, and tells the agent.
    pub(crate) fn decide(&self, id: &str, decision: Decision) -> Result<Approval> {
        let missing = |why: &str| {
            let message = format!("the approval {id:?} {why}; `okami approvals` lists what waits");
            Error::new(ErrorCode::NotFound, message)
        };
        let id = ProcessId::parse(&id.trim().to_ascii_lowercase()).filter(|_| !self.0.is_absent());
        let id = id.ok_or_else(|| missing("does not exist"))?;
        self.locked(|| {
            let file = ApprovalFile::read(&self.0, &id).map_err(failed)?;
            let mut file = file.ok_or_else(|| missing("does not exist"))?;
            match file.decision {
                Some((Decision::Denied, ..)) => {
                    return Err(missing(
                        "was denied, and the agent can ask again ten minutes after that",
                    ));
                }
                Some(_) => return Err(missing("has been decided already")),
                None if !file.is_current() => return Err(missing("has expired")),
                None => file.approval.expires_at = from_now(HOLDS_FOR),
            }
            let agent = file.approval.agent.clone();
            let save = |key| {
                file.decision = Some((decision, Timestamp::now(), key));
                file.write(&self.0)
            };
            events::add_elsewhere(&self.0, (&id, Topic::Decision), &agent, save).map_err(failed)?;
            let is_approved = decision == Decision::Approved;
            let outcome = if is_approved { Outcome::Approved } else { Outcome::Denied };
            let line = HistoryLine::new(HistoryEntry::of_approval(&file.approval, outcome));
            log_failure("add a decision to the history", history::add(&self.0, &line));
            Ok(file.approval)
        })
    }
}
