//! The processor time and the memory that the processes below a keeper use.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::native::table;
use super::{Identity, KEEPER_NAME};

/// Finding descendants takes the whole process table, so every job asked about within this time
/// shares one reading of it.
const MAP_LIFETIME: Duration = Duration::from_millis(500);

/// Who was whose child at one moment.
struct ChildMap {
    taken: Instant,
    children: HashMap<i32, Vec<Identity>>,
}

impl ChildMap {
    fn recent() -> io::Result<Arc<ChildMap>> {
        static LAST: Mutex<Option<Arc<ChildMap>>> = Mutex::new(None);
        if let Some(last) = LAST.lock().clone().filter(|last| last.taken.elapsed() < MAP_LIFETIME) {
            return Ok(last);
        }
        let mut children: HashMap<i32, Vec<Identity>> = HashMap::new();
        for entry in table::all()?.iter().filter(|entry| entry.name != KEEPER_NAME) {
            // Where no keeper adopts an orphan, its session still tells whose it is.
            let is_orphan = entry.parent == 1 && entry.session != entry.pid;
            let parent = if is_orphan { entry.session } else { entry.parent };
            children.entry(parent).or_default().push(Identity::from(entry));
        }
        let map = Arc::new(ChildMap { taken: Instant::now(), children });
        *LAST.lock() = Some(Arc::clone(&map));
        Ok(map)
    }

    /// A child that is older than `parent` belongs to an earlier owner of that pid.
    fn children_of<'a>(&'a self, parent: &'a Identity) -> impl Iterator<Item = &'a Identity> {
        self.children.get(&parent.pid).into_iter().flatten().filter(|c| c.start >= parent.start)
    }
}

/// The time and the resident bytes of `leader` and all else below `keeper`. `None` if the keeper
/// has gone, or the kernel will not tell of one of them.
pub(crate) fn below(keeper: &Identity, leader: &Identity) -> Option<(Duration, u64)> {
    let map = ChildMap::recent().ok().filter(|_| keeper.is_from_this_boot().unwrap_or(false))?;
    // The job may be younger than the map.
    let mut members = vec![leader];
    members.extend(map.children_of(keeper).filter(|&child| child != leader));
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        // Reused pids could make a ring of parents, in a table that is not read in one instant.
        let news: Vec<_> = map.children_of(member).filter(|c| !members.contains(c)).collect();
        members.extend(news);
        next += 1;
    }
    loop {
        let (mut time, mut bytes) = (table::used(keeper.pid, keeper.start).ok()??.reaped_time, 0);
        let mut present = Vec::new();
        for &member in &members {
            if let Some(used) = table::used(member.pid, member.start).ok()? {
                time += used.own_time + used.reaped_time;
                bytes += used.resident_bytes;
                present.push(member);
            }
        }
        // One that has gone may have handed its time to a parent that had been read already.
        if present.len() == members.len() {
            return Some((time, bytes));
        }
        members = present;
    }
}
