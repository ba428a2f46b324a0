//! Checking a workspace's records, and the keepers of those that run.

use std::time::Duration;

use super::finding::{Finding, Health};
use crate::ErrorCode;
use crate::client::Link;
use crate::model::State;
use crate::os::tree::ProcessTable;
use crate::protocol::Message;
use crate::session::Request;
use crate::store::{FORMAT, LoadError, Stored};
use crate::workspace::context::Context;
use crate::workspace::gate::{Intent, check_reach};

const ANSWER: Duration = Duration::from_secs(3);
/// Of each kind of trouble this many are named, and the rest counted.
const NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trouble {
    Unreadable,
    Keeper,
    Lost,
}

pub(super) fn check(context: &Context) -> Vec<Finding> {
    let mut ids = match context.store.ids() {
        Ok(ids) => ids,
        // The check of the store says why.
        Err(error) => return vec![Health::Skipped.of("records", context.store.error(error))],
    };
    ids.sort();
    let (mut troubles, mut all, mut running) = (Vec::new(), 0, 0);
    let mut logs = Vec::new();
    for id in ids {
        let log = context.store.folder(&id).keeper_log();
        let file = log.metadata().ok().filter(|file| file.len() > 0);
        logs.extend(file.and_then(|file| file.modified().ok()).map(|at| (at, log)));
        match context.store.load(&id) {
            Err(LoadError::Gone) => {}
            Err(error) => {
                let folder = context.store.folder(&id).path().display().to_string();
                let remedy = match error {
                    LoadError::Newer(_) => "use the newer Okami that wrote it".to_owned(),
                    LoadError::Io(_) => format!("give this user access to {folder}"),
                    _ => format!(
                        "run `okami process kill {id}` if it still runs, and remove {folder}"
                    ),
                };
                let finding =
                    Health::Broken.of("records", format_args!("{id} cannot be read: {error}"));
                troubles.push((Trouble::Unreadable, finding.with_remedy(remedy)));
            }
            Ok(stored) if check_reach(context, &stored.record, Intent::Read).is_err() => {}
            Ok(stored) => {
                (all, running) = (all + 1, running + usize::from(!stored.status.state.has_ended()));
                troubles.extend(trouble(context, stored));
            }
        }
    }
    logs.sort_by(|a, b| b.cmp(a));
    let point = |(_, log): &(_, std::path::PathBuf)| {
        Health::Ok.of("records", format_args!("a keeper has written to {}", log.display()))
    };
    let logs = abridge(&Vec::from_iter(logs.iter().map(|log| (Trouble::Keeper, point(log)))));
    if troubles.is_empty() {
        let detail = match all {
            0 => "none yet".to_owned(),
            _ => format!("{running} running and {} ended; every keeper answers", all - running),
        };
        return [Health::Ok.of("records", detail)].into_iter().chain(logs).collect();
    }
    troubles.sort_by_key(|(kind, _)| *kind);
    troubles.chunk_by(|a, b| a.0 == b.0).flat_map(abridge).chain(logs).collect()
}

fn abridge(troubles: &[(Trouble, Finding)]) -> Vec<Finding> {
    let mut named: Vec<Finding> = troubles.iter().take(NAMED).map(|(_, one)| one.clone()).collect();
    if let Some(last) = named.last_mut().filter(|_| troubles.len() > NAMED) {
        last.detail += &format!(" (and {} more like it)", troubles.len() - NAMED);
    }
    named
}

fn trouble(context: &Context, mut stored: Stored) -> Option<(Trouble, Finding)> {
    let (id, keeper) = (stored.record.id.clone(), stored.record.keeper.pid);
    let who = stored.record.name.as_ref().map_or(id.to_string(), |name| format!("{name} ({id})"));
    if stored.status.state == State::Lost {
        crate::os::log_failure("count survivors", stored.count_survivors(&ProcessTable::default()));
        let (fate, remedy) = match stored.status.survivors {
            0 => (
                "",
                "start it again if it is needed; `okami clean --deep` removes the record in time"
                    .into(),
            ),
            _ => (", and some of it still runs", format!("run `okami process kill {id}`")),
        };
        let detail =
            format_args!("{who} is lost: its keeper was killed or the machine restarted{fate}");
        return Some((Trouble::Lost, Health::Warning.of("records", detail).with_remedy(remedy)));
    }
    let (fault, remedy) = if !stored.kept || stored.status.is_over() {
        return None;
    } else if stored.record.format != FORMAT {
        let detail = format_args!(
            "an older release of Okami started {who}, so it can only be read and killed"
        );
        return Some((
            Trouble::Keeper,
            Health::Warning.of("records", detail).with_remedy("restart it"),
        ));
    } else if stored.record.keeper.is_stopped() {
        ("is stopped", format!("run `kill -CONT {keeper}`"))
    } else {
        let look = Message::Request(Request::Look { probe: false, command: None });
        match Link::new(&context.store, stored).order(&look, ANSWER).wait().err()?.code() {
            ErrorCode::Io => (
                "does not answer",
                format!("run `okami process kill {id}`, which works without it"),
            ),
            ErrorCode::Interrupted => {
                let detail = format_args!("there was no time left to ask the keeper of {who}");
                return Some((Trouble::Keeper, Health::Skipped.of("records", detail)));
            }
            _ => return None,
        }
    };
    let detail = format_args!("the keeper of {who}, pid {keeper}, {fault}");
    Some((Trouble::Keeper, Health::Broken.of("records", detail).with_remedy(remedy)))
}
