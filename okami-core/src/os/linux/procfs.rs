//! The process table, read from `/proc`.

use std::fs;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};

use crate::os::usage::Used;

static BOOT: LazyLock<String> = LazyLock::new(|| {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned()
});

/// One process for all time. A pid alone is reused, within a boot and across boots.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub pid: i32,
    pub(in crate::os) start: u64,
    boot: String,
}

impl Identity {
    /// Whoever has `pid` now, be it a zombie.
    pub(crate) fn of(pid: u32) -> io::Result<Identity> {
        let entry = Entry::read(pid.cast_signed())?;
        Ok(entry.ok_or(io::ErrorKind::NotFound)?.identity())
    }

    /// The living members of a process group that started within the last `age`.
    pub(crate) fn recent_in_group(group: i32, age: Duration) -> Vec<Identity> {
        let uptime = fs::read_to_string("/proc/uptime").ok();
        let now =
            uptime.and_then(|text| text.split(' ').next()?.parse::<f64>().ok()).unwrap_or(f64::MAX);
        // Start times are in hundredths of a second, rounded down.
        let since = ((now - age.as_secs_f64()) * 100.0 - 2.0) as u64;
        let table = table().unwrap_or_default();
        table
            .iter()
            .filter(|e| e.group == group && e.start >= since && !e.zombie)
            .map(Entry::identity)
            .collect()
    }

    /// The name of the program that it runs.
    pub(crate) fn program(&self) -> Option<String> {
        let entry = self.entry().ok()??;
        let file = entry.executable().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
        file.or(Some(entry.name))
    }

    /// Whether a signal has stopped it.
    pub(crate) fn is_stopped(&self) -> bool {
        self.entry().is_ok_and(|entry| entry.is_some_and(|entry| entry.stopped))
    }

    pub(crate) fn is_from_this_boot(&self) -> bool {
        self.boot == *BOOT
    }

    /// Its row in the table, unless it has gone or its pid is someone else's.
    pub(in crate::os) fn entry(&self) -> io::Result<Option<Entry>> {
        Ok(Entry::read(self.pid)?.filter(|entry| entry.is(self)))
    }
}

/// One row of the process table.
#[derive(Debug, Clone)]
pub(in crate::os) struct Entry {
    pub pid: i32,
    pub name: String,
    pub parent: i32,
    pub group: i32,
    pub session: i32,
    /// The foreground group of its terminal, or -1.
    pub foreground: i32,
    pub start: u64,
    pub stopped: bool,
    /// It has ended and only waits to be reaped.
    pub zombie: bool,
    blocked: u64,
    caught: u64,
    own_ticks: u64,
    reaped_ticks: u64,
    resident_pages: u64,
    /// Its pid is a container's, and means nothing in our `/proc`.
    foreign: bool,
}

