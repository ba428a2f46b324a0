//! A user and mount namespace in which some files are covered.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use nix::errno::Errno;
use nix::fcntl::{self, OFlag};
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::stat::Mode;
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd;

use crate::os::{Confinement, MaskedPaths};

const NONE: Option<&CStr> = None;

/// Makes `command` start with `masked` hidden, and no power to show it again. Where there is no
/// Landlock to hold it to its confinement, all that is not `writable` is mounted read-only.
pub(crate) fn mask(
    command: &mut Command,
    masked: &MaskedPaths,
    writable: Option<&Confinement>,
) -> io::Result<()> {
    let c_path = |path: &OsStr| CString::new(path.as_bytes());
    let c_paths =
        |paths: &[OsString]| paths.iter().map(|path| c_path(path)).collect::<Result<Vec<_>, _>>();
    let cwd = c_path(command.get_current_dir().unwrap_or("/".as_ref()).as_os_str())?;
    let (cover, files, folders) =
        (c_path(&masked.cover)?, c_paths(&masked.files)?, c_paths(&masked.folders)?);
    let writable = writable.map(|it| c_paths(&[&it.writable[..], &["/proc".into()]].concat()));
    let mut writable =
        writable.transpose()?.map(|all| Vec::from_iter(all.into_iter().map(|it| (it, -1))));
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
        writable.as_deref_mut().map_or(Ok(()), make_rest_read_only)?;
        if !files.is_empty() {
            // A cover that has gone must not pass for a file that has.
            unistd::access(&*cover, unistd::AccessFlags::F_OK)?;
        }
        files.iter().try_for_each(|file| unless_gone(bind_read_only(&cover, file)))?;
        for folder in &folders {
            let empty = mount(
                Some(c"okami"),
                &**folder,
                Some(c"tmpfs"),
                MsFlags::MS_RDONLY,
                Some(c"mode=000"),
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

/// Whether a job can be masked here, with no help from Landlock.
pub(crate) fn can_mask() -> bool {
    static WORKS: LazyLock<bool> = LazyLock::new(|| {
        let (mut trial, nothing) = (
            Command::new("/bin/sh"),
            Confinement { writable: Vec::new(), network: true, listed: Vec::new() },
        );
        trial.args(["-c", ":"]).env_clear().stdin(Stdio::null());
        let started =
            mask(&mut trial, &MaskedPaths::default(), Some(&nothing)).and_then(|()| trial.spawn());
        started.map(|mut shell| shell.wait()).is_ok()
    });
    *WORKS
}

/// Each path has room beside it for the file descriptor of its copy.
fn make_rest_read_only(writable: &mut [(CString, libc::c_long)]) -> nix::Result<()> {
    let (here, below) = (libc::AT_FDCWD, libc::AT_RECURSIVE as libc::c_uint);
    let how = libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC | below;
    for (path, copy) in writable.iter_mut() {
        // SAFETY: the call only reads the path.
        *copy = unsafe { libc::syscall(libc::SYS_open_tree, here, path.as_ptr(), how) };
    }
    // As `struct mount_attr`, whose first field has the flags to set.
    let (change, root) = ([libc::MOUNT_ATTR_RDONLY, 0, 0, 0], c"/".as_ptr());
    // SAFETY: the call only reads the path, and the 32 bytes of `change`.
    Errno::result(unsafe {
        libc::syscall(libc::SYS_mount_setattr, here, root, below, change.as_ptr(), 32usize)
    })?;
    for (path, copy) in writable.iter().filter(|(_, copy)| *copy >= 0) {
        let how = libc::MOVE_MOUNT_F_EMPTY_PATH;
        // SAFETY: the call only reads the two paths.
        Errno::result(unsafe {
            libc::syscall(libc::SYS_move_mount, *copy, c"".as_ptr(), here, path.as_ptr(), how)
        })?;
    }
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
