//! A keeper's ending its job of its own accord.

use std::time::Duration;

use crate::model::{Actor, KilledBy};
use crate::session::{Caller, Request};
use crate::supervisor::Supervisor;

/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_secs(1);

pub(super) fn end_job(supervisor: &mut Supervisor, by: KilledBy) {
    let caller =
        Caller::new(|answer| answer.err().into_iter().for_each(|error| log::error!("{error}")));
    supervisor.request(caller, Request::Kill { actor: Actor::Human, grace: GRACE, by });
}
