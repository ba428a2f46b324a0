//! What a keeper does for a caller inside a confined job, which gains nothing by asking.

use std::os::fd::AsFd;
use std::sync::Arc;

use super::home::Home;
use super::launch;
use crate::graph::Access;
use crate::model::{Actor, HistoryEntry, Kind, Outcome, ProcessId, abridge};
use crate::os::signal::spawn_without_signals;
use crate::os::{self, Enclosure};
use crate::panic::catching;
use crate::policy::Backend;
use crate::protocol::{self, Message, SpawnRequest};
use crate::session::Request;
use crate::store::{HistoryLine, Progress, Record};
use crate::supervisor::Peer;
use crate::{Error, Result};

fn refusal(what: impl std::fmt::Display) -> Error {
    Error::denied("confined", None, format!("a confined job cannot {what} (rule confined)"))
}

/// Refuses a message that is not from the actor whose job it comes from.
pub(super) fn admit(record: &Record, inside: &Enclosure, message: &Message) -> Result<()> {
    let (claimed, reaches_in) = match message {
        Message::Request(Request::Attach(attach)) if attach.read_only && attach.redacted => {
            return Ok(());
        }
        Message::Request(Request::Attach(_) | Request::Share { .. }) | Message::Fire { .. } => {
            (&Actor::Human, true)
        }
        Message::Request(Request::Write { actor, .. }) => {
            (actor.as_ref().unwrap_or(&record.owner), true)
        }
        Message::Run { submission, .. } => (&submission.owner, true),
        Message::Request(Request::Interrupt { actor, .. }) => (actor, false),
        Message::Request(Request::Signal { actor, .. } | Request::Kill { actor, .. }) => {
            (if *actor == Actor::Human { actor } else { &record.owner }, false)
        }
        _ => return Ok(()),
    };
    if reaches_in && inside.is_masked && !record.backend.is_at_least(Backend::Masked) {
        let message = "a masked job cannot use a process that is not isolated (rule not_isolated); open another";
        return Err(Error::denied("not_isolated", None, message));
    }
    match inside.keeper.clone().map(|(_, name)| Actor::from(name)) {
        // Agents run commands in the person's confined terminals too.
        Some(Actor::Human)
            if reaches_in && *claimed == Actor::Human && record.backend.is_local() =>
        {
            Err(refusal("act as the person in a process that is not isolated"))
        }
        Some(own) if own.may_change(claimed) => Ok(()),
        Some(own) => {
            Err(refusal(format_args!("act as {:?}, being {:?}'s", claimed.name(), own.name())))
        }
        None => Err(refusal("do that once it has lost its keeper")),
    }
}

/// Does `work` for a process of our own job, off the loop. If that fails, request `number` is told.
fn serve(
    home: &Arc<Home>,
    (peer, number): (&Arc<Peer>, u64),
    work: impl FnOnce(&Home, &Peer) -> Result<()> + Send + 'static,
) -> Result<()> {
    let keeper = peer.enclosure.as_ref().and_then(|inside| inside.keeper.as_ref());
    if keeper.is_none_or(|(pid, _)| *pid != home.record.keeper.pid) {
        return Err(refusal("have another job's keeper act for it"));
    }
    let (home, peer) = (Arc::clone(home), Arc::clone(peer));
    let answer = move || {
        if let failure @ Err(_) = catching(|| work(&home, &peer)) {
            peer.answer(number, &failure);
        }
    };
    spawn_without_signals("okami-insider", answer)
        .map_err(|error| Error::io("start a thread", error))
}

/// Starts a job's keeper, and hands the caller the connection to that.
pub(super) fn start(
    home: &Arc<Home>,
    caller: (&Arc<Peer>, u64),
    asked: SpawnRequest,
) -> Result<()> {
    let answer = protocol::encode_message(caller.1, &Result::<()>::Ok(()));
    serve(home, caller, move |home, peer| {
        let socket = launch::launch_for_another(&no_looser(home, asked)?)?;
        os::socket::send_with_fd(&peer.socket, &answer, socket.as_fd())
            .map_err(|error| Error::io("hand over the new keeper", error))
    })
}

/// Removes those of these records that have no keeper and are this job's actor's to remove.
pub(super) fn remove(
    home: &Arc<Home>,
    caller: (&Arc<Peer>, u64),
    ids: Vec<ProcessId>,
) -> Result<()> {
    let number = caller.1;
    serve(home, caller, move |home, peer| {
        let (store, mut removed) = (home.store(), Vec::new());
        let is_own = |id: &ProcessId| {
            store.load(id).is_ok_and(|one| !one.kept && home.actor.may_change(&one.record.owner))
        };
        for id in ids.into_iter().filter_map(|id| ProcessId::parse(&id)).filter(is_own) {
            removed.extend(store.remove(&id).map_err(|error| store.error(error))?.then_some(id));
        }
        store.forget_removed().map_err(|error| store.error(error))?;
        peer.answer(number, &Ok(removed));
        Ok(())
    })
}

/// Stores how far `actor`, who must be this job's or one that it may act as, has read process `id`.
pub(super) fn save_progress(
    home: &Arc<Home>,
    caller: (&Arc<Peer>, u64),
    id: ProcessId,
    actor: Actor,
    progress: Progress,
) -> Result<()> {
    serve(home, caller, move |home, _| {
        let id = ProcessId::parse(&id).filter(|_| home.actor.may_change(&actor));
        let id = id.ok_or_else(|| refusal(format_args!("read as {:?}", actor.name())))?;
        progress.save(&home.store().folder(&id), &actor).map_err(|error| home.store().error(error))
    })
}

/// Adds to the history that this job's actor, or one that it may act as, has been refused something.
pub(super) fn add_refusal(
    home: &Arc<Home>,
    caller: (&Arc<Peer>, u64),
    told: HistoryEntry,
) -> Result<()> {
    let number = caller.1;
    serve(home, caller, move |home, peer| {
        let owner = if home.actor.may_change(&told.owner) { &told.owner } else { &home.actor };
        home.store().add_history(&HistoryLine::new(HistoryEntry {
            place: told.place.as_deref().map(abridge),
            reason: told.reason.as_deref().map(abridge),
            ..HistoryEntry::new(told.kind, owner, &told.cmd, Outcome::Blocked)
        }))?;
        peer.answer(number, &Result::<()>::Ok(()));
        Ok(())
    })
}

/// What has been `asked` for, as this job's actor, in its workspace and with its isolation.
fn no_looser(home: &Home, mut asked: SpawnRequest) -> Result<SpawnRequest> {
    let own = home.isolation.as_ref().ok_or_else(|| refusal("be told from this one"))?;
    asked.job.isolation = Some(own.inherited(asked.job.isolation.take())?);
    if home.actor != Actor::Human {
        // A terminal that is opened again keeps its owner.
        let earlier =
            asked.earlier.as_ref().and_then(|id| home.store().load(&ProcessId::parse(id)?).ok());
        let earlier =
            earlier.filter(|it| it.record.kind == Kind::Terminal && it.record.name == asked.name);
        asked.earlier = earlier.as_ref().map(|it| it.record.id.clone());
        asked.owner = earlier.map_or_else(|| home.actor.clone(), |it| it.record.owner);
        if asked.kind == Kind::Terminal {
            let name = asked.name.as_deref().unwrap_or_default();
            home.store().admit(&home.actor, name, &asked.owner, Access::Change)?;
        }
        asked.actor = home.actor.clone();
    }
    let pinned = home.pinned.clone().or(asked.pinned);
    Ok(SpawnRequest { workspace: home.workspace().into(), pinned, approved: false, ..asked })
}
