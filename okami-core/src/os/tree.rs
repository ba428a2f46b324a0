//! Finding every process of a job, and ending them all.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::io;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::entry::ProcessEntry;
use super::native::{self, table};
use super::signal::OsSignal;
use super::system::log_failure;
use super::{Identity, KEEPER_NAME, ProcessHandle, environment, poll};

/// The variable that every process of a job inherits. Its value is random.
pub(crate) const MARKER: &str = "OKAMI_JOB";

/// How long a process may take to die of KILL.
pub(crate) const KILL_TIMEOUT: Duration = Duration::from_secs(10);

/// The processes of one job. A job that it started under another keeper is no part of it.
#[derive(Debug, Clone)]
pub(crate) enum Tree {
    /// All descendants of a keeper, which adopts the orphans. This is exact.
    Below(Identity),
    /// With no keeper above them: the leader's session, whoever carries the job's [`MARKER`], and
    /// their descendants. An orphan that left the session and cleared its environment is missed.
    Marked { leader: Identity, marker: String },
}

/// The process table, read when it is first needed and then kept, so that the processes of many
/// jobs can be counted for the cost of one.
#[derive(Debug, Default)]
pub(crate) struct ProcessTable {
    readings: [OnceCell<Vec<MarkedProcess>>; 2],
}

#[derive(Debug)]
struct MarkedProcess {
    entry: ProcessEntry,
    /// The value of its [`MARKER`].
    marker: OnceCell<Option<String>>,
}

impl MarkedProcess {
    fn all(entries: Vec<ProcessEntry>) -> Vec<MarkedProcess> {
        entries.into_iter().map(|entry| MarkedProcess { entry, marker: OnceCell::new() }).collect()
    }

    fn carries(&self, marker: &str) -> bool {
        self.marker.get_or_init(|| environment(self.entry.pid).remove(MARKER)).as_deref()
            == Some(marker)
    }
}

impl Tree {
    /// The tree of a job whose keeper is alive.
    pub(crate) fn kept(keeper: &Identity, leader: &Identity, marker: &str) -> Tree {
        match native::KEEPER_ADOPTS_ORPHANS {
            true => Tree::Below(keeper.clone()),
            false => Tree::Marked { leader: leader.clone(), marker: marker.to_owned() },
        }
    }

    /// How many of its processes are alive.
    pub(crate) fn count(&self) -> io::Result<usize> {
        self.count_in(&ProcessTable::default())
    }

    pub(crate) fn count_in(&self, table: &ProcessTable) -> io::Result<usize> {
        Ok(self.members_in(table, &[])?.len())
    }

    /// Waits until it is empty or the deadline passes, and returns how many are left.
    pub(crate) fn count_at(&self, until: Instant) -> io::Result<usize> {
        loop {
            let members = self.members(&[])?;
            if members.is_empty() || Instant::now() >= until {
                return Ok(members.len());
            }
            await_all(&members, until)?;
        }
    }

    /// Sends TERM, then KILL after `grace`, and returns once every process is gone.
    pub(crate) fn end(&self, grace: Duration) -> io::Result<()> {
        let kill_at = poll::deadline(grace);
        let mut members = self.members(&[])?;
        let mut ask = true;
        while !members.is_empty() {
            if Instant::now() >= kill_at + KILL_TIMEOUT {
                let pids: Vec<String> = members.iter().map(|one| one.pid.to_string()).collect();
                return Err(io::Error::other(format!("pid {} outlived KILL", pids.join(", "))));
            }
            if ask {
                // A stopped process sees TERM only once it runs. What a handler starts in order
                // to clean up is left alone until those that were asked have gone.
                send_all(&members, &[OsSignal::SIGTERM, OsSignal::SIGCONT])?;
                await_all(&members, kill_at)?;
            } else {
                send_all(&members, &[OsSignal::SIGKILL])?;
                await_all(&members, Instant::now() + Duration::from_millis(100))?;
            }
            ask = Instant::now() < kill_at;
            members = self.members(&members)?;
        }
        Ok(())
    }

