//! Following a child to its end, and then the descendants that outlive it.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::engine::Engine;
use super::inner::Sink;
use crate::model::{Exit, State};
use crate::os::child::{self, Change};
use crate::os::tree::Tree;
use crate::os::{poll, signal};

/// Descendants that end within this time of the child, as `tee` does in `> >(tee f)`, are no
/// survivors, and their output comes before the exit.
const LINGER: Duration = Duration::from_millis(50);

impl<S: Sink> Engine<S> {
    pub(super) fn follow_child(&self) {
        let mut leader = self.lock().status.leader.pid;
        // A keeper reaps the orphans that it adopts. In a host, or beside docker's commands, other
        // children are not ours.
        let whom = match self.tree {
            Tree::Below(_) => None,
            Tree::Marked { .. } => Some(leader),
        };
        let end = loop {
            let exit = match child::next_change(whom) {
                Some((pid, Change::Exited(_) | Change::Killed(_))) if pid != leader => {
                    child::reap(pid);
                    continue;
                }
                Some((pid, _)) if pid != leader => continue,
                Some((_, Change::Stopped)) => {
                    self.update(|status| status.state = State::Stopped);
                    continue;
                }
                Some((_, Change::Continued)) => {
                    self.update(|status| status.state = State::Running);
                    continue;
                }
                Some((_, Change::Exited(code))) => Exit { code, signal: None },
                Some((_, Change::Killed(number))) => {
                    Exit { code: 128 + number, signal: Some(signal::name(number)) }
                }
                // The host ignores SIGCHLD or reaps for itself, so the status is gone.
                None => break State::Lost,
            };
            match self.replace_shell(&exit) {
                Some(new) => child::reap(std::mem::replace(&mut leader, new)),
                None => break State::Exited(exit),
            }
        };
        let (ended_at, seen) = (Timestamp::now(), end != State::Lost);
        let end = match &self.contained {
            Some(contained) => contained.conclude(end),
            None => end,
        };
        let survivors = self.tree.count_at(Instant::now() + LINGER).unwrap_or(1);
        self.update(|status| {
            (status.state, status.ended_at, status.survivors) = (end, Some(ended_at), survivors)
        });
        if survivors > 0 && matches!(self.tree, Tree::Marked { .. }) {
            // Until it is reaped, the leader vouches for those in its session that have no marker.
            let _ = self.tree.count_at(poll::deadline(Duration::MAX));
        }
        if seen {
            child::reap(leader);
        }
        if survivors > 0 {
            self.outlast_adopted();
            self.update(|status| status.survivors = 0);
        }
    }

    fn outlast_adopted(&self) {
        // The last survivor is always a child by then. Other jobs' keepers may be children too.
        while matches!(self.tree, Tree::Below(_)) && !matches!(self.tree.count(), Ok(0)) {
            match child::next_change(None) {
                Some((pid, Change::Exited(_) | Change::Killed(_))) => child::reap(pid),
                Some(_) => {}
                None => return,
            }
        }
    }
}
