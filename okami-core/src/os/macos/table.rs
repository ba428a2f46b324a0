//! The process table, from `sysctl` and `libproc`.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use libc::{CTL_KERN, KERN_PROC, KERN_PROC_ALL, KERN_PROC_PGRP, KERN_PROC_PID, KERN_PROCARGS2};
use nix::errno::Errno;
use nix::sys::signal::Signal as OsSignal;
use nix::unistd::{Pid, getsid};

use super::{layout, query};
use crate::os::entry::{ProcessEntry, ResourceUse};

/// What tells this boot from every other.
pub(in crate::os) fn boot() -> io::Result<String> {
    let id = query::by_name(c"kern.bootsessionuuid")?;
    Ok(String::from_utf8_lossy(layout::until_nul(&id)).into_owned())
}

/// Every process, zombies and other users' included.
pub(in crate::os) fn all() -> io::Result<Vec<ProcessEntry>> {
    Ok(entries(&query::by_numbers([CTL_KERN, KERN_PROC, KERN_PROC_ALL])?).collect())
}

pub(in crate::os) fn group(group: i32) -> io::Result<Vec<ProcessEntry>> {
    Ok(entries(&query::by_numbers([CTL_KERN, KERN_PROC, KERN_PROC_PGRP, group])?).collect())
}

pub(in crate::os) fn session(session: i32) -> io::Result<Vec<ProcessEntry>> {
    Ok(all()?.into_iter().filter(|entry| entry.session == session).collect())
}

/// At least `keeper` and all below it.
pub(in crate::os) fn below(_keeper: i32) -> io::Result<Vec<ProcessEntry>> {
    all()
}

pub(in crate::os) fn entry(pid: i32) -> io::Result<Option<ProcessEntry>> {
    Ok(entries(&query::by_numbers([CTL_KERN, KERN_PROC, KERN_PROC_PID, pid])?).next())
}

fn entries(bytes: &[u8]) -> impl Iterator<Item = ProcessEntry> {
    // Number 0 is the kernel, and to `getsid` it would be this process.
    layout::entries(bytes).filter(|entry| entry.pid > 0).map(|entry| {
        // A process that has begun to exit has no session to tell of.
        let session = getsid(Some(Pid::from_raw(entry.pid))).map_or(entry.session, Pid::as_raw);
        ProcessEntry { session, ..entry }
    })
}

/// No process that is younger than `age` has an earlier start, unless the clock has been set back.
pub(in crate::os) fn start_of_one_aged(age: Duration) -> u64 {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or(Duration::MAX);
    now.saturating_sub(age + Duration::from_millis(20)).as_micros().try_into().unwrap_or(u64::MAX)
}

/// What a process has used, unless it has gone. Another user's is an error.
pub(in crate::os) fn used(pid: i32, start: u64) -> io::Result<Option<ResourceUse>> {
    let resources = query::resources(pid);
    // Checked afterwards, so that the answer is known to be about the right process.
    let Some(entry) =
        entry(pid)?.filter(|entry| entry.start == start && !matches!(resources, Err(Errno::ESRCH)))
    else {
        return Ok(None);
    };
    let used = resources?;
    Ok(Some(ResourceUse {
        own_time: query::duration(used.ri_user_time + used.ri_system_time),
        reaped_time: query::duration(used.ri_child_user_time + used.ri_child_system_time),
        resident_bytes: if entry.zombie { 0 } else { used.ri_resident_size },
    }))
}

/// Whether process `pid` is known to block `signal`. The kernel shows nobody's mask.
pub(in crate::os) fn blocks(_pid: i32, _signal: OsSignal) -> bool {
    false
}

pub(in crate::os) fn executable(pid: i32) -> Option<PathBuf> {
    query::path(pid).map(|path| OsStr::from_bytes(&path).into())
}

/// The current folder of process `pid`.
pub(crate) fn working_folder(pid: i32) -> Option<PathBuf> {
    let path = query::about::<libc::proc_vnodepathinfo>(pid).ok()?.pvi_cdir.vip_path;
    let bytes: Vec<u8> = path.as_flattened().iter().map(|byte| byte.cast_unsigned()).collect();
    Some(PathBuf::from(OsStr::from_bytes(layout::until_nul(&bytes))))
        .filter(|path| path.is_absolute())
}

/// Its arguments, each ended by a NUL.
pub(in crate::os) fn arguments(pid: i32) -> Vec<u8> {
    layout::arguments_and_variables(&start_of_stack(pid)).0.to_vec()
}

/// The environment that it started with, each variable ended by a NUL. The kernel withholds that of
/// a program with a restricted signature, as many of Apple's have.
pub(in crate::os) fn variables(pid: i32) -> Vec<u8> {
    layout::arguments_and_variables(&start_of_stack(pid)).1.to_vec()
}

/// What changes when it runs `exec`, unless it runs the same line again.
pub(in crate::os) fn image(pid: i32) -> Vec<u8> {
    start_of_stack(pid)
}

fn start_of_stack(pid: i32) -> Vec<u8> {
    query::by_numbers([CTL_KERN, KERN_PROCARGS2, pid]).unwrap_or_default()
}