    /// The living members, parents first. Those in `known` stay members once orphaned.
    fn members(&self, known: &[Identity]) -> io::Result<Vec<Identity>> {
        self.members_in(&ProcessTable::default(), known)
    }

    fn members_in(&self, table: &ProcessTable, known: &[Identity]) -> io::Result<Vec<Identity>> {
        if !self.anchor().is_from_this_boot()? {
            return Ok(Vec::new());
        }
        // The table is not read in one instant, so a process that forks and exits can slip past.
        for reading in &table.readings {
            let found = match (self, reading.get()) {
                (Tree::Below(keeper), _) => {
                    self.select(&MarkedProcess::all(table::below(keeper.pid)?), known)
                }
                (_, Some(rows)) => self.select(rows, known),
                (_, None) => {
                    let rows = MarkedProcess::all(table::all()?);
                    self.select(reading.get_or_init(|| rows), known)
                }
            };
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    fn anchor(&self) -> &Identity {
        let (Tree::Below(anchor) | Tree::Marked { leader: anchor, .. }) = self;
        anchor
    }

    fn select(&self, rows: &[MarkedProcess], known: &[Identity]) -> Vec<Identity> {
        let (anchor, own) = (self.anchor(), std::process::id().cast_signed());
        let anchored = rows.iter().any(|row| anchor.is(&row.entry));
        let may_belong = |MarkedProcess { entry, .. }: &&MarkedProcess| {
            entry.start >= anchor.start
                && entry.pid > 1
                && entry.pid != own
                && entry.name != KEEPER_NAME
        };
        let mut rows: Vec<&MarkedProcess> = rows.iter().filter(may_belong).collect();
        rows.sort_by_key(|row| (row.entry.start, row.entry.pid));
        let entries = || rows.iter().map(|row| &row.entry);
        let mut pending: Vec<&ProcessEntry> = match self {
            Tree::Below(_) => entries().filter(|e| anchored && e.parent == anchor.pid).collect(),
            Tree::Marked { marker, .. } => {
                let marked = rows.iter().filter(|row| row.carries(marker)).map(|row| &row.entry);
                // A session's number is reused once it empties, so someone must vouch for it.
                let vouched = anchored || marked.clone().any(|entry| entry.session == anchor.pid);
                let known: HashSet<_> = known.iter().map(|one| (one.pid, one.start)).collect();
                let related = entries().filter(|entry| {
                    (vouched && entry.session == anchor.pid)
                        || known.contains(&(entry.pid, entry.start))
                });
                marked.chain(related).collect()
            }
        };
        let mut children: HashMap<i32, Vec<&ProcessEntry>> = HashMap::new();
        for entry in entries() {
            children.entry(entry.parent).or_default().push(entry);
        }
        let mut inside = HashSet::new();
        while let Some(entry) = pending.pop() {
            inside.insert(entry.pid);
            pending.extend(children.remove(&entry.pid).unwrap_or_default());
        }
        let living = entries().filter(|entry| inside.remove(&entry.pid) && !entry.zombie);
        living.map(Identity::from).collect()
    }
}

fn send_all(members: &[Identity], signals: &[OsSignal]) -> io::Result<()> {
    for member in members {
        if let Some(handle) = ProcessHandle::open(member)? {
            for &signal in signals {
                // One that is not ours to signal must not shield the rest. It is named at the end.
                log_failure("signal a process", handle.send(signal));
            }
        }
    }
    Ok(())
}

/// Blocks until all of `members` have ended, or the deadline.
fn await_all(members: &[Identity], until: Instant) -> io::Result<()> {
    for member in members {
        if let Some(handle) = ProcessHandle::open(member)?
            && poll::readable(&[handle.as_fd()], Some(until))?.is_none()
        {
            break;
        }
    }
    Ok(())
}
