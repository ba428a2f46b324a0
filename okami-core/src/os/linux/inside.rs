//! Telling that a process is inside a confined job, by a mark that it cannot shed.
//!
//! The mark is a lower hard limit on file locks, which Linux has not enforced since 2.4. Every
//! descendant inherits it, and none can raise it.

use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::socket::{getsockopt, sockopt};

use super::table;
use crate::os::{Enclosure, KEEPER_NAME, user_and_group};

/// A limit of this or more is no mark.
const UNMARKED: u64 = 1 << 30;
/// How much lower a mask makes it. Confinement alone takes 1 off.
const MASKED: u64 = 1 << 10;
const CAP_SYS_RESOURCE: libc::c_ulong = 24;

/// Marks `command` as confined, or as `masked` too.
pub(crate) fn mark(command: &mut Command, masked: bool) {
    let limit = own_limit().saturating_sub(if masked { MASKED } else { 1 });
    let lower = move || {
        // With this, root could raise the limit. Anyone else is refused, and has no need.
        // SAFETY: this request takes only integers.
        unsafe { libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_RESOURCE, 0, 0, 0) };
        Ok(setrlimit(Resource::RLIMIT_LOCKS, limit, limit)?)
    };
    // SAFETY: `lower` makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(lower) };
}

fn own_limit() -> u64 {
    getrlimit(Resource::RLIMIT_LOCKS).map_or(UNMARKED, |(_, hard)| hard.min(UNMARKED))
}

/// `None` if the process has gone.
fn limit_of(pid: i32) -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it sets nothing, and `limit` is ours to write.
    let got = unsafe { libc::prlimit(pid, libc::RLIMIT_LOCKS, std::ptr::null(), &mut limit) };
    match Errno::result(got) {
        Ok(_) => Some(limit.rlim_max.min(UNMARKED)),
        // It has another user or group.
        Err(Errno::EPERM) => {
            let limits = table::text(&format!("/proc/{pid}/limits")).ok()?;
            let line = limits.lines().find_map(|line| line.strip_prefix("Max file locks"))?;
            Some(line.split_whitespace().nth(1)?.parse().unwrap_or(UNMARKED).min(UNMARKED))
        }
        Err(_) => None,
    }
}

/// An administrator can lower the limit too, but such a process can still gain privileges.
fn can_gain_privileges(pid: i32) -> io::Result<bool> {
    Ok(table::text(&format!("/proc/{pid}/status"))?.contains("\nNoNewPrivs:\t0\n"))
}

/// Whether process `pid` is in any confined job, of any keeper or none. `None` if it has gone.
pub(super) fn is_marked(pid: i32) -> Option<bool> {
    Some(limit_of(pid)? < UNMARKED && !can_gain_privileges(pid).unwrap_or(false))
}

/// The same for this process.
pub(crate) fn is_confined() -> bool {
    is_marked(std::process::id().cast_signed()) != Some(false)
}

/// The pid and the last argument of the first process above `pid` whose limit is `outside` or more,
/// if that is a keeper. No process of a job can pass for one.
fn keeper_above(mut pid: i32, outside: u64) -> Option<(i32, String)> {
    while limit_of(pid)? < outside {
        pid = Some(table::entry(pid).ok()??.parent).filter(|&parent| parent > 0)?;
    }
    table::entry(pid).ok()?.filter(|entry| entry.name == KEEPER_NAME)?;
    let arguments = String::from_utf8(table::arguments(pid)).ok()?;
    Some((pid, arguments.split_terminator('\0').next_back()?.to_owned()))
}

/// The confined job that this process is in.
pub(crate) fn own_enclosure() -> Option<Enclosure> {
    let limit = Some(own_limit()).filter(|&limit| limit < UNMARKED)?;
    let keeper = keeper_above(std::process::id().cast_signed(), limit + 1)?;
    Some(Enclosure { keeper: Some(keeper), is_masked: UNMARKED - limit >= MASKED })
}

/// The confined job that the other end is in, and this process is not.
pub(crate) fn enclosure_of(stream: &UnixStream) -> Option<Enclosure> {
    let unknown = Enclosure { keeper: None, is_masked: true };
    let Ok(peer) = getsockopt(stream, sockopt::PeerCredentials) else { return Some(unknown) };
    // Confinement makes no pid namespace, and changes no user.
    if peer.pid() == 0 || peer.uid() != user_and_group().0 {
        return None;
    }
    // One that has gone may have left the connection to its child.
    let Some(limit) = limit_of(peer.pid()) else { return Some(unknown) };
    let own = own_limit();
    let is_inside = limit < own && !can_gain_privileges(peer.pid()).unwrap_or(false);
    is_inside.then(|| Enclosure {
        keeper: keeper_above(peer.pid(), own),
        is_masked: own - limit >= MASKED,
    })
}
