//! Keeping the list of processes fresh, at a cost that finished ones do not add to.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use okami_core::{Approval, ErrorCode, List, ProcessId, ProcessInfo, Result, Usage, Workspace};

use super::worker::with_timeout;
use crate::describe::is_live;

/// The usual time between two snapshots.
pub(super) const PAUSE: Duration = Duration::from_secs(1);
/// A share of the CPU over less than this would be mostly the clock's rounding.
const MIN_SPAN: Duration = Duration::from_millis(250);
/// All records are read this often in any case, since one may have been damaged or mended.
const FULL_READ: Duration = Duration::from_secs(300);
/// Two changes to a folder within this time may leave it the same timestamp.
const CLOCK_STEP: Duration = Duration::from_secs(1);

/// A line of the list.
#[derive(Clone)]
pub(super) struct ProcessRow {
    pub process: Arc<ProcessInfo>,
    /// In percent of one core.
    pub cpu: Option<f64>,
    pub memory: Option<u64>,
}

/// The workspace at one moment.
pub(super) struct ListSnapshot {
    /// What needs the person, what is live and then the rest, each newest first.
    pub rows: Vec<ProcessRow>,
    pub unreadable: usize,
    pub approvals: Vec<Approval>,
    /// How long to wait before the next.
    pub pause: Duration,
}

pub(super) struct Refresher {
    workspace: Workspace,
    rows: Vec<ProcessRow>,
    unreadable: usize,
    /// The last change that a reading of all records has seen, and when that reading was.
    read: Option<((Option<SystemTime>, usize), Instant)>,
    /// Each live process's CPU time at an earlier moment.
    spent: HashMap<ProcessId, (Duration, Instant)>,
}

impl Refresher {
    pub(super) fn new(workspace: &Workspace) -> Refresher {
        let workspace = workspace.clone();
        Refresher { workspace, rows: Vec::new(), unreadable: 0, read: None, spent: HashMap::new() }
    }

    pub(super) fn snapshot(&mut self) -> Result<ListSnapshot> {
        let (started, is_first) = (Instant::now(), self.rows.is_empty());
        // The count changes with the graph, and a moment after a new record's folder is there.
        let stamp = (self.last_change(), self.workspace.list(List::new().limit(0))?.omitted);
        if self.read.is_some_and(|(known, at)| known == stamp && at.elapsed() < FULL_READ) {
            self.refresh_live();
        } else {
            let is_fresh = stamp.0.is_some_and(|at| at.elapsed().is_ok_and(|age| age < CLOCK_STEP));
            self.read_all()?;
            self.read = (!is_fresh).then_some((stamp, started));
        }
        self.rows.sort_by_key(|row| {
            (!row.process.needs_person, !is_live(&row.process), Reverse(row.process.started_at))
        });
        self.measure();
        let pause = match is_first && !self.spent.is_empty() {
            // The first share of the CPU takes a second look.
            true => MIN_SPAN,
            false => (started.elapsed() * 5).clamp(PAUSE, PAUSE * 3),
        };
        let approvals = self.workspace.approvals()?;
        Ok(ListSnapshot { rows: self.rows.clone(), unreadable: self.unreadable, approvals, pause })
    }

    /// When a record last came or went, if the workspace is on this machine.
    fn last_change(&self) -> Option<SystemTime> {
        self.workspace.address().is_none().then_some(())?;
        self.workspace.root().join(".okami/processes").metadata().ok()?.modified().ok()
    }

    fn read_all(&mut self) -> Result<()> {
        let listing = self.workspace.list(List::new().limit(usize::MAX).max_chars(usize::MAX))?;
        let shares: HashMap<_, _> =
            self.rows.iter().filter_map(|row| Some((row.process.id.clone(), row.cpu?))).collect();
        let row = |process: ProcessInfo| ProcessRow {
            cpu: shares.get(&process.id).copied(),
            memory: None,
            process: Arc::new(process),
        };
        self.rows = listing.processes.into_iter().map(row).collect();
        self.unreadable = listing.unreadable.len();
        Ok(())
    }

    fn refresh_live(&mut self) {
        for row in self.rows.iter_mut().filter(|row| is_live(&row.process)) {
            match with_timeout(|| self.workspace.process(&row.process.id)?.info()) {
                Ok(process) => row.process = Arc::new(process),
                Err(error) if error.code() == ErrorCode::Interrupted => {}
                // It is damaged, gone or out of reach, and a full reading says which.
                Err(_) => self.read = None,
            }
        }
    }

    fn measure(&mut self) {
        let earlier = std::mem::take(&mut self.spent);
        for ProcessRow { process, cpu, memory } in &mut self.rows {
            let usage = || self.workspace.process(&process.id).ok()?.usage().ok()?;
            let Some(Usage { cpu_time, resident_bytes, .. }) =
                (!process.state.has_ended()).then(usage).flatten()
            else {
                (*cpu, *memory) = (None, None);
                continue;
            };
            *memory = Some(resident_bytes);
            let now = (cpu_time, Instant::now());
            let since = match earlier.get(&process.id) {
                Some(&(before, at)) if at.elapsed() < MIN_SPAN => (before, at),
                Some(&(before, at)) => {
                    *cpu =
                        Some(cpu_time.saturating_sub(before).div_duration_f64(now.1 - at) * 100.0);
                    now
                }
                None => now,
            };
            self.spent.insert(process.id.clone(), since);
        }
    }
}
