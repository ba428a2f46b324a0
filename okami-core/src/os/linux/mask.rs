//! A user and mount namespace in which some files are covered.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, io};

use nix::errno::Errno;
use nix::fcntl::{self, OFlag};
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::socket::{getsockopt, sockopt};
use nix::sys::stat::Mode;
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd;

use crate::os::MaskedPaths;

const NONE: Option<&CStr> = None;

/// Makes `command` start in `cwd` with `masked` hidden, and no power to show it again.
pub(crate) fn mask(command: &mut Command, masked: &MaskedPaths, cwd: &OsStr) -> io::Result<()> {
    let c_path = |path: &OsStr| CString::new(path.as_bytes());
    let c_paths =
        |paths: &[OsString]| paths.iter().map(|path| c_path(path)).collect::<Result<Vec<_>, _>>();
    let (blank, cwd) = (c_path(&masked.blank)?, c_path(cwd)?);
    let (files, folders, read_only) =
        (c_paths(&masked.files)?, c_paths(&masked.folders)?, c_paths(&masked.read_only)?);
    let tracked = c_paths(&masked.tracked)?;
    let (uid, gid) = crate::os::user_and_group();
    let maps = [
        (c"/proc/self/setgroups", "deny".to_owned()),
        (c"/proc/self/uid_map", format!("{uid} {uid} 1")),
        (c"/proc/self/gid_map", format!("{gid} {gid} 1")),
    ];
    let enter = move || {
        // A namespace with less privilege than its parent sends no mount back to it.
        unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
        for (path, text) in &maps {
            unistd::write(
                fcntl::open(*path, OFlag::O_WRONLY | OFlag::O_CLOEXEC, Mode::empty())?,
                text.as_bytes(),
            )?;
        }
        bind_read_only(&blank, &blank)?;
        files.iter().try_for_each(|file| unless_gone(bind_read_only(&blank, file)))?;
        tracked.iter().try_for_each(|file| unless_gone(bind_read_only(c"/dev/null", file)))?;
        read_only.iter().try_for_each(|file| unless_gone(bind_read_only(file, file)))?;
        for folder in &folders {
            let empty = mount(
                Some(c"okami"),
                &**folder,
                Some(c"tmpfs"),
                MsFlags::MS_RDONLY,
                Some(c"mode=700"),
            );
            unless_gone(empty)?;
        }
        unistd::chdir(&*cwd)?;
        drop_capabilities()
    };
    // SAFETY: `enter` makes only system calls, on strings that were made before the fork.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

/// What has been removed since it was found needs no cover.
fn unless_gone(result: nix::Result<()>) -> nix::Result<()> {
    result.or_else(|errno| if errno == Errno::ENOENT { Ok(()) } else { Err(errno) })
}

fn bind_read_only(source: &CStr, target: &CStr) -> nix::Result<()> {
    mount(Some(source), target, NONE, MsFlags::MS_BIND, NONE)?;
    // The kernel refuses a remount that would clear a flag from the outer namespace.
    let had = statvfs(target)?.flags();
    let locked = [
        (FsFlags::ST_NOSUID, MsFlags::MS_NOSUID),
        (FsFlags::ST_NODEV, MsFlags::MS_NODEV),
        (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC),
    ];
    let kept = locked.into_iter().filter_map(|(old, flag)| had.contains(old).then_some(flag));
    let flags = kept
        .fold(MsFlags::MS_BIND | MsFlags::MS_REMOUNT | MsFlags::MS_RDONLY, |all, one| all | one);
    mount(NONE, target, NONE, flags, NONE)
}

/// After `exec` even root has only those in the bounding set. The one that stays there lets root
/// mask a job of its own, and gives it nothing that a setuid file would not.
fn drop_capabilities() -> io::Result<()> {
    const CAP_SETFCAP: libc::c_ulong = 31;
    for capability in (0..libc::c_ulong::MAX).filter(|&capability| capability != CAP_SETFCAP) {
        // SAFETY: this request takes only integers.
        match Errno::result(unsafe { libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0) }) {
            Err(Errno::EINVAL) if capability > 0 => break,
            dropped => dropped?,
        };
    }
    Ok(nix::sys::prctl::set_no_new_privs()?)
}

/// Whether the other end is behind a mask that this process is not behind. Every mask has a mount
/// whose path ends in `blank`, which no namespace within it can shed.
pub(crate) fn peer_is_masked(stream: &UnixStream, blank: &str) -> bool {
    let Ok(pid) = getsockopt(stream, sockopt::PeerCredentials).map(|peer| peer.pid()) else {
        return true;
    };
    let namespace = |of: &str| fs::read_link(format!("/proc/{of}/ns/mnt")).ok();
    let is_masked = |of: &str| {
        let mounts = fs::read(format!("/proc/{of}/mountinfo"))?;
        io::Result::Ok(memchr::memmem::find(&mounts, format!("{blank} ").as_bytes()).is_some())
    };
    // A peer outside our pid namespace has no number here, and a mask makes no such namespace.
    let peer = pid.to_string();
    pid != 0
        && namespace(&peer) != namespace("self")
        && is_masked(&peer).unwrap_or_else(|error| {
            super::table::is_gone(&error) || error.kind() == io::ErrorKind::InvalidInput
        })
}
