//! Naming one process for good, and the rows of the kernel's process table.

use std::collections::HashMap;
use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::native::table;

/// The id of this boot. A failure to read it is not remembered, as it may be a passing shortage.
pub(crate) fn boot() -> io::Result<&'static str> {
    static BOOT: OnceLock<String> = OnceLock::new();
    if let Some(known) = BOOT.get() {
        return Ok(known);
    }
    let id = table::boot().or_else(|error| match super::is_shortage(&error) {
        true => Err(error),
        false => Ok(String::new()),
    })?;
    Ok(BOOT.get_or_init(|| id))
}

/// One process for all time. A pid alone is reused, within a boot and across boots.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub pid: i32,
    pub(super) start: u64,
    boot: String,
}

impl Identity {
    /// Whoever has `pid` now, be it a zombie.
    pub(crate) fn of(pid: u32) -> io::Result<Identity> {
        boot()?;
        Ok(table::entry(pid.cast_signed())?.ok_or(io::ErrorKind::NotFound)?.identity())
    }

    /// The living members of a process group that started within the last `age`.
    pub(crate) fn recent_in_group(group: i32, age: Duration) -> Vec<Identity> {
        let (since, all) = (table::start_of_one_aged(age), table::group(group).unwrap_or_default());
        let recent = all.iter().filter(|e| e.start >= since && !e.zombie);
        recent.map(ProcessEntry::identity).collect()
    }

    /// The name of the program that it runs.
    pub(crate) fn program(&self) -> Option<String> {
        let entry = self.entry().ok()??;
        let file = table::executable(self.pid);
        file.and_then(|path| Some(path.file_name()?.to_str()?.to_owned())).or(Some(entry.name))
    }

    /// What differs after each `exec`. It is empty once the process has gone.
    pub(crate) fn image(&self) -> Vec<u8> {
        table::image(self.pid)
    }

    /// The arguments that it was started with, after its name.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let words = table::arguments(self.pid);
        String::from_utf8_lossy(&words).split_terminator('\0').skip(1).map(Into::into).collect()
    }

    /// Whether a signal has stopped it.
    pub(crate) fn is_stopped(&self) -> bool {
        self.entry().is_ok_and(|entry| entry.is_some_and(|entry| entry.stopped))
    }

    pub(crate) fn is_from_this_boot(&self) -> io::Result<bool> {
        Ok(self.boot == boot()?)
    }

    /// Its row in the table, unless it has gone or its pid is someone else's.
    pub(super) fn entry(&self) -> io::Result<Option<ProcessEntry>> {
        let is_ours = self.is_from_this_boot()?;
        Ok(table::entry(self.pid)?.filter(|entry| is_ours && entry.is(self)))
    }
}

/// One row of the process table.
#[derive(Debug, Clone, Default)]
pub(super) struct ProcessEntry {
    pub pid: i32,
    pub name: String,
    pub parent: i32,
    pub group: i32,
    pub session: i32,
    /// When it started, in the kernel's own unit.
    pub start: u64,
    pub stopped: bool,
    /// It has ended and only waits to be reaped.
    pub zombie: bool,
    /// The signals that it has a handler for.
    pub caught: Signals,
}

/// A set of signals as kernels give it, with number 1 in the lowest bit.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signals(pub u64);

impl Signals {
    pub(super) fn has(self, number: i32) -> bool {
        self.0 >> (number - 1) & 1 == 1
    }
}

impl ProcessEntry {
    pub(super) fn identity(&self) -> Identity {
        Identity { pid: self.pid, start: self.start, boot: boot().unwrap_or_default().to_owned() }
    }

    pub(super) fn is(&self, identity: &Identity) -> bool {
        self.pid == identity.pid
            && self.start == identity.start
            && identity.is_from_this_boot().unwrap_or(false)
    }

    /// The `sh` of `busybox sh`.
    pub(super) fn applet(&self) -> Option<String> {
        let words = (self.name == "busybox").then(|| table::arguments(self.pid))?;
        String::from_utf8_lossy(&words).split('\0').nth(1).map(str::to_owned)
    }

    /// The value that it is known to have started with for the variable `name`.
    pub(super) fn variable(&self, name: &str) -> Option<Vec<u8>> {
        let value =
            |one: &[u8]| Some(one.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?.to_vec());
        table::variables(self.pid).split(|&byte| byte == 0).find_map(value)
    }

    /// Whether it is known to have started with `assignment`, a `NAME=value`, in its environment.
    pub(super) fn started_with(&self, assignment: &str) -> bool {
        table::variables(self.pid).split(|&byte| byte == 0).any(|one| one == assignment.as_bytes())
    }
}

/// The variables that process `pid` was started with, if we may know.
pub(crate) fn environment(pid: i32) -> HashMap<String, String> {
    let bytes = table::variables(pid);
    let all = String::from_utf8_lossy(&bytes);
    let variables = all.split('\0').filter_map(|one| one.split_once('='));
    variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_start_time_or_boot_is_another_process() {
        let own = Identity::of(std::process::id()).unwrap();
        assert_eq!(own.entry().unwrap().unwrap().parent, nix::unistd::getppid().as_raw());
        assert!(Identity { start: own.start + 1, ..own.clone() }.entry().unwrap().is_none());
        assert!(Identity { boot: "earlier".into(), ..own }.entry().unwrap().is_none());
    }
}