impl Entry {
    fn read(pid: i32) -> io::Result<Option<Entry>> {
        match fs::read(format!("/proc/{pid}/stat")) {
            Ok(stat) => Ok(Entry::parse(pid, &String::from_utf8_lossy(&stat))),
            Err(error) if is_gone(&error) => Ok(None),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn parse(pid: i32, stat: &str) -> Option<Entry> {
        // The name may hold spaces and brackets of its own.
        let (head, rest) = stat.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3).copied();
        let count = |number| field(number)?.parse::<u64>().ok();
        let threads: u32 = field(20)?.parse().ok()?;
        Some(Entry {
            pid,
            name: head.split_once('(')?.1.to_owned(),
            parent: field(4)?.parse().ok()?,
            group: field(5)?.parse().ok()?,
            session: field(6)?.parse().ok()?,
            foreground: field(8)?.parse().ok()?,
            start: field(22)?.parse().ok()?,
            stopped: field(3)? == "T",
            // A process whose first thread has ended shows as a zombie while the others work on.
            zombie: matches!(field(3)?, "Z" | "X") && threads <= 1,
            blocked: field(32)?.parse().ok()?,
            caught: field(34)?.parse().ok()?,
            own_ticks: count(14)?.saturating_add(count(15)?),
            reaped_ticks: count(16)?.saturating_add(count(17)?),
            resident_pages: count(24)?,
            foreign: false,
        })
    }

    /// From the line that a container's own `/proc` gave.
    pub(in crate::os) fn in_container(stat: &str) -> Option<Entry> {
        let pid = stat.split(' ').next()?.parse().ok()?;
        Some(Entry { foreign: true, ..Entry::parse(pid, stat)? })
    }

    pub(in crate::os) fn identity(&self) -> Identity {
        Identity { pid: self.pid, start: self.start, boot: BOOT.clone() }
    }

    pub(in crate::os) fn is(&self, identity: &Identity) -> bool {
        self.pid == identity.pid && self.start == identity.start && identity.is_from_this_boot()
    }

    pub(in crate::os) fn has_handler_for(&self, signal: Signal) -> bool {
        self.caught & bit(signal) != 0
    }

    /// Whether it blocks `signal`, as a program does that takes it from `sigwait` or a `signalfd`.
    pub(in crate::os) fn blocks(&self, signal: Signal) -> bool {
        if self.foreign || self.blocked & bit(signal) != 0 {
            return self.blocked & bit(signal) != 0;
        }
        self.awaited().is_some_and(|set| set & bit(signal) != 0)
            // It may have come out of `sigwait` since its row was read.
            || Entry::read(self.pid).ok().flatten().is_some_and(|now| now.blocked & bit(signal) != 0)
    }

    /// The signals that it is in `sigwait` for. The kernel shows those as not blocked meanwhile.
    fn awaited(&self) -> Option<u64> {
        let call = fs::read_to_string(format!("/proc/{}/syscall", self.pid)).ok()?;
        let mut words = call.split(' ');
        words.next().filter(|number| number.parse() == Ok(libc::SYS_rt_sigtimedwait))?;
        let address = u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?;
        let mut set = [0; 8];
        fs::File::open(format!("/proc/{}/mem", self.pid))
            .ok()?
            .read_exact_at(&mut set, address)
            .ok()?;
        Some(u64::from_ne_bytes(set))
    }

    pub(in crate::os) fn executable(&self) -> Option<PathBuf> {
        match self.foreign {
            true => Some(PathBuf::from(&self.name)),
            false => fs::read_link(format!("/proc/{}/exe", self.pid)).ok(),
        }
    }

    /// The `sh` of `busybox sh`.
    pub(in crate::os) fn applet(&self) -> Option<String> {
        let words = (self.name == "busybox")
            .then(|| fs::read_to_string(format!("/proc/{}/cmdline", self.pid)))?;
        words.ok()?.split('\0').nth(1).map(str::to_owned)
    }

    /// Whether it was started with `assignment`, a `NAME=value`, in its environment.
    pub(in crate::os) fn started_with(&self, assignment: &str) -> bool {
        fs::read(format!("/proc/{}/environ", self.pid))
            .is_ok_and(|all| all.split(|&byte| byte == 0).any(|one| one == assignment.as_bytes()))
    }
}

fn bit(signal: Signal) -> u64 {
    1 << (signal as i32 - 1)
}

/// Every process that we can see.
pub(in crate::os) fn table() -> io::Result<Vec<Entry>> {
    numbered("/proc")?.into_iter().filter_map(|pid| Entry::read(pid).transpose()).collect()
}

/// What a process has used, unless it has gone.
pub(in crate::os) fn used(process: &Identity) -> io::Result<Option<Used>> {
    let page = nix::unistd::sysconf(nix::unistd::SysconfVar::PAGE_SIZE)?;
    let page = page.ok_or(io::ErrorKind::Unsupported)? as u64;
    let time = |ticks: u64| Duration::from_millis(ticks * 10);
    Ok(process.entry()?.map(|entry| Used {
        own_time: time(entry.own_ticks),
        reaped_time: time(entry.reaped_ticks),
        resident_bytes: entry.resident_pages * page,
    }))
}

/// The entries of `folder` whose names are numbers.
pub(super) fn numbered(folder: &str) -> io::Result<Vec<i32>> {
    let names = fs::read_dir(folder)?.flatten().map(|entry| entry.file_name());
    Ok(names.filter_map(|name| name.to_str()?.parse().ok()).collect())
}

/// Whether a read in `/proc` failed because the process ended meanwhile.
pub(super) fn is_gone(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pose_as_other_fields() {
        let own = fs::read_to_string("/proc/self/stat").unwrap();
        let rest = own.rsplit_once(") ").unwrap().1;
        let entry = Entry::parse(7, &format!("7 (a) Z 1 (b) {rest}")).unwrap();
        assert_eq!(entry.name, "a) Z 1 (b");
        assert_eq!(entry.parent, nix::unistd::getppid().as_raw());
        assert!(!entry.zombie);
    }

    #[test]
    fn another_start_time_or_boot_is_another_process() {
        let own = Identity::of(std::process::id()).unwrap();
        assert!(own.entry().unwrap().is_some());
        assert!(Identity { start: own.start + 1, ..own.clone() }.entry().unwrap().is_none());
        assert!(Identity { boot: "earlier".into(), ..own }.entry().unwrap().is_none());
    }
}
