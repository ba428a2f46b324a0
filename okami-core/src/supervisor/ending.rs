//! Seeing a job out once its leader has ended: how it ended, and what it has left running.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::job::Runner;
use crate::model::State;
use crate::os::tree::Tree;
use crate::os::{child, log_failure, poll};
use crate::session::ChildChange;

/// Descendants that end within this time of the child, as `tee` does in `> >(tee f)`, are no
/// survivors, and their output comes before the exit.
const LINGER: Duration = Duration::from_millis(50);

/// It blocks. A keeper that adopts orphans has reaped the leader, and hears of survivors itself.
pub(super) fn see_out(
    leader: State,
    at: Timestamp,
    tree: Tree,
    runner: Arc<dyn Runner>,
    tell: impl Fn(ChildChange),
) {
    let (is_ours, state) = (leader != State::Lost, runner.conclude(leader));
    let survivors = tree.count_at(Instant::now() + LINGER).unwrap_or(1);
    let ended = ChildChange::Ended { state, at, survivors };
    let Tree::Marked { leader, .. } = &tree else { return tell(ended) };
    let last = if survivors > 0 {
        tell(ended);
        // Until it is reaped, the leader vouches for those in its session that have no marker.
        log_failure("wait for survivors", tree.count_at(poll::deadline(Duration::MAX)));
        ChildChange::SurvivorsGone
    } else {
        ended
    };
    if is_ours {
        child::reap(leader.pid);
    }
    tell(last);
}
