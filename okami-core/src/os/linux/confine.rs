//! Limiting what a child can write, with Landlock, and taking its network away.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr,
};
use nix::errno::Errno;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::os::{Confinement, is_shortage, user_and_group};

/// What root may write in `/dev`, which also has the disks. Another user is held back by their modes.
const ROOTS_DEVICES: &str = "null zero full random urandom tty ptmx pts fuse kvm dri kfd dxg \
    nvidiactl nvidia-uvm nvidia-uvm-tools";

/// Whether the kernel has Landlock, of Linux 5.19 or later. Before that it let no file be moved to
/// another folder.
pub(crate) fn has_landlock() -> bool {
    let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    strict.handle_access(AccessFs::Refer).is_ok()
}

/// Lets `command` write only the paths of `confinement`, and devices. It can gain no privileges.
pub(crate) fn limit_writes(command: &mut Command, confinement: &Confinement) -> io::Result<()> {
    let rules = ruleset(confinement)?;
    let restrict = move || {
        nix::sys::prctl::set_no_new_privs()?;
        // SAFETY: the call takes only integers.
        let done = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) };
        Ok(Errno::result(done).map(drop)?)
    };
    // SAFETY: `restrict` makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(restrict) };
    Ok(())
}

fn ruleset(confinement: &Confinement) -> io::Result<OwnedFd> {
    let all = AccessFs::from_write(ABI::V3);
    let contents = AccessFs::WriteFile | AccessFs::Truncate;
    let rules = Ruleset::default().handle_access(all).and_then(Ruleset::create);
    let mut rules = rules.map_err(io::Error::other)?;
    let mut allow = |path: &Path, rights: BitFlags<AccessFs>| {
        let file = match File::options().read(true).custom_flags(libc::O_PATH).open(path) {
            Err(error) if is_shortage(&error) => return Err(error),
            Err(_) => return Ok(false),
            Ok(file) => file,
        };
        let rights = if file.metadata()?.is_dir() { rights } else { contents };
        (&mut rules).add_rule(PathBeneath::new(file, rights)).map_err(io::Error::other)?;
        Ok(true)
    };
    for path in &confinement.writable {
        allow(path.as_ref(), all & !(AccessFs::MakeChar | AccessFs::MakeBlock))?;
    }
    if user_and_group().0 == 0 {
        for name in ROOTS_DEVICES.split(' ') {
            allow(&Path::new("/dev").join(name), contents)?;
        }
        let mut card = 0;
        while allow(format!("/dev/nvidia{card}").as_ref(), contents)? {
            card += 1;
        }
    } else {
        allow("/dev".as_ref(), contents)?;
        allow("/proc".as_ref(), contents)?;
    }
    let rules = Option::<OwnedFd>::from(rules).filter(|_| has_landlock());
    rules.ok_or_else(|| {
        let cause = "it needs Landlock, which this kernel lacks or does not have turned on; use Linux 5.19 or later, or another backend";
        io::Error::new(io::ErrorKind::Unsupported, cause)
    })
}

/// Lets `command` make no socket that could leave this machine. Landlock's own rules for the
/// network cover only some protocols.
pub(crate) fn deny_network(command: &mut Command) -> io::Result<()> {
    let compile = || -> Result<BpfProgram, seccompiler::BackendError> {
        let is_not = |family: i32| {
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, family as u64)
        };
        let other = SeccompRule::new(vec![is_not(libc::AF_UNIX)?, is_not(libc::AF_NETLINK)?])?;
        // io_uring makes sockets with no system call.
        let calls = [(libc::SYS_socket, vec![other]), (libc::SYS_io_uring_setup, Vec::new())];
        let (denied, arch) = (SeccompAction::Errno(libc::EACCES as u32), std::env::consts::ARCH);
        SeccompFilter::new(calls.into(), SeccompAction::Allow, denied, arch.try_into()?)?.try_into()
    };
    let filter = compile().map_err(io::Error::other)?;
    let apply = move || seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error());
    // SAFETY: `apply` makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(apply) };
    Ok(())
}
