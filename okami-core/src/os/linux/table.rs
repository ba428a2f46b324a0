//! The process table, read from `/proc`.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

use nix::sys::signal::Signal as OsSignal;
use nix::unistd::{Pid, SysconfVar, getpgid, getsid, sysconf};

use crate::os::KEEPER_NAME;
use crate::os::entry::{ProcessEntry, ResourceUse, SignalBits};
use crate::os::stat::Stat;

/// The unit of the times in `stat`.
const TICK_MILLISECONDS: u64 = 10;

/// What tells this boot from every other.
pub(in crate::os) fn boot() -> io::Result<String> {
    Ok(text("/proc/sys/kernel/random/boot_id")?.trim().to_owned())
}

/// Every process that we can see.
pub(in crate::os) fn all() -> io::Result<Vec<ProcessEntry>> {
    all_where(|_| true)
}

/// The processes of a group. Asking each for its group costs a twentieth of reading its row.
pub(in crate::os) fn group(group: i32) -> io::Result<Vec<ProcessEntry>> {
    all_where(|pid| getpgid(Some(pid)).is_ok_and(|its| its.as_raw() == group))
}

pub(in crate::os) fn session(session: i32) -> io::Result<Vec<ProcessEntry>> {
    all_where(|pid| getsid(Some(pid)).is_ok_and(|its| its.as_raw() == session))
}

fn all_where(is_sought: impl Fn(Pid) -> bool) -> io::Result<Vec<ProcessEntry>> {
    let sought = numbered("/proc")?.into_iter().filter(|&pid| is_sought(Pid::from_raw(pid)));
    sought.filter_map(|pid| entry(pid).transpose()).collect()
}

/// At least `keeper` and all below it that no other keeper has, in a time that does not grow with
/// the rest of the machine. A child can be missed while its parent reaps another, but so long as
/// the keeper has any, one is found.
pub(in crate::os) fn below(keeper: i32) -> io::Result<Vec<ProcessEntry>> {
    // A kernel can be built without these lists.
    if !fs::exists("/proc/thread-self/children")? {
        return all();
    }
    let (mut found, mut pending) = (Vec::new(), vec![keeper]);
    while let Some(pid) = pending.pop() {
        let Some(entry) = entry(pid)? else { continue };
        if pid == keeper || entry.name != KEEPER_NAME {
            for thread in unless_gone(numbered(&format!("/proc/{pid}/task")))?.unwrap_or_default() {
                let listed = unless_gone(text(&format!("/proc/{pid}/task/{thread}/children")))?;
                let children = listed.iter().flat_map(|pids| pids.split_whitespace());
                pending.extend(children.filter_map(|pid| pid.parse::<i32>().ok()));
            }
        }
        found.push(entry);
    }
    Ok(found)
}

pub(in crate::os) fn entry(pid: i32) -> io::Result<Option<ProcessEntry>> {
    from_stat(pid, |stat| Some(stat.entry))
}

fn from_stat<T>(pid: i32, take: impl FnOnce(Stat) -> Option<T>) -> io::Result<Option<T>> {
    let line = unless_gone(text(&format!("/proc/{pid}/stat")))?;
    Ok(line.and_then(|line| Stat::parse(&line).and_then(take)))
}

/// `None` for a process that has gone, or that is hidden from us.
fn unless_gone<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(error) if is_gone(&error) || error.kind() == io::ErrorKind::PermissionDenied => {
            Ok(None)
        }
        read => read.map(Some),
    }
}

/// These files have no size to go by, so `fs::read` would take them in many small steps.
fn bytes(path: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    fs::File::open(path)?.take(u64::MAX).read_to_end(&mut bytes).map(|_| bytes)
}

pub(super) fn text(path: &str) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&bytes(path)?).into_owned())
}

/// No process that is younger than `age` has an earlier start.
pub(in crate::os) fn start_of_one_aged(age: Duration) -> u64 {
    let uptime = fs::read_to_string("/proc/uptime").ok();
    let now = uptime.and_then(|text| text.split(' ').next()?.parse().ok()).unwrap_or(f64::MAX);
    // Start times are rounded down.
    ((now - age.as_secs_f64()) * 1000.0 / TICK_MILLISECONDS as f64 - 2.0) as u64
}

/// What a process has used, unless it has gone.
pub(in crate::os) fn used(pid: i32, start: u64) -> io::Result<Option<ResourceUse>> {
    let page = sysconf(SysconfVar::PAGE_SIZE)?.ok_or(io::ErrorKind::Unsupported)? as u64;
    from_stat(pid, |stat| {
        let time =
            |field| Some(Duration::from_millis(stat.field::<u64>(field)? * TICK_MILLISECONDS));
        (stat.entry.start == start).then_some(ResourceUse {
            own_time: time(14)? + time(15)?,
            reaped_time: time(16)? + time(17)?,
            resident_bytes: stat.field::<u64>(24)? * page,
        })
    })
}

/// Whether process `pid` blocks `signal`.
pub(in crate::os) fn blocks(pid: i32, signal: OsSignal) -> bool {
    let blocked = || from_stat(pid, |stat| Some(stat.blocked())).ok().flatten();
    let has = |set: Option<SignalBits>| set.is_some_and(|set| set.has(signal as i32));
    // It may come out of `sigwait` between the first two looks.
    has(blocked()) || has(awaited(pid)) || has(blocked())
}

/// The signals that it is in `sigwait` for. The kernel shows those as not blocked meanwhile.
fn awaited(pid: i32) -> Option<SignalBits> {
    let call = fs::read_to_string(format!("/proc/{pid}/syscall")).ok()?;
    let mut words = call.split(' ');
    words.next().filter(|number| number.parse() == Ok(libc::SYS_rt_sigtimedwait))?;
    let address = u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?;
    let mut set = [0; 8];
    fs::File::open(format!("/proc/{pid}/mem")).ok()?.read_exact_at(&mut set, address).ok()?;
    Some(SignalBits(u64::from_ne_bytes(set)))
}

pub(in crate::os) fn executable(pid: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

/// The current folder of process `pid`.
pub(crate) fn working_folder(pid: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// Its arguments, each ended by a NUL.
pub(in crate::os) fn arguments(pid: i32) -> Vec<u8> {
    fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

/// The environment that it started with, each variable ended by a NUL.
pub(in crate::os) fn variables(pid: i32) -> Vec<u8> {
    bytes(&format!("/proc/{pid}/environ")).unwrap_or_default()
}

/// What changes when it runs `exec`: its arguments, and the addresses that it was loaded at.
pub(in crate::os) fn image(pid: i32) -> Vec<u8> {
    [arguments(pid), bytes(&format!("/proc/{pid}/auxv")).unwrap_or_default()].concat()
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
