//! The processes in the campaign's namespace, and what can be done to them.

use std::fs;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// The pid and name of each living process, but for this one and the namespace's first.
pub(crate) fn processes() -> Vec<(u32, String)> {
    assert_eq!(nix::unistd::getppid().as_raw(), 1, "the campaign needs its own pid namespace");
    let describe = |entry: fs::DirEntry| {
        let pid: u32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let counts = pid > 1 && pid != std::process::id() && !rest.starts_with(['Z', 'X']);
        counts.then(|| (pid, name.to_owned()))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

pub(crate) fn keepers() -> Vec<u32> {
    processes().into_iter().filter(|(_, name)| name == "okami-keeper").map(|one| one.0).collect()
}

/// It may have ended meanwhile.
pub(crate) fn signal(pid: u32, signal: Signal) {
    assert!((2..1 << 22).contains(&pid));
    let _ = kill(Pid::from_raw(pid.cast_signed()), signal);
}

/// How many descriptors `pid` can have if it is to open no more than `spare`.
pub(crate) fn descriptors_with(pid: u32, spare: u32) -> u32 {
    let is_open = |fd: &u32| fs::symlink_metadata(format!("/proc/{pid}/fd/{fd}")).is_ok();
    (0..).find(|fd| !is_open(fd)).unwrap() + spare
}

pub(crate) fn limit_descriptors(pid: u32, most: u32) {
    let arguments = [format!("--pid={pid}"), format!("--nofile={most}:")];
    Command::new("prlimit").args(arguments).stderr(Stdio::null()).status().unwrap();
}
