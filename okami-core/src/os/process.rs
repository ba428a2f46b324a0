//! Process identities and handles that stay right when a pid is reused.

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;
use std::time::Duration;

use nix::sys::signal::Signal as OsSignal;
use serde::{Deserialize, Serialize};

use super::entry::ProcessEntry;
use super::native::handle::NativeHandle;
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

/// A pid with its start time and boot id. A pid alone is reused, within a boot and across boots.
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
        Ok(Identity::from(&table::entry(pid.cast_signed())?.ok_or(io::ErrorKind::NotFound)?))
    }

    /// The living members of a process group that started within the last `age`.
    pub(crate) fn recent_in_group(group: i32, age: Duration) -> Vec<Identity> {
        let (since, all) = (table::start_of_one_aged(age), table::group(group).unwrap_or_default());
        let recent = all.iter().filter(|e| e.start >= since && !e.zombie);
        recent.map(Identity::from).collect()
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
        Ok(table::entry(self.pid)?.filter(|entry| is_ours && entry.start == self.start))
    }

    pub(super) fn is(&self, entry: &ProcessEntry) -> bool {
        (self.pid, self.start) == (entry.pid, entry.start)
            && self.is_from_this_boot().unwrap_or(false)
    }
}

impl From<&ProcessEntry> for Identity {
    fn from(entry: &ProcessEntry) -> Identity {
        Identity { pid: entry.pid, start: entry.start, boot: boot().unwrap_or_default().to_owned() }
    }
}

/// A handle on one process, which a reused pid cannot redirect. It becomes readable at its end.
#[derive(Debug)]
pub(crate) struct ProcessHandle(NativeHandle);

impl ProcessHandle {
    /// `None` if the process has gone.
    pub(crate) fn open(process: &Identity) -> io::Result<Option<ProcessHandle>> {
        let Some(handle) = NativeHandle::open(process.pid, process.start)? else { return Ok(None) };
        // Checked after opening, so that the handle is known to be on the right process.
        Ok(process.entry()?.map(|_| ProcessHandle(handle)))
    }

    /// Sends a signal. That the process has ended meanwhile is no error.
    pub(crate) fn send(&self, signal: OsSignal) -> io::Result<()> {
        self.0.send(signal)
    }
}

impl AsFd for ProcessHandle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// The environment variables that process `pid` was started with, if we may know.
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
